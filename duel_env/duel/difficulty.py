"""A difficulty: the ranges from which the two heroes of a generated level are drawn.

It is a name, "easy" or "hard", or the user's own `Ranges`. This module reads and checks a
`difficulty` argument, and turns it into a *tier*, the record that the compiled generator reads. A
*seat* is one side of the fight, and the *ends* of a range are its least and its greatest value.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from typing import Any, TypeAlias

import numpy as np

from duel_env.common.arrays import Records
from duel_env.common.errors import Faults, InputError, require_choice
from duel_env.common.text import quote
from duel_env.duel.generated import EASY, HARD, USUAL, new_tier
from duel_env.duel.hero import HERO_FORM, STATS
from duel_env.duel.powers import Power
from duel_env.parsing.fields import Vocabulary, is_blank, whole_number

Ends: TypeAlias = tuple[int, int]

DIFFICULTIES = {"easy": EASY, "hard": HARD}

_BETWEEN_ENDS = re.compile(r"(?<=\d)\s*(?:\.\.\.?|[-–—…]|to|à)\s*")
_READERS = {stat: HERO_FORM.fields[stat].read for stat in STATS}
_READERS["powers"] = whole_number(low=0, high=len(Power))
_RANGES = Vocabulary(
    "range", {word: name for word, name in HERO_FORM.names.spellings.items() if name in _READERS}
)
_PARTS = Vocabulary(
    "part of a difficulty",
    {"hero": "hero", "opponent": "opponent", "without": "without"}
    | {"héros": "hero", "adversaire": "opponent", "sans": "without"},
)


@dataclass(frozen=True)
class SeatRanges:
    """One hero's ranges: the least and the most of each stat, and of its number of powers.

    The defaults are those of "easy".
    """

    hp: Ends = USUAL.hp
    attack: Ends = USUAL.attack
    damage: Ends = USUAL.damage
    armour: Ends = USUAL.armour
    max_mana: Ends = USUAL.max_mana
    mana_speed: Ends = USUAL.mana_speed
    powers: Ends = USUAL.powers

    def __post_init__(self) -> None:
        faults = Faults()
        for name, given in vars(self).items():
            with faults.at(name):
                vars(self)[name] = _read_ends(name, given)
        faults.raise_any()


@dataclass(frozen=True)
class Ranges:
    """A user's own difficulty. Its levels use the same random draws as those of "easy".

    Attributes:
        hero: The ranges of the hero.
        opponent: The ranges of the opponent.
        without: The powers that neither is ever given.
    """

    hero: SeatRanges
    opponent: SeatRanges
    without: tuple[Power, ...]

    def __post_init__(self) -> None:
        left = len(Power) - len(set(self.without))
        for seat in ("hero", "opponent"):
            _, most = getattr(self, seat).powers
            if most > left:
                raise InputError(
                    f"{seat}: powers goes up to {most}, and `without` leaves {left} to draw from"
                )

    def to_mapping(self) -> dict[str, Any]:
        """The ranges as JSON data, which a `difficulty` argument takes."""
        seats = {
            seat: {name: list(ends) for name, ends in asdict(getattr(self, seat)).items()}
            for seat in ("hero", "opponent")
        }
        return seats | {"without": [power.value for power in self.without]}

    def describe(self) -> str:
        """How the ranges differ from those of "easy", in words. It is empty if they do not."""
        differences = []
        for seat in ("hero", "opponent"):
            for name, (low, high) in asdict(getattr(self, seat)).items():
                default = getattr(SeatRanges, name)
                if (low, high) != default:
                    span = f"{low:,} to {high:,}" if high > low else f"{low:,}"
                    differences.append(f"{seat}'s {name} {span}")
        differences += [f"no {power}" for power in self.without]
        return ", ".join(differences)

    def __str__(self) -> str:
        return "custom"


Difficulty: TypeAlias = str | Ranges
DifficultyLike: TypeAlias = Difficulty | Mapping[str, Any]


def read_difficulty(given: DifficultyLike) -> Difficulty:
    """Check a `difficulty` argument. Ranges that are just those of "easy" become that name."""
    if isinstance(given, Ranges):
        return given
    if not isinstance(given, Mapping):
        require_choice("difficulty", given, DIFFICULTIES)
        return given
    parts = _by_meaning(given, _PARTS)
    faults = Faults()
    found: dict[str, Any] = {}
    for name, read in (("hero", _read_seat), ("opponent", _read_seat), ("without", _read_without)):
        with faults.at(name):
            found[name] = read(parts.get(name))
    faults.raise_any()
    ranges = Ranges(**found)
    return ranges if ranges.describe() else "easy"


def tier_of(difficulty: Difficulty) -> Records:
    """The difficulty as the record that the compiled generator reads."""
    if isinstance(difficulty, str):
        return DIFFICULTIES[difficulty]
    without = sum(power.bit for power in set(difficulty.without))
    return new_tier(astuple(difficulty.hero), astuple(difficulty.opponent), without)


def _by_meaning(given: Mapping[Any, Any], words: Vocabulary[str]) -> dict[str, Any]:
    """The mapping with its keys in their standard spelling, and without its blank values.

    A misspelt key is refused, since ignoring it would silently give other levels.
    """
    found = {}
    faults = Faults()
    for word, value in given.items():
        with faults.at():
            name = words.read(word)
            if name in found:
                raise InputError(f"{quote(name)} is given twice")
            found[name] = value
    faults.raise_any()
    return {name: value for name, value in found.items() if not is_blank(value)}


def _read_seat(given: Any) -> SeatRanges:
    if not isinstance(given, Mapping | None):
        raise InputError(f"expected ranges by name, as in hp: [10, 20], not {quote(given)}")
    return SeatRanges(**_by_meaning(given or {}, _RANGES))


def _read_without(given: Any) -> tuple[Power, ...]:
    left_out = HERO_FORM.fields["powers"].read(() if given is None else given)
    return tuple(power for power in Power if power in left_out)


def _read_ends(name: str, given: Any) -> Ends:
    """The ends of a range: two numbers, as a list or as in "10-20", or one number for both."""
    if isinstance(given, str):
        given = _BETWEEN_ENDS.split(given)
    elif isinstance(given, np.ndarray):
        given = given.tolist()
    ends = given if isinstance(given, list | tuple) else [given]
    if not 1 <= len(ends) <= 2:
        raise InputError(f"a range is two numbers, the least and the most, and not {len(ends):,}")
    low = _READERS[name](ends[0])
    high = _READERS[name](ends[-1])
    if low > high:
        raise InputError(f"the least, {low:,}, is above the most, {high:,}")
    return low, high
