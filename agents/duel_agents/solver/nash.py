"""The Nash equilibrium of a duel in which both sides see the state, and an agent's exploitability.

A game in which a side can stall may have only approximate equilibria. So the strategies come from
Shapley's iteration on games that are discounted less and less. Each is then scored, with no
discount, against the exact best response to it. That gives proven bounds on the game's value, and
the solve stops when they are close enough.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.shapley import discounted_strategies
from duel_agents.solver.size import require_memory
from duel_agents.solver.space import state_space
from duel_agents.solver.table_agent import TableAgent
from duel_agents.solver.tables import PolicyTable
from duel_agents.solver.transitions import NET
from duel_agents.wording import Report, subjects
from duel_env import Matchup
from duel_env.common.arrays import Bools, Floats
from duel_env.common.errors import warn
from duel_env.common.progress import progress
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import MatchupArguments, Pairing, Player, one_on_one, require_one_hero

DEFAULT_TOLERANCE = 1e-3  # Of score, between the bounds.
DEFAULT_TIME_LIMIT = 120.0  # Seconds.

_DISCOUNTS = tuple(1 - 10.0**-power for power in (3, 4, 5, 6, 7))
_STRATEGY_BYTES = 128  # Both seats' probabilities, of this round and of the best one.
_LONG_SHOT = 0.3  # Times the square root of `1 - discount`: a move that is rarer is a long shot.


class Bounded(NamedTuple):
    """An estimate between proven bounds.

    Attributes:
        estimate: The best guess.
        lower: The true figure is at least this.
        upper: The true figure is at most this.
        converged: Whether the bounds came within the tolerance.
    """

    estimate: float
    lower: float
    upper: float
    converged: bool

    def __str__(self) -> str:
        if self.converged:
            return f"{self.estimate:.4f}"
        return f"between {self.lower:.4f} and {self.upper:.4f}"


@dataclass(frozen=True)
class Nash:
    """An equilibrium as two agents, with proven bounds on how good they are.

    `nash` makes one. With several opponents, the figures are weighted means.

    Attributes:
        score: The estimate of the game's value, as the hero's score. It lies between the bounds.
        lower: `hero` scores at least this against any opponent's play.
        upper: No play of the hero's scores more than this against `opponent`.
        converged: Whether the bounds came within the tolerance.
        hero: The agent for the hero's seat.
        opponent: The agent for the opponent's seat.
        against: With several opponents, the equilibrium against each, by name. Else empty.
    """

    method: ClassVar[str] = "exact"

    score: float
    lower: float
    upper: float
    converged: bool
    hero: TableAgent
    opponent: TableAgent
    against: dict[str, "Nash"] = field(default_factory=dict, compare=False)

    @property
    def agent(self) -> TableAgent:
        """`hero` and `opponent` as one agent, which plays either seat."""
        return TableAgent.joined([self.hero, self.opponent])

    @property
    def value(self) -> Bounded:
        """`score` with its bounds, as one object that prints them if they did not converge."""
        return Bounded(self.score, self.lower, self.upper, self.converged)

    def to_json(self) -> dict[str, Any]:
        """The figures as plain data, without the agents."""
        data: dict[str, Any] = {
            "method": self.method,
            "score": self.score,
            "lower": self.lower,
            "upper": self.upper,
            "converged": self.converged,
        }
        if self.against:
            data["against"] = [
                {"opponent": name} | solved.to_json() for name, solved in self.against.items()
            ]
        return data

    def report(self, title: str = "The matchup") -> Report:
        """Describe the result in words.

        Args:
            title: The report's title.

        Returns:
            A report of the score with its bounds, in all and against each opponent.
        """
        return subjects.equilibrium.report(self, title)


def solve_nash(
    matchup: Matchup,
    budget: Budget,
    tolerance: float = DEFAULT_TOLERANCE,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Nash:
    """The equilibrium against each opponent, within `tolerance` if `time_limit` allows."""
    duels = duels_of(matchup)
    require_memory(Matchup(tuple(duels)), budget, _STRATEGY_BYTES)
    deadline = time.monotonic() + time_limit
    if len(duels) == 1:
        return _solve_duel(duels[0], budget, tolerance, deadline)
    by_name: dict[str, list[tuple[float, Nash]]] = {}
    with progress("Solving each opponent", len(duels)) as advance:
        for done, duel in enumerate(duels):
            now = time.monotonic()
            share_of_time = (deadline - now) / (len(duels) - done)
            own = _solve_duel(duel, budget, tolerance, deadline=now + share_of_time)
            by_name.setdefault(duel.opponent.name, []).append((duel.weight, own))
            advance(1)
    mean = _mean([each for own in by_name.values() for each in own])
    return replace(mean, against={name: _mean(own) for name, own in by_name.items()})


def _mean(weighted: Sequence[tuple[float, Nash]]) -> Nash:
    """Several duels' equilibria as one. Both sides see whom they face, so the games are apart."""
    weights = [weight for weight, _ in weighted]
    solved = [each for _, each in weighted]
    figures = [(each.score, each.lower, each.upper) for each in solved]
    score, lower, upper = np.average(figures, axis=0, weights=weights).tolist()
    return Nash(
        score=score,
        lower=lower,
        upper=upper,
        converged=all(each.converged for each in solved),
        hero=TableAgent.joined([each.hero for each in solved]),
        opponent=TableAgent.joined([each.opponent for each in solved]),
    )


