"""`Teams`, the two sides and the rules of one skirmish, and the built-in scenarios.

A *sheet* is the fields of one character, as a mapping. `TEAMS_FORM` lists the fields of a fight,
each with the function that reads and checks it, and the other names that a file may give it.
"""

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
    """Read a list of characters or of their sheets, and raise all its faults at once."""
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
        (place_of(sheet, tr("character {number}", number=number)), sheet)
        for number, sheet in enumerate(sheets, start=1)
    ]
    faults = Faults()
    characters = read_sheets(located, CHARACTER_FORM, Character, faults, TEAMS_FORMAT)
    faults.raise_any()
    return tuple(character for _, character in characters)


def _read_share(value: object) -> float:
    """Read a number from 0 to 1, with a decimal point or a comma."""
    try:
        share = float(str(value).replace(",", "."))
    except ValueError:
        share = -1  # Refused below.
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
    """One fight: its two sides, and its rules.

    Attributes:
        allies: The first side, of 1 to 4 characters. A mapping as in a team file may stand for one.
        enemies: The second side, likewise.
        name: What reports call the fight.
        ambush: The side whose characters all act first in a round: "allies", "enemies" or None.
        max_rounds: The rounds after which the fight is truncated, and scores as a draw. Without it
            an episode has 100 rounds, and a score plays its fights to their end.
        no_escape: Whether fleeing is forbidden.
        escape_value: From 0 to 1, what fleeing saves. Both sides' rewards are multiplied by
            `1 - escape_value * f`, where `f` is the share of the losers who fled.

    Raises:
        InputError: A field is invalid.
    """

    allies: tuple[Character, ...]
    enemies: tuple[Character, ...]
    name: str = "skirmish"
    ambush: str | None = None
    max_rounds: int | None = None
    no_escape: bool = False
    escape_value: float = 0.0

    def __post_init__(self) -> None:
        vars(self).update(TEAMS_FORM.read(vars(self)))  # Through `vars`, since the class is frozen.

    @classmethod
    def from_mapping(cls, content: Mapping[str, Any]) -> "Teams":
        """Read a fight from plain data.

        Args:
            content: The fields of a team file, with a list of mappings for each side.

        Returns:
            The fight.

        Raises:
            InputError: A field is missing or invalid.
        """
        return cls(**TEAMS_FORM.read(without_format(content, TEAMS_FORMAT)))

    def to_mapping(self) -> dict[str, Any]:
        """The fight as a team file has it.

        Returns:
            The fields that are set, as plain data, which `from_mapping` reads back.
        """
        content = dict(vars(self))
        content["allies"] = [character.to_mapping() for character in self.allies]
        content["enemies"] = [character.to_mapping() for character in self.enemies]
        return {name: value for name, value in content.items() if value is not None}

    def with_chains(self, chains: Sequence[SkirmishChain | str]) -> "Teams":
        """The same fight, with other chains for the allies. Their pets keep theirs.

        Args:
            chains: One chain for all the allies, or one for each, in order. Text is parsed.

        Returns:
            The new fight.

        Raises:
            InputError: There is another number of chains, or one is invalid.
        """
        if len(chains) not in (1, len(self.allies)):
            raise InputError(
                tr("give one chain, or one for each of the {count} allies", count=len(self.allies))
            )
        parsed = [SkirmishChain.parse(chain) for chain in chains]
        if len(parsed) == 1:
            parsed *= len(self.allies)
        allies = (
            replace(ally, behaviour=chain) for ally, chain in zip(self.allies, parsed, strict=True)
        )
        return replace(self, allies=tuple(allies))

    def swapped(self) -> "Teams":
        """The same fight seen from the other side: the enemies become the allies."""
        ambush = {"allies": "enemies", "enemies": "allies"}.get(self.ambush or "")
        return replace(self, allies=self.enemies, enemies=self.allies, ambush=ambush)

    @property
    def horizon(self) -> int:
        """The rounds after which an episode is truncated."""
        return self.max_rounds or DEFAULT_MAX_ROUNDS

    @property
    def labels(self) -> tuple[list[str], list[str]]:
        """The allies' printable names, and the enemies'. Namesakes get a number after the name."""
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
    """The four built-in fights. Between them they use every class.

    Returns:
        The fights by name: "patrol", "battle", "boss" and "ambush".
    """
    return {row["name"]: Teams.from_mapping(row) for row in package_data("skirmishes.json")}


def find_teams(teams: TeamsLike) -> Teams:
    """The fight that is given as itself, as a mapping or by a scenario's name. Default: patrol."""
    if isinstance(teams, Teams):
        return teams
    if isinstance(teams, Mapping):
        return Teams.from_mapping(teams)
    name = DEFAULT_SCENARIO if teams is None else teams
    known = scenarios()
    require_choice(N_("skirmish scenario"), name, known)
    return known[name]
