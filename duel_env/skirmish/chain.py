"""The chain of a skirmish's unit: its scripted policy, as in `att_2(100%) att(100%)`.

A chain is a list of *links*. Each has a *token*, which names an action, and a percentage.
"""

from dataclasses import dataclass

from duel_env.common.language import N_
from duel_env.parsing.chain_syntax import check_percents, format_links, parse_links
from duel_env.parsing.fields import Vocabulary
from duel_env.skirmish.engine.actions import ACTIONS

# Each spelling of an action, and the token that a chain stores for it.
_TOKENS = Vocabulary(
    N_("action"),
    {word: action.token for action in ACTIONS for word in (action.token, action.alias)}
    | {"attaque": "att", "charge_defence": "charge_def", "charge_defense": "charge_def"},
)


@dataclass(frozen=True, repr=False)
class SkirmishChain:
    """A unit's scripted policy: links that are tried in order, until one fires.

    A link fires with its percentage as the chance, and aims at the first legal target. After the
    last link the chain starts again, until one fires. The unit waits only if none can. Illegal
    links are skipped, so unlike the duel's chain this is no fixed distribution over actions.
    `str(chain)` gives the text that `parse` reads.

    Attributes:
        links: Pairs of an action's token and a percentage. An English alias, such as `attack`, is
            stored as its token, `att`.

    Raises:
        InputError: A token is unknown, or a percentage is invalid.
    """

    links: tuple[tuple[str, float], ...]

    def __post_init__(self) -> None:
        percents = check_percents([percent for _, percent in self.links])
        tokens = [_TOKENS.read(token) for token, _ in self.links]
        object.__setattr__(self, "links", tuple(zip(tokens, percents, strict=True)))

    @classmethod
    def parse(cls, text: "str | SkirmishChain") -> "SkirmishChain":
        """Read a chain.

        Args:
            text: Its text, such as `"soin(50%) att(100%)"`, or a chain, which is returned as it is.

        Returns:
            The chain.

        Raises:
            InputError: The text is not a chain of the skirmish's actions.
        """
        if isinstance(text, SkirmishChain):
            return text
        return cls(tuple(parse_links(text, _TOKENS)))

    def __str__(self) -> str:
        return format_links(self.links)

    def __repr__(self) -> str:
        return f"SkirmishChain.parse({str(self)!r})"


PLAIN_ATTACK = SkirmishChain.parse("att(100%)")
# Attack two enemies at once whenever that is legal. It is a baseline for the searches and agents.
ALL_OUT = SkirmishChain.parse("att_2(100%) att(100%)")
