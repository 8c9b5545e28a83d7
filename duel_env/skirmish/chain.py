"""A skirmish unit's chain."""

from dataclasses import dataclass

from duel_env.common.language import N_
from duel_env.parsing.chain_syntax import check_percents, format_links, parse_links
from duel_env.parsing.fields import Vocabulary
from duel_env.skirmish.engine.actions import ACTIONS

_TOKENS = Vocabulary(
    N_("action"),
    {word: action.token for action in ACTIONS for word in (action.token, action.alias)}
    | {"attaque": "att", "charge_defence": "charge_def", "charge_defense": "charge_def"},
)


@dataclass(frozen=True, repr=False)
class SkirmishChain:
    """Links of (token, percent). Illegal links are skipped, so this is no fixed distribution."""

    links: tuple[tuple[str, float], ...]

    def __post_init__(self) -> None:
        percents = check_percents([percent for _, percent in self.links])
        tokens = [_TOKENS.read(token) for token, _ in self.links]
        object.__setattr__(self, "links", tuple(zip(tokens, percents, strict=True)))

    @classmethod
    def parse(cls, text: "str | SkirmishChain") -> "SkirmishChain":
        return text if isinstance(text, SkirmishChain) else cls(tuple(parse_links(text, _TOKENS)))

    def __str__(self) -> str:
        return format_links(self.links)

    def __repr__(self) -> str:
        return f"SkirmishChain.parse({str(self)!r})"


PLAIN_ATTACK = SkirmishChain.parse("att(100%)")
ALL_OUT = SkirmishChain.parse("att_2(100%) att(100%)")
