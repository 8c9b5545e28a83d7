"""The Nash equilibrium of a duel in which both sides see the state, for heroes of any size.

Small heroes are solved exactly, with proven bounds. Larger ones are solved on a grid, which rounds
lives and manas to a few values, and the resulting agents are scored in simulated fights.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Unpack, overload

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.best_response import score_on_a_sample
from duel_agents.evaluation.responses import SOLVER_METHODS
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import Gain, Score
from duel_agents.solver.grid_solver import equilibria_on_grid, respond_on_grid
from duel_agents.solver.nash import (
    DEFAULT_TIME_LIMIT,
    DEFAULT_TOLERANCE,
    Nash,
    duels_of,
    solve_nash,
)
from duel_agents.solver.size import TooLargeError
from duel_agents.solver.table_agent import TableAgent
from duel_agents.wording import Report, subjects
from duel_env import InputError, Matchup
from duel_env.common.errors import require_choice, require_whole, warn
from duel_env.duel.matchup import MatchupArguments, Player


@dataclass(frozen=True)
class GridNash:
    """Two agents that approximate an equilibrium, with no proven bounds.

    They were solved on a coarse grid of life and mana values. `nash` makes one.

    Attributes:
        method: Always "grid".
        estimate: The grid's own value of the start, which may be too high or too low.
        result: How `hero` did against `opponent` in simulated fights.
        hero: The agent for the hero's seat.
        opponent: The agent for the opponent's seat.
        against: With several opponents, the estimate against each.
    """

    method: ClassVar[str] = "grid"

    estimate: float
    result: Score
    hero: TableAgent
    opponent: TableAgent
    against: dict[str, float] = field(default_factory=dict, compare=False)

    @property
    def score(self) -> float:
        """What `hero` scored against `opponent`."""
        return self.result.score

    @property
    def ci95(self) -> tuple[float, float] | None:
        """The 95% confidence interval of `score`."""
        return self.result.ci95

    @property
    def agent(self) -> TableAgent:
        """`hero` and `opponent` as one agent, which plays either seat."""
        return TableAgent.joined([self.hero, self.opponent])

    def to_json(self) -> dict[str, Any]:
        """The method, the score and the estimates, ready for `json.dumps`."""
        found: dict[str, Any] = {
            "method": self.method,
            "score": self.score,
            "ci95": self.ci95,
            "estimate": self.estimate,
        }
        if self.against:
            found["against"] = [
                {"opponent": name, "estimate": value} for name, value in self.against.items()
            ]
        return found

    def report(self, title: str = "The matchup") -> Report:
        """Describe the result in words.

        Args:
            title: The report's title.

        Returns:
            A report of the score, and of the grid's estimate against each opponent.
        """
        return subjects.equilibrium.report_on_grid(self, title)


@overload
def nash(
    *,
    method: Literal["exact"] = "exact",
    tolerance: float = DEFAULT_TOLERANCE,
    time_limit: float = DEFAULT_TIME_LIMIT,
    seed: int = 0,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Nash: ...
@overload
def nash(
    *,
    method: str,
    tolerance: float = DEFAULT_TOLERANCE,
    time_limit: float = DEFAULT_TIME_LIMIT,
    seed: int = 0,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Nash | GridNash: ...
@takes_matchup
def nash(
    *,
    method: str = "exact",
    tolerance: float = DEFAULT_TOLERANCE,
    time_limit: float = DEFAULT_TIME_LIMIT,
    seed: int = 0,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Nash | GridNash:
    """Solve for an equilibrium between the hero and each opponent. Their chains play no part.

    A game with stalling may have only approximate equilibria. So the exact method takes its
    strategies from games discounted less and less, and certifies them undiscounted.

    Args:
        method: "exact", "grid" or "auto", as for `best_response`.
        tolerance: The exact method stops when its bounds are this close.
        time_limit: The seconds that solving may take, over all the opponents. After that it
            finishes its current round in a hurry, and returns what it has.
        seed: Seeds the fights that score a grid's agents.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads.
        budget: Any other limits on the work. Its `grid_states` sets how fine a grid is.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The two agents: with proven bounds if the method was exact, and else with an estimate.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: The method needs more than `memory_mb`.

    Examples:
        >>> from duel_agents import nash
        >>> from duel_env import Hero
        >>> imp = Hero(
        ...     name="Imp",
        ...     hp=7,
        ...     attack=3,
        ...     damage=2,
        ...     armour=2,
        ...     max_mana=3,
        ...     mana_speed=2,
        ...     behaviour="att(100%)",
        ... )
        >>> equilibrium = nash(hero=imp, opponent=imp)
        >>> round(equilibrium.score, 2)
        0.5
    """
    require_choice("method", method, SOLVER_METHODS)
    require_whole("seed", seed, low=0)
    if not (tolerance >= 0 and time_limit >= 0):
        raise InputError("the tolerance and the time limit must be 0 or more")
    budget = budget.but(memory_mb=memory_mb, workers=workers)
    matchup = find_matchup(where)
    if method == "exact":
        return solve_nash(matchup, budget, tolerance, time_limit)
    if method == "auto":
        with suppress(TooLargeError):
            return solve_nash(matchup, budget, tolerance, time_limit)
    return _nash_on_grid(matchup, seed, budget, time.monotonic() + time_limit)


def equilibrium_agent(matchup: Matchup, method: str, budget: Budget) -> TableAgent:
    """The agent of `nash` for either seat, by the method "auto" or "grid", without its score."""
    if method == "auto":
        with suppress(TooLargeError):
            return solve_nash(matchup, budget).agent
    heroes, opponents = zip(*equilibria_on_grid(duels_of(matchup), budget), strict=True)
    return TableAgent.joined(heroes + opponents)


def exploitability_on_grid(
    matchup: Matchup, player: Player, equilibrium: GridNash, seed: int, budget: Budget
) -> Gain:
    """The equilibrium's score, minus that of `player` against the grid's response to it."""
    answering = Matchup(tuple(duels_of(matchup))).played_by(player).swapped()
    answer = respond_on_grid(answering, budget)
    worst = score_on_a_sample(answering.played_by(answer), seed, budget).swapped()
    return Gain.between(worst, equilibrium.result)


def _nash_on_grid(matchup: Matchup, seed: int, budget: Budget, deadline: float) -> GridNash:
    """Solve each duel on a grid, hurrying after `deadline`, and simulate the two agents."""
    duels = duels_of(matchup)
    heroes, opponents = zip(*equilibria_on_grid(duels, budget, deadline), strict=True)
    if time.monotonic() > deadline:
        warn("the time limit cut the approximate solve short, so its agents may play poorly")
    played = [
        replace(duel, policy=hero, opponent_policy=opponent)
        for duel, hero, opponent in zip(duels, heroes, opponents, strict=True)
    ]
    estimates = np.array([hero.estimate for hero in heroes])
    weights = np.array([duel.weight for duel in duels])
    names = np.array([duel.opponent.name for duel in duels])
    against = {
        name: float(np.average(estimates[names == name], weights=weights[names == name]))
        for name in dict.fromkeys(names.tolist())
    }
    return GridNash(
        estimate=float(np.average(estimates, weights=weights)),
        result=score_on_a_sample(Matchup(tuple(played)), seed, budget),
        hero=TableAgent.joined(heroes),
        opponent=TableAgent.joined(opponents),
        against=against if len(duels) > 1 else {},
    )
