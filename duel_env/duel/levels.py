"""Levels: generated matchups, each known by a number and a difficulty."""

from dataclasses import dataclass
from typing import Any

from duel_env.common.arrays import Records
from duel_env.common.errors import InputError, require_whole
from duel_env.duel.difficulty import Difficulty, DifficultyLike, read_difficulty, tier_of
from duel_env.duel.generated import drawn_sheets, fields_of
from duel_env.duel.hero import Hero
from duel_env.duel.matchup import Matchup, Pairing
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike

FIRST_TEST_LEVEL = 10**12  # No environment draws this level, or any later one.
LAST_LEVEL = 2**63 - 1


def level(number: int, difficulty: DifficultyLike = "hard", rules: RulesLike = None) -> Matchup:
    """The matchup that `DuelLevels-v0` plays as that level: the same everywhere, for ever.

    On "easy" both heroes come from the same ranges, and on "hard" the opponent is stronger. A
    mapping gives ranges of your own, as docs/levels.md says.
    """
    tier = tier_of(read_difficulty(difficulty))
    number = require_whole("a level", number, 0, LAST_LEVEL)
    return Matchup((level_pairing(drawn_sheets(tier, number), number, Rules.of(rules)),))


def level_pairing(sheets: Records, number: int, rules: Rules = DEFAULT_RULES) -> Pairing:
    own, theirs = fields_of(sheets)
    return Pairing(Hero(f"Hero {number}", **own), Hero(f"Foe {number}", **theirs), rules=rules)


@dataclass(frozen=True)
class Levels:
    """The levels that an environment draws from. `num_levels` is 0 for no limit."""

    difficulty: Difficulty = "hard"
    start_level: int = 0
    num_levels: int = 0
    rules: Rules = DEFAULT_RULES

    def __post_init__(self) -> None:
        vars(self)["difficulty"] = read_difficulty(self.difficulty)
        first = require_whole("start_level", self.start_level, 0)
        count = require_whole("num_levels", self.num_levels, 0)
        if first + max(count, 1) > FIRST_TEST_LEVEL:
            raise InputError(
                f"levels from {FIRST_TEST_LEVEL:,} on are kept for testing, and start_level and"
                " num_levels must stop before them"
            )
        vars(self).update(start_level=first, num_levels=count, rules=Rules.of(self.rules))

    @classmethod
    def of(
        cls,
        difficulty: DifficultyLike,
        start_level: int = 0,
        num_levels: int = 0,
        rules: RulesLike = None,
    ) -> "Levels":
        return cls(read_difficulty(difficulty), start_level, num_levels, Rules.of(rules))

    @property
    def numbers(self) -> range:
        end = self.start_level + self.num_levels if self.num_levels else FIRST_TEST_LEVEL
        return range(self.start_level, end)

    def arguments(self) -> dict[str, Any]:
        """The arguments of `DuelLevels-v0` for these levels."""
        return {n: value for n, value in vars(self).items() if n != "rules"} | self.rules.entry

    def __str__(self) -> str:
        count = f"{self.num_levels:,}" if self.num_levels else "unlimited"
        start = f" from {self.start_level}" if self.start_level else ""
        noun = "level" if self.num_levels == 1 else "levels"
        return f"{count} {self.difficulty} {noun}{start}{self.rules.suffix}"
