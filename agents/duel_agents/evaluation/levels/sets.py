"""Choosing the levels that an agent is scored on, and looking up their optima.

A level is a duel between two heroes who are generated from its number and a difficulty. Its
optimum is the score of perfect play with no turn limit. Simulated fights are truncated, or "cut
off", at a turn limit, so a level on which that changes the optimum cannot be scored.

Each difficulty has two held-out sets, or splits: "test" and "validation". Those of "easy" and
"hard" are stored in `optima.json`, which running this module writes again. A split's "small" set
has levels with few states, for measures that ask the agent about every state.
"""

import itertools
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.optima import find_optimum
from duel_agents.policies.inheritance import inherited_rules
from duel_agents.policies.shipped import game_record, require_same_game
from duel_agents.simulation.horizon import MOST_ASKED_TURNS
from duel_agents.solver.size import require_memory
from duel_agents.solver.space import state_space
from duel_env import InputError, Matchup, level, show_progress
from duel_env.common.errors import require_choice, require_whole, warn
from duel_env.common.progress import progress
from duel_env.common.text import counted, first_few
from duel_env.common.writing import write_json
from duel_env.duel.difficulty import DIFFICULTIES, Difficulty, DifficultyLike, read_difficulty
from duel_env.duel.horizon import episode_horizon, level_horizon
from duel_env.duel.levels import FIRST_TEST_LEVEL, LAST_LEVEL
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike

Split: TypeAlias = Literal["test", "validation"]
Name: TypeAlias = int | str  # A level's number, or a matchup's heroes.
LevelsLike: TypeAlias = Iterable[int | Matchup] | Matchup | None

FIRST_LEVELS = {"test": FIRST_TEST_LEVEL, "validation": 2 * FIRST_TEST_LEVEL}
SET_SIZE = 200
SMALL_SET_SIZE = 50
SMALL = {"easy": 100_000, "hard": 250_000}  # The most states of a level in a small set.
MOST_LEVELS = 10_000  # That a caller may list.

_MOST_NAMED = 10  # The levels that a warning lists, before it only counts the rest.
_STORED = Path(__file__).with_name("optima.json")
_cached_level = lru_cache(maxsize=2_048)(level)


@dataclass(frozen=True)
class LevelSet:
    """Levels that share their rules and their turn limit.

    Attributes:
        difficulty: What the levels were generated from. None if all are the caller's matchups.
        split: The split that they are. None if the caller chose them.
        games: The matchup of each level, by its name.
    """

    difficulty: Difficulty | None
    split: Split | None
    games: Mapping[Name, Matchup]

    @property
    def rules(self) -> Rules:
        return next(iter(self.games.values())).rules

    @property
    def observation(self) -> str:
        """The observation that a function gets by default, as in these fights' environment."""
        return "basic" if self.difficulty is None else "relative"

    @cached_property
    def max_turns(self) -> int:
        """The turn limit: that of the levels' environment, but at most `MOST_ASKED_TURNS`."""
        matchups = [game for name, game in self.games.items() if isinstance(name, str)]
        horizons = [episode_horizon(matchup.pairings) for matchup in matchups]
        if self.difficulty is not None:
            horizons.append(level_horizon(self.difficulty, self.rules))
        return min(max(horizons), MOST_ASKED_TURNS)

    def require_cut_off(self, budget: Budget) -> None:
        """Refuse another cut-off, under which the optima would not hold."""
        if budget.max_turns not in (None, self.max_turns):
            raise InputError(
                f"these levels have a fixed limit of {self.max_turns:,} turns:"
                " leave out `max_turns=`"
            )

    def require_memory(self, budget: Budget) -> None:
        """Raise TooLargeError if a level cannot be solved within the budget's memory."""
        for matchup in self.games.values():
            require_memory(matchup, budget)

    def solved(self, budget: Budget) -> dict[Name, float | None]:
        """Each level's optimum, or None where the cut-off changes it."""
        is_held_out = any(isinstance(name, int) and name >= FIRST_TEST_LEVEL for name in self.games)
        may_be_stored = is_held_out and self.rules == DEFAULT_RULES
        stored = _stored_optima(self.difficulty) if may_be_stored else {}
        found = {name: optimum for name, optimum in stored.items() if name in self.games}
        unsolved = {name: game for name, game in self.games.items() if name not in found}
        for matchup in unsolved.values():  # Refuse one that is too large before solving any.
            require_memory(matchup, budget)
        with progress("Solving levels", len(unsolved)) as advance:
            for name, matchup in unsolved.items():
                found[name] = find_optimum(matchup, budget, self.max_turns)
                advance(1)
        return {name: found[name] for name in self.games}

    def optima(self, budget: Budget) -> dict[Name, float]:
        """The optima of the levels that can be scored, with a warning about any others."""
        found = self.solved(budget)
        told = f"the limit of {self.max_turns:,} turns changes the optimum of"
        left_out = [title_of(name) for name, optimum in found.items() if optimum is None]
        if len(left_out) == len(found):
            raise InputError(f"{told} every one of these levels")
        if left_out:
            warn(f"{told} {first_few(left_out, _MOST_NAMED)}: {len(left_out)} left out")
        return {name: optimum for name, optimum in found.items() if optimum is not None}


