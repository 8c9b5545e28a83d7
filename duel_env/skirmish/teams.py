"""The two sides of a skirmish, from a scenario or a mapping."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from duel_env.common.errors import Faults, InputError, require_choice
from duel_env.common.language import N_, tr
from duel_env.common.text import printable, quote
from duel_env.data import package_data
from duel_env.parsing.fields import Form, FormField, Vocabulary, read_flag, read_text, whole_number
from duel_env.parsing.sheets import place_of, read_sheets, without_format
from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.character import CHARACTER_FORM, Character
from duel_env.skirmish.classes import class_label, points
from duel_env.skirmish.engine.actions import CHARACTERS

TEAMS_FORMAT = 2  # In format 1, `life` and `damage` are in half-points.
DEFAULT_SCENARIO = "patrol"
DEFAULT_MAX_ROUNDS = 100
MOST_ROUNDS = 100_000

SIDES = Vocabulary(
    N_("side"),
    dict.fromkeys(("allies", "ally", "allié"), "allies")
    | dict.fromkeys(("enemies", "enemy", "ennemis", "ennemi"), "enemies"),
)


def _read_side(value: object) -> tuple[Character, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(tr("expected a list of characters, not {value}", value=quote(value)))
    if not 1 <= len(value) <= CHARACTERS:
        raise InputError(
            tr(
                "a side has 1 to {characters} characters, not {count:,}",
                characters=CHARACTERS,
                count=len(value),
            )
        )
    if all(isinstance(each, Character) for each in value):
        return tuple(value)
    sheets = [each.to_mapping() if isinstance(each, Character) else each for each in value]
    located = [
        (place_of(sheet, tr("character {number}", number=n)), sheet)
        for n, sheet in enumerate(sheets, 1)
    ]
    faults = Faults()
    characters = read_sheets(located, CHARACTER_FORM, Character, faults, TEAMS_FORMAT)
    faults.raise_any()
    return tuple(character for _, character in characters)


def _read_share(value: object) -> float:
    try:
        share = float(str(value).replace(",", "."))
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError(tr("{value} is not a number from 0 to 1", value=quote(value)))
    return share


TEAMS_FORM = Form(
    name=FormField(read_text, ("nom",)),
    allies=FormField(_read_side, required=True),
    enemies=FormField(_read_side, ("ennemis",), required=True),
    ambush=FormField(SIDES.read, ("embuscade",)),
    max_rounds=FormField(whole_number(1, MOST_ROUNDS)),
    no_escape=FormField(read_flag),
    escape_value=FormField(_read_share),
)


@dataclass(frozen=True)
class Teams:
    """One fight: 1 to 4 characters a side. `ambush` names the side that all comes first.

    Without `max_rounds` an episode has 100 rounds, and a score plays its fights to their end.
    """

    allies: tuple[Character, ...]
    enemies: tuple[Character, ...]
    name: str = "skirmish"
    ambush: str | None = None
    max_rounds: int | None = None
    no_escape: bool = False
    escape_value: float = 0.0

    def __post_init__(self) -> None:
        vars(self).update(TEAMS_FORM.read(vars(self)))

    @classmethod
    def from_mapping(cls, content: Mapping[str, Any]) -> "Teams":
        return cls(**TEAMS_FORM.read(without_format(content, TEAMS_FORMAT)))

    def to_mapping(self) -> dict[str, Any]:
        """What a team file holds."""
        sides = {
            side: [c.to_mapping() for c in getattr(self, side)] for side in ("allies", "enemies")
        }
        return {name: value for name, value in (vars(self) | sides).items() if value is not None}

    def with_chains(self, chains: Sequence[SkirmishChain | str]) -> "Teams":
        """The allies with one chain each, or all with the same one."""
        if len(chains) not in (1, len(self.allies)):
            raise InputError(
                tr("give one chain, or one for each of the {count} allies", count=len(self.allies))
            )
        parsed = [SkirmishChain.parse(chain) for chain in chains] * len(self.allies)
        allies = (
            replace(a, behaviour=chain) for a, chain in zip(self.allies, parsed, strict=False)
        )
        return replace(self, allies=tuple(allies))

    def swapped(self) -> "Teams":
        ambush = {"allies": "enemies", "enemies": "allies"}.get(self.ambush or "")
        return replace(self, allies=self.enemies, enemies=self.allies, ambush=ambush)

    @property
    def horizon(self) -> int:
        """The rounds of an episode."""
        return self.max_rounds or DEFAULT_MAX_ROUNDS

    @property
    def labels(self) -> tuple[list[str], list[str]]:
        """A printable name for each character of each side, no two alike."""
        names = [printable(c.name or class_label(c.class_name)) for c in self.allies + self.enemies]
        counts = Counter(names)
        labels = [f"{name} {n}" if counts[name] > 1 else name for n, name in enumerate(names, 1)]
        return labels[: len(self.allies)], labels[len(self.allies) :]

    @property
    def life_points(self) -> dict[str, float]:
        """Each character's life in the points of the game's rules, by its label."""
        labelled = zip(itertools.chain(*self.labels), self.allies + self.enemies, strict=True)
        return {label: character.full_life / 2 for label, character in labelled}

    @property
    def lives(self) -> str:
        """Each character's life in points, as a sentence."""
        shown = (f"{label} {points(int(2 * life))}" for label, life in self.life_points.items())
        return tr("Life in points: {listed}.", listed=", ".join(shown))

    def __str__(self) -> str:
        allies, enemies = map(", ".join, self.labels)
        return tr(
            "{name} ({allies} against {enemies})",
            name=printable(self.name),
            allies=allies,
            enemies=enemies,
        )


TeamsLike: TypeAlias = Teams | str | Mapping[str, Any] | None


def scenarios() -> dict[str, Teams]:
    """The four built-in fights, by name. Between them they use every class."""
    return {row["name"]: Teams.from_mapping(row) for row in package_data("skirmishes.json")}


def find_teams(teams: TeamsLike) -> Teams:
    if isinstance(teams, Teams):
        return teams
    if isinstance(teams, Mapping):
        return Teams.from_mapping(teams)
    name = DEFAULT_SCENARIO if teams is None else teams
    require_choice(N_("skirmish scenario"), name, known := scenarios())
    return known[name]
