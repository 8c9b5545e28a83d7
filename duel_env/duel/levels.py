"""Levels: procedurally generated duels.

A *level* is a hero and an opponent, generated from a number and a difficulty. The same number and
difficulty always give the same heroes. Levels from `FIRST_TEST_LEVEL` on are held out for testing.
"""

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
    """Generate the matchup that `DuelLevels-v0` plays as a level.

    It is the same on every machine and in every release.

    Args:
        number: The level's number, from 0 to `2**63 - 1`. Those from `10**12` on are the test
            levels, which no environment draws by itself.
        difficulty: "easy", where both heroes come from the same ranges; "hard", where the opponent
            is stronger; or a mapping of your own ranges, as in `{"hero": {"hp": [10, 20]}}`.
        rules: House rules, as a `Rules` or a mapping.

    Returns:
        A matchup of one pairing, in which each hero plays its own chain.

    Raises:
        InputError: If the number, the difficulty or the rules are not valid.

    Examples:
        >>> from duel_env import level
        >>> print(level(7, difficulty="easy"))
        Hero 7 against Foe 7
    """
    tier = tier_of(read_difficulty(difficulty))
    number = require_whole("a level", number, low=0, high=LAST_LEVEL)
    pairing = level_pairing(drawn_sheets(tier, number), number, Rules.of(rules))
    return Matchup((pairing,))


def level_pairing(sheets: Records, number: int, rules: Rules = DEFAULT_RULES) -> Pairing:
    """The two heroes of a level, from the records that the generator wrote for it."""
    own, theirs = fields_of(sheets)
    return Pairing(Hero(f"Hero {number}", **own), Hero(f"Foe {number}", **theirs), rules=rules)


@dataclass(frozen=True)
class Levels:
    """The range of levels that an environment draws from.

    Attributes:
        difficulty: "easy", "hard", or the user's own ranges.
        start_level: The first level.
        num_levels: The number of levels, or 0 for all up to the test levels.
        rules: The rules of every fight.
    """

    difficulty: Difficulty = "hard"
    start_level: int = 0
    num_levels: int = 0
    rules: Rules = DEFAULT_RULES

    def __post_init__(self) -> None:
        vars(self)["difficulty"] = read_difficulty(self.difficulty)
        first = require_whole("start_level", self.start_level, low=0)
        count = require_whole("num_levels", self.num_levels, low=0)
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
        """The levels that these arguments of `DuelLevels-v0` name."""
        return cls(read_difficulty(difficulty), start_level, num_levels, Rules.of(rules))

    @property
    def numbers(self) -> range:
        """The numbers of the levels."""
        end = self.start_level + self.num_levels if self.num_levels else FIRST_TEST_LEVEL
        return range(self.start_level, end)

    def arguments(self) -> dict[str, Any]:
        """The arguments of `DuelLevels-v0` for these levels."""
        arguments = {name: value for name, value in vars(self).items() if name != "rules"}
        return arguments | self.rules.entry

    def __str__(self) -> str:
        count = f"{self.num_levels:,}" if self.num_levels else "unlimited"
        start = f" from {self.start_level}" if self.start_level else ""
        noun = "level" if self.num_levels == 1 else "levels"
        return f"{count} {self.difficulty} {noun}{start}{self.rules.suffix}"
