"""Finding a best response with the exact solver or on a grid, and choosing between the two.

The exact solver visits every state, so it has room only for small heroes. The grid solver rounds
lives and manas to a coarse grid, which takes heroes of any size and gives an approximate answer.
"""

from contextlib import suppress

from duel_agents.budget import Budget
from duel_agents.evaluation.single_moves import at_least_single_moves
from duel_agents.policies.kinds import NotSolvableError
from duel_agents.solver.best_response import BestResponse, solve_best_response
from duel_agents.solver.grid_solver import GridAgent, respond_on_grid
from duel_agents.solver.size import TooLargeError, impatient, is_quick, is_slow_to_ask
from duel_env import Matchup
from duel_env.common.errors import require_choice

SOLVER_METHODS = ("auto", "exact", "grid")


def respond(matchup: Matchup, method: str, budget: Budget) -> BestResponse | GridAgent:
    """The best response by that method. "auto" is exact wherever the exact solver has room."""
    require_choice("method", method, SOLVER_METHODS)
    if method == "exact":
        return solve_best_response(matchup, budget)
    if method == "auto" and not is_slow_to_ask(matchup.played_by(None)):
        with suppress(TooLargeError):
            return solve_best_response(matchup, budget)
    return at_least_single_moves(respond_on_grid(matchup, budget), budget)


def respond_quickly(matchup: Matchup, budget: Budget, solves: int = 1) -> BestResponse | GridAgent:
    """A strong player within seconds: the exact best response if that is quick, else the grid's.

    Args:
        matchup: Whom to respond to.
        budget: The solver's limits.
        solves: How many exact solves must be quick for this one to be exact.

    Raises:
        InputError: An opponent has memory, or cannot be told from another, or the heroes' powers
            make too many states for any grid.
    """
    if is_quick(matchup.played_by(None), budget, solves):
        with suppress(TooLargeError, NotSolvableError):  # The sheets cannot always tell.
            return solve_best_response(matchup, impatient(budget, solves))
    return at_least_single_moves(respond_on_grid(matchup, budget), budget)
