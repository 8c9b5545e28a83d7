"""The exact optimum of levels. Run as a module, it makes the stored test sets again."""

import itertools
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from duel_agents.budget import Budget
from duel_agents.simulation.duel import simulate
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.space import state_space
from duel_env import InputError, Playbook, level, show_progress
from duel_env.common.errors import require_choice
from duel_env.common.progress import progress
from duel_env.common.writing import write_json
from duel_env.duel.levels import DIFFICULTIES, FIRST_TEST_LEVEL
from duel_env.jit.tally import DEFAULT_MAX_TURNS

TEST_LEVELS = 200
SMALL_TEST_LEVELS = 50
SMALL = {"easy": 100_000, "hard": 250_000}  # The most states of such a level.
MOST_LEVELS = 10_000
CUT_OFF_MATTERS = 0.005  # In score.

_STORED = Path(__file__).with_name("optima.json")
_GLANCE, _CLOSE_LOOK = 2_000, 200_000  # Fights.
_STALLERS = ("else: def", "if mana <= 9: charge\nelse: def")  # A healer needs mana to last.


@cache
def stored_optima(difficulty: str) -> dict[int, float]:
    """The test set: each level's number, and the score of perfect play."""
    return {int(number): optimum for number, optimum in _stored(difficulty)["optima"].items()}


def small_test_levels(difficulty: str) -> list[int]:
    """The test set for exploitability, which asks an agent about every state."""
    return list(_stored(difficulty)["small"])


def _stored(difficulty: str) -> Any:
    require_choice("difficulty", difficulty, DIFFICULTIES)
    return json.loads(_STORED.read_bytes())[difficulty]


def listed_levels(levels: Any) -> list[Any]:
    """A caller's `levels`, which must not be too many."""
    if isinstance(levels, str) or not isinstance(levels, Iterable):
        raise InputError('levels is a list or a range(); "easy" or "hard" is the difficulty')
    listed = list(itertools.islice(levels, MOST_LEVELS + 1))
    if not 1 <= len(listed) <= MOST_LEVELS:
        raise InputError(f"from 1 to {MOST_LEVELS:,} levels can be scored at once")
    return listed


def pick_small(numbers: Iterable[int], difficulty: str, budget: Budget) -> list[int]:
    """The first of the test levels that have few states."""

    def is_small(number: int) -> bool:
        [pairing] = level(number, difficulty).pairings
        return state_space(pairing, budget).states <= SMALL[difficulty]

    return list(itertools.islice(filter(is_small, numbers), SMALL_TEST_LEVELS))


def solve_levels(
    numbers: Iterable[int], difficulty: str, budget: Budget
) -> Iterator[tuple[int, float | None]]:
    """Each level's optimum in the endless game, or None where the cut-off changes it."""
    for number in numbers:
        best = solve_best_response(matchup := level(number, difficulty), budget)
        glance, close = (
            budget.but(fights=fights, max_turns=DEFAULT_MAX_TURNS)
            for fights in (_GLANCE, _CLOSE_LOOK)
        )
        # Cut-off fights move a score by half their share at most, so a few need no close look.
        cut = simulate(matchup.played_by(best), number, glance).cut_off or 0
        shifts = [0.0]
        if cut > CUT_OFF_MATTERS / 2:
            shifts.append(abs(simulate(matchup.played_by(best), number, close).score - best.score))
        for staller in map(Playbook.parse, _STALLERS):  # Waiting for the draw may beat it.
            if simulate(matchup.played_by(staller), number, glance).cut_off:
                shifts.append(
                    simulate(matchup.played_by(staller), number, close).score - best.score
                )
        yield number, best.score if max(shifts) <= CUT_OFF_MATTERS else None


def make_test_set(difficulty: str, size: int, budget: Budget) -> dict[str, object]:
    """The first `size` levels past the training ones on which the cut-off does not matter."""
    optima, left_out = dict[str, float](), []
    solved = solve_levels(itertools.count(FIRST_TEST_LEVEL), difficulty, budget)
    with progress(f"Solving {difficulty} levels", size) as advance:
        while len(optima) < size:
            number, optimum = next(solved)
            if optimum is None:
                left_out.append(number)
            else:
                optima[str(number)] = round(optimum, 8)
                advance(1)
    small = pick_small(map(int, optima), difficulty, budget)
    return {"left_out": left_out, "optima": optima, "small": small}


if __name__ == "__main__":
    with show_progress():
        limits = Budget(memory_mb=8_000)
        write_json(
            _STORED, {each: make_test_set(each, TEST_LEVELS, limits) for each in DIFFICULTIES}
        )
