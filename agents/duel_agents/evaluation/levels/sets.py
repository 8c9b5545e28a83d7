"""The levels that an agent is scored on. Run as a module, it makes the stored sets again."""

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
MOST_LEVELS = 10_000

_STORED = Path(__file__).with_name("optima.json")
_level = lru_cache(maxsize=2_048)(level)


@dataclass(frozen=True)
class LevelSet:
    difficulty: Difficulty | None  # None if all are matchups of the caller's.
    split: Split | None  # None if they are the caller's choice.
    games: Mapping[Name, Matchup]

    @property
    def rules(self) -> Rules:
        return next(iter(self.games.values())).rules

    @property
    def observation(self) -> str:
        """What a function is given by default, as in the environment of such fights."""
        return "basic" if self.difficulty is None else "relative"

    @cached_property
    def max_turns(self) -> int:
        """The cut-off of every fight: their environment's, within what a policy can be asked."""
        matchups = [game for name, game in self.games.items() if isinstance(name, str)]
        horizons = [episode_horizon(matchup.pairings) for matchup in matchups]
        if self.difficulty is not None:
            horizons.append(level_horizon(self.difficulty, self.rules))
        return min(max(horizons), MOST_ASKED_TURNS)

    def require_cut_off(self, budget: Budget) -> None:
        """Refuse another cut-off, under which the optima would not hold."""
        if budget.max_turns not in (None, self.max_turns):
            raise InputError(
                f"these levels keep their cut-off at {self.max_turns:,} turns:"
                " leave out `max_turns=`"
            )

    def require_memory(self, budget: Budget) -> None:
        for matchup in self.games.values():
            require_memory(matchup, budget)

    def solved(self, budget: Budget) -> dict[Name, float | None]:
        """Each level's optimum, or None where the cut-off changes it."""
        shipped = _shipped(self.difficulty) if self.rules == DEFAULT_RULES else ()
        found = {name: known for name, known in shipped if name in self.games}
        unsolved = {name: game for name, game in self.games.items() if name not in found}
        LevelSet(None, None, unsolved).require_memory(budget)
        with progress("Solving levels", len(unsolved)) as advance:
            for name, matchup in unsolved.items():
                found[name] = find_optimum(matchup, budget, self.max_turns)
                advance(1)
        return {name: found[name] for name in self.games}

    def optima(self, budget: Budget) -> dict[Name, float]:
        """The optima of the levels that can be scored, which must be some."""
        found = self.solved(budget)
        told = f"the cut-off at {self.max_turns:,} turns changes the optimum of"
        if len(left_out := [title_of(n) for n in found if found[n] is None]) == len(found):
            raise InputError(f"{told} every one of these levels")
        if left_out:
            warn(f"{told} {first_few(left_out, 10)}: {len(left_out)} left out")
        return {name: optimum for name, optimum in found.items() if optimum is not None}


def choose_levels(
    difficulty: DifficultyLike,
    levels: LevelsLike = None,
    split: Split = "test",
    small: bool = False,
    rules: RulesLike = None,
    agent: Any = None,
) -> LevelSet:
    """A caller's `levels`, or else a split. A `small` one is for asking about every state.

    `rules` change those that the `agent` brings, or those of a level that is a Matchup.
    """
    difficulty = read_difficulty(difficulty)
    usual = inherited_rules({"agent": agent}, rules)
    require_choice("split", split, FIRST_LEVELS)
    if levels is None:
        numbers = _numbers(difficulty, split, small)
        return LevelSet(difficulty, split, {n: _level(n, difficulty, usual) for n in numbers})
    if split != "test":
        raise InputError(f"give either levels or the {split} set")
    games: dict[Name, Matchup] = {}
    for each in [m.under(rules) if isinstance(m, Matchup) else m for m in _listed(levels)]:
        if isinstance(each, Matchup):
            names = itertools.chain([str(each)], (f"{each} ({n})" for n in itertools.count(2)))
            games[next(name for name in names if games.get(name, each) is each)] = each
        else:
            number = require_whole("a level that is not a Matchup", each, 0, LAST_LEVEL)
            games[number] = _level(number, difficulty, usual)
    if len({game.rules for game in games.values()}) > 1:
        raise InputError("these levels have different rules: give `rules=`, or score them apart")
    return LevelSet(difficulty if any(isinstance(n, int) for n in games) else None, None, games)


def title_of(name: Name) -> str:
    return f"level {name}" if isinstance(name, int) else name


def count_levels(count: int, difficulty: Difficulty | None, split: Split | None) -> str:
    """As in "200 hard validation levels"."""
    if difficulty is None:
        return counted(count, "matchup")
    return counted(count, f"{difficulty}{' validation' * (split == 'validation')} level")


def as_json(scores: Any) -> dict[str, Any]:
    """A result on levels, which has its rules only if they are not the default."""
    return {n: each for n, each in asdict(scores).items() if n != "rules"} | dict(
        scores.rules.entry
    )


def _listed(levels: Any) -> list[Any]:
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


def _numbers(difficulty: Difficulty, split: Split, small: bool) -> Iterable[int]:
    if isinstance(difficulty, str):
        return map(int, _stored()[difficulty][split]["small" if small else "optima"])
    return range(first := FIRST_LEVELS[split], first + (SMALL_SET_SIZE if small else SET_SIZE))


def _shipped(difficulty: Difficulty | None) -> Iterable[tuple[Name, float | None]]:
    for stored in _stored()[difficulty].values() if isinstance(difficulty, str) else ():
        yield from ((int(number), optimum) for number, optimum in stored["optima"].items())
        yield from ((number, None) for number in stored["left_out"])


@cache
def _stored() -> Any:
    return json.loads(_STORED.read_bytes())


def make_set(difficulty: str, split: str, budget: Budget) -> dict[str, object]:
    """The first levels on which the cut-off does not matter, and the first small ones of those."""
    optima: dict[int, float] = {}
    left_out = []
    small = []
    numbers = itertools.count(FIRST_LEVELS[split])
    with progress(f"Solving {difficulty} {split} levels", SET_SIZE) as advance:
        while len(optima) < SET_SIZE:
            matchup = level(number := next(numbers), difficulty)
            if (optimum := find_optimum(matchup, budget)) is None:
                left_out.append(number)
                continue
            optima[number] = round(optimum, 8)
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
    write_json(_STORED, sets)