def choose_levels(
    difficulty: DifficultyLike,
    levels: LevelsLike = None,
    split: Split = "test",
    small: bool = False,
    rules: RulesLike = None,
    agent: Any = None,
) -> LevelSet:
    """The set of levels that a caller asks for.

    Args:
        difficulty: "easy", "hard", or ranges of the user's own.
        levels: Numbers or matchups. The default is the levels of `split`.
        split: "test" or "validation".
        small: Whether to take the split's small set.
        rules: Changes to the house rules that `agent` brings, or to those of a listed matchup.
        agent: The agent to be scored, which may have been trained under house rules.

    Raises:
        InputError: An argument is invalid, or the levels do not all have the same rules.
    """
    difficulty = read_difficulty(difficulty)
    level_rules = inherited_rules({"agent": agent}, rules)
    require_choice("split", split, FIRST_LEVELS)
    games: dict[Name, Matchup] = {}
    if levels is None:
        for number in _split_numbers(difficulty, split, small):
            games[number] = _cached_level(number, difficulty, level_rules)
        return LevelSet(difficulty=difficulty, split=split, games=games)

    if split != "test":
        raise InputError(f"give either levels or the {split} set")
    listed = [each.under(rules) if isinstance(each, Matchup) else each for each in _listed(levels)]
    for each in listed:
        if isinstance(each, Matchup):
            games[_free_name(each, games)] = each
        else:
            number = require_whole("a level that is not a Matchup", each, low=0, high=LAST_LEVEL)
            games[number] = _cached_level(number, difficulty, level_rules)
    if len({game.rules for game in games.values()}) > 1:
        raise InputError("these levels have different rules: give `rules=`, or score them apart")
    has_numbers = any(isinstance(name, int) for name in games)
    return LevelSet(difficulty=difficulty if has_numbers else None, split=None, games=games)


def title_of(name: Name) -> str:
    """As in "level 7". A matchup keeps its own name."""
    return f"level {name}" if isinstance(name, int) else name


def count_levels(count: int, difficulty: Difficulty | None, split: Split | None) -> str:
    """As in "200 hard validation levels"."""
    if difficulty is None:
        return counted(count, "matchup")
    if split == "validation":
        return counted(count, f"{difficulty} validation level")
    return counted(count, f"{difficulty} level")


def as_json(scores: Any) -> dict[str, Any]:
    """A result on levels, as JSON. It has "rules" only if they are not the default."""
    fields = asdict(scores)
    del fields["rules"]
    return fields | dict(scores.rules.entry)


def _free_name(matchup: Matchup, games: Mapping[Name, Matchup]) -> str:
    """The matchup's name, with "(2)", "(3)" and so on if another of `games` has taken it."""
    name = str(matchup)
    number = 1
    while name in games and games[name] is not matchup:
        number += 1
        name = f"{matchup} ({number})"
    return name


def _listed(levels: Any) -> list[Any]:
    """The caller's `levels=` as a list, checked for its type and its length."""
    if isinstance(levels, Matchup):
        return [levels]
    if isinstance(levels, str | Mapping) or not isinstance(levels, Iterable):
        raise InputError(
            'levels is a list or a range(); "easy", "hard" or ranges are the difficulty'
        )
    listed = list(itertools.islice(levels, MOST_LEVELS + 1))
    if not 1 <= len(listed) <= MOST_LEVELS:
        raise InputError(f"from 1 to {MOST_LEVELS:,} levels can be scored at once")
    return listed


def _split_numbers(difficulty: Difficulty, split: Split, small: bool) -> Iterable[int]:
    """The numbers of a split's levels. For a user's own ranges, they are simply the first ones."""
    if isinstance(difficulty, str):
        stored_set = _stored()[difficulty][split]
        return map(int, stored_set["small"] if small else stored_set["optima"])
    first = FIRST_LEVELS[split]
    size = SMALL_SET_SIZE if small else SET_SIZE
    return range(first, first + size)


def _stored_optima(difficulty: Difficulty | None) -> dict[Name, float | None]:
    """The optima that come with the package, of both splits. A level left out of them has None."""
    optima: dict[Name, float | None] = {}
    if isinstance(difficulty, str):
        for stored_set in _stored()[difficulty].values():
            for number, optimum in stored_set["optima"].items():
                optima[int(number)] = optimum
            for number in stored_set["left_out"]:
                optima[number] = None
    return optima


@cache
def _stored() -> Any:
    """The content of `optima.json`: what `make_set` gave, by difficulty and then by split."""
    content = json.loads(_STORED.read_bytes())
    data = "the test and validation levels"
    require_same_game(content["game"], data=data, command="make test-levels")
    return content


def make_set(difficulty: str, split: str, budget: Budget) -> dict[str, object]:
    """Solve the levels of a split in order, until `SET_SIZE` of them can be scored.

    Returns:
        The numbers that were "left_out" because the cut-off changes their optimum, the "optima" of
        the others by number, and the numbers of the "small" set.
    """
    optima: dict[int, float] = {}
    left_out = []
    small = []
    numbers = itertools.count(FIRST_LEVELS[split])
    with progress(f"Solving {difficulty} {split} levels", SET_SIZE) as advance:
        while len(optima) < SET_SIZE:
            number = next(numbers)
            matchup = level(number, difficulty)
            optimum = find_optimum(matchup, budget)
            if optimum is None:
                left_out.append(number)
                continue
            optima[number] = round(optimum, ndigits=8)
            if state_space(matchup.pairings[0], budget).states <= SMALL[difficulty]:
                small.append(number)
            advance(1)
    return {"left_out": left_out, "optima": optima, "small": small[:SMALL_SET_SIZE]}


if __name__ == "__main__":
    with show_progress():
        limits = Budget(memory_mb=8_000)
        sets = {
            difficulty: {split: make_set(difficulty, split, limits) for split in FIRST_LEVELS}
            for difficulty in DIFFICULTIES
        }
    write_json(_STORED, {"game": game_record(), **sets})