def _solve_duel(pairing: Pairing, budget: Budget, tolerance: float, deadline: float) -> Nash:
    """Discount less and less, and keep the agent with the best guarantee for each seat."""
    space = state_space(pairing, budget)
    values = np.zeros((space.slots, 1))  # Each discount starts from the values of the last.
    guarantees = [-1.0, -1.0]  # By seat: the score that its agent gets against a best response.
    agents = {}
    with progress("Closing the bounds", len(_DISCOUNTS)) as advance:
        for discount in _DISCOUNTS:
            strategies = discounted_strategies(space, pairing, discount, values, deadline, budget)
            for seat, seated in enumerate((pairing, pairing.swapped())):
                own_values = values[:, NET] if seat == 0 else -values[:, NET]
                is_behind = own_values <= 0
                for play in _candidates(strategies[seat], is_behind, discount):
                    agent = TableAgent([PolicyTable(pairing, seat, space.index, play)])
                    guarantee = worst_case(seated.played_by(agent), budget)
                    if guarantee > guarantees[seat]:
                        guarantees[seat] = guarantee
                        agents[seat] = agent
                    guaranteed_value = 2 * guarantee - 1
                    if guaranteed_value >= own_values[space.start_slot] - tolerance / 2:
                        break
            lower = guarantees[0]
            upper = max(lower, 1 - guarantees[1])
            advance(1)
            if upper - lower <= tolerance or time.monotonic() > deadline:
                break
    guess = (1 + float(values[space.start_slot, NET])) / 2
    return Nash(
        score=min(upper, max(lower, guess)),
        lower=lower,
        upper=upper,
        converged=upper - lower <= tolerance,
        hero=agents[0],
        opponent=agents[1],
    )


@takes_matchup
def exploitability(
    agent: AgentLike = None,
    *,
    greedy: bool | None = None,
    observation: str = "basic",
    equilibrium: Nash | None = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> float:
    """Measure an agent's undiscounted exploitability, in the hero's seat of one matchup.

    That is the equilibrium's score, minus the agent's exact score against the best response to it.
    The default matchup is the one that the agent was trained or solved for, if any. For the
    discounted measure on levels, see `evaluate_exploitability`.

    The result is as precise as the Nash bounds are close, and exact in a mirror match. If they did
    not close, a warning gives the range that they prove.

    Args:
        agent: Any agent that `evaluate` takes. None is the hero's own chain.
        greedy: Whether a model plays its best move, or samples. None leaves it to the model.
        observation: The kind of observation for an agent that does not say what it takes.
        equilibrium: The matchup's `Nash`, to save solving it again.
        memory_mb: The solver's memory limit, in place of the budget's.
        workers: The number of threads, in place of the budget's.
        budget: The solver's limits.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The score that the agent gives up, which is 0 for an equilibrium strategy.

    Raises:
        InputError: The agent has no exact score, as when it has memory.
        TooLargeError: The matchup does not fit in the memory limit.
    """
    matchup = find_matchup(where, agent)
    budget = budget.but(memory_mb=memory_mb, workers=workers)
    player = as_player(agent, greedy, observation)
    found = measure_exploitability(matchup, player, equilibrium, budget)
    if not found.converged:
        warn(
            "the bounds on the equilibrium did not converge: the undiscounted exploitability is"
            f" {found}"
        )
    return found.estimate


def measure_exploitability(
    matchup: Matchup, player: Player | None, equilibrium: Nash | None, budget: Budget
) -> Bounded:
    """`exploitability`, with the bounds that follow from those of the game's value."""
    duels = duels_of(matchup)
    value = _mean_value(duels, budget) if equilibrium is None else equilibrium.value
    worst = sum(duel.weight * worst_case(duel.played_by(player), budget) for duel in duels)
    return Bounded(
        estimate=max(0.0, float(value.estimate) - worst),
        lower=max(0.0, float(value.lower) - worst),
        upper=max(0.0, float(value.upper) - worst),
        converged=value.converged,
    )


def _mean_value(duels: Sequence[Pairing], budget: Budget) -> Bounded:
    """The weighted mean of the duels' Nash scores."""
    values = [nash_value(duel, budget) for duel in duels]
    weights = [duel.weight for duel in duels]
    figures = [(value.estimate, value.lower, value.upper) for value in values]
    estimate, lower, upper = np.average(figures, axis=0, weights=weights)
    return Bounded(estimate, lower, upper, converged=all(value.converged for value in values))


def nash_value(pairing: Pairing, budget: Budget) -> Bounded:
    """The hero's score when both sides play an equilibrium."""
    hero, opponent = InitialStates([pairing]).starts[0]
    if hero == opponent:  # A mirror match is even.
        return Bounded(estimate=0.5, lower=0.5, upper=0.5, converged=True)
    return solve_nash(Matchup((pairing,)), budget).value


def worst_case(pairing: Pairing, budget: Budget) -> float:
    """The first seat's exact score against the best response to it."""
    return 1 - solve_best_response(Matchup((pairing.swapped(),)), budget).score


def _candidates(strategy: Floats, behind: Bools, discount: float) -> Iterator[Floats]:
    """Yield a `[slot, move]` strategy without its long shots where it is behind, then as it came.

    Discounting lets the side that is behind take a tiny risk every turn. Undiscounted, a patient
    opponent just waits for it.
    """
    long_shots = behind[:, None] & (strategy < _LONG_SHOT * (1 - discount) ** 0.5)
    safer = np.where(long_shots, 0, strategy)
    totals = np.maximum(safer.sum(axis=1, keepdims=True), 1e-9)  # An unreachable state has 0.
    yield safer / totals
    yield strategy.copy()


def duels_of(matchup: Matchup) -> list[Pairing]:
    """The hero's duel with each opponent, whoever plays it."""
    require_one_hero(matchup, "an equilibrium")
    return one_on_one(matchup)
