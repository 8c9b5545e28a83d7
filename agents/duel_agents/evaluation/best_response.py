"""The best response to known opponents, for heroes of any size, and what it scores.

Small heroes are solved exactly. Larger ones are solved on a grid, which rounds lives and manas to
a few values. A grid's values are only estimates, so its agent is scored in simulated fights.
"""

from dataclasses import replace
from typing import Literal, Unpack, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.responses import respond
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.scores import Gain, Score
from duel_agents.simulation.duel import estimate, simulate
from duel_agents.solver.best_response import BestResponse
from duel_agents.solver.grid_solver import GridAgent
from duel_agents.solver.table_agent import TableAgent
from duel_env import Matchup
from duel_env.common.errors import require_whole
from duel_env.duel.matchup import MatchupArguments

GRID_FIGHTS = 40_000  # Behind the score of a grid's agent, so that it takes no longer than a solve.


class GridResponse(TableAgent):
    """An approximate best response, solved on a coarse grid of life and mana values.

    `best_response` makes one. The true best response scores at least as much.

    Args:
        solved: What the grid solver found.
        matchup: The hero, and its opponents with their policies.
        seed: Seeds the fights that score it.
        budget: Limits on those fights.

    Attributes:
        result: How the agent did in simulated fights.
        score: Its score in those.
        ci95: The 95% confidence interval of that score.
        estimate: The grid's own value of the start, which may be too high or too low.
        states: How many states were solved.
    """

    def __init__(self, solved: GridAgent, matchup: Matchup, seed: int, budget: Budget) -> None:
        super().__init__(solved.tables)
        self._against = matchup
        self._seed = seed
        self._budget = budget
        self.estimate = solved.estimate
        self.states = solved.states
        self.result = score_on_a_sample(matchup.played_by(solved), seed, budget)
        self.score = self.result.score
        self.ci95 = self.result.ci95

    @property
    def matchup(self) -> Matchup:
        """What it was solved for."""
        return self._against

    def lead_over(
        self, agent: AgentLike, *, greedy: bool | None = None, observation: str = "basic"
    ) -> Gain:
        """Simulate another agent on the same matchup, and compare.

        Args:
            agent: Anything that `evaluate` takes.
            greedy: Whether a model plays its best move, or samples.
            observation: The kind of observation that a plain function is given.

        Returns:
            This score minus that of `agent`, with its 95% confidence interval.
        """
        played = self._against.played_by(as_player(agent, greedy, observation))
        return Gain.between(score_on_a_sample(played, self._seed, self._budget), self.result)

    def regret(
        self, agent: AgentLike, *, greedy: bool | None = None, observation: str = "basic"
    ) -> float:
        """Estimate how far another agent is from perfect play.

        Args:
            agent: Anything that `evaluate` takes.
            greedy: Whether a model plays its best move, or samples.
            observation: The kind of observation that a plain function is given.

        Returns:
            The value of `lead_over`. Apart from its sampling error, it is a lower bound on the
            true regret.
        """
        return self.lead_over(agent, greedy=greedy, observation=observation).value


@overload
def best_response(
    *,
    method: Literal["exact"] = "exact",
    seed: int = 0,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> BestResponse: ...
@overload
def best_response(
    *,
    method: str,
    seed: int = 0,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> BestResponse | GridResponse: ...
@takes_matchup
def best_response(
    *,
    method: str = "exact",
    seed: int = 0,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> BestResponse | GridResponse:
    """Solve for the best response: the hero's optimal policy against known opponents.

    The game has no turn limit, and the hero's sheet keeps its own chain. With several opponents,
    the agent knows which one it faces.

    Args:
        method: "exact" solves every state. "grid" solves a coarse grid of life and mana values,
            which is approximate but takes heroes of any size. "auto" takes the grid only where the
            exact solver has no room.
        seed: Seeds the fights that score a grid's agent.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads.
        budget: Any other limits on the work. Its `grid_states` sets how fine a grid is.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The agent, with its `method` and its `score`.

    Raises:
        TooLargeError: The method needs more than `memory_mb`.
        InputError: An opponent has memory, or cannot be told from another of the pool.

    Examples:
        >>> from duel_agents import best_response
        >>> best = best_response(hero="Squire", opponent="Apprentice")
        >>> round(best.score, 3)
        0.988
        >>> round(best.regret("att(100%)"), 3)
        0.798
    """
    require_whole("seed", seed, low=0)
    budget = budget.but(memory_mb=memory_mb, workers=workers)
    matchup = find_matchup(where)
    solved = respond(matchup, method, budget)
    if isinstance(solved, BestResponse):
        return solved
    return GridResponse(solved, matchup, seed, budget)


def score_on_a_sample(played: Matchup, seed: int, budget: Budget) -> Score:
    """A simulated score on the budget's `fights`, or else on as many as a grid's agent gets.

    It ignores `max_turns`, as the solver does: a draw at a limit could beat the endless optimum.
    """
    budget = replace(budget, max_turns=None)
    if budget.fights is not None:
        return simulate(played, seed, budget)
    return estimate(played, GRID_FIGHTS, seed, budget)
