"""The exact equilibrium when both sides see the state, and how far an agent is from it."""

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

DEFAULT_TOLERANCE = 1e-3
DEFAULT_TIME_LIMIT = 120.0

_DISCOUNTS = tuple(1 - 10.0**-power for power in (3, 4, 5, 6, 7))
_STRATEGY_BYTES = 128  # Both seats' probabilities, of this round and of the best one.


class Bounded(NamedTuple):
    """An estimate between proven bounds, which `converged` if they came within the tolerance."""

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
    """Two agents, and the proof of how good they are.

    `hero` scores at least `lower` against anything, and `opponent` holds anything to `upper`.
    The game's value lies between; `score` is our estimate of it. `converged` says whether the
    bounds came within the tolerance. With several opponents these are means, and `against` has the
    equilibrium against each.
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
        return Bounded(self.score, self.lower, self.upper, self.converged)

    def to_json(self) -> dict[str, Any]:
        names = "method", "score", "lower", "upper", "converged"
        own = {name: getattr(self, name) for name in names}
        each = [{"opponent": name, **solved.to_json()} for name, solved in self.against.items()]
        return own | {"against": each} if each else own

    def report(self, title: str = "The matchup") -> Report:
        """The score with its bounds, in all and against each opponent."""
        return subjects.equilibrium.report(self, title)


def solve_nash(
    matchup: Matchup,
    budget: Budget,
    tolerance: float = DEFAULT_TOLERANCE,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Nash:
    duels = duels_of(matchup)
    require_memory(Matchup(tuple(duels)), budget, _STRATEGY_BYTES)
    deadline = time.monotonic() + time_limit
    if len(duels) == 1:
        return _solve_duel(duels[0], budget, tolerance, deadline)
    by_name: dict[str, list[tuple[float, Nash]]] = {}
    with progress("Solving each opponent", len(duels)) as advance:
        for done, duel in enumerate(duels):
            now = time.monotonic()
            own = _solve_duel(duel, budget, tolerance, now + (deadline - now) / (len(duels) - done))
            by_name.setdefault(duel.opponent.name, []).append((duel.weight, own))
            advance(1)
    mean = _mean([each for own in by_name.values() for each in own])
    return replace(mean, against={name: _mean(own) for name, own in by_name.items()})


def _mean(weighted: Sequence[tuple[float, Nash]]) -> Nash:
    """Both sides see whom they face, so the duels are separate games."""
    weights, solved = zip(*weighted, strict=True)
    figures = np.average([(s.score, s.lower, s.upper) for s in solved], axis=0, weights=weights)
    score, lower, upper = figures.tolist()
    hero, opponent = map(
        TableAgent.joined, ([s.hero for s in solved], [s.opponent for s in solved])
    )
    return Nash(score, lower, upper, all(s.converged for s in solved), hero, opponent)


def _solve_duel(pairing: Pairing, budget: Budget, tolerance: float, deadline: float) -> Nash:
    space = state_space(pairing, budget)
    values = np.zeros((space.slots, 1))
    floors = [-1.0, -1.0]
    agents = {}
    with progress("Closing the bounds", len(_DISCOUNTS)) as advance:
        for discount in _DISCOUNTS:
            strategies = discounted_strategies(space, pairing, discount, values, deadline, budget)
            for seat, seated in enumerate((pairing, pairing.swapped())):
                behind = values[:, NET] * (-1) ** seat <= 0
                for play in _candidates(strategies[seat], behind, discount):
                    agent = TableAgent([PolicyTable(pairing, seat, space.index, play)])
                    floor = worst_case(seated.played_by(agent), budget)
                    if floor > floors[seat]:
                        floors[seat] = floor
                        agents[seat] = agent
                    value = (-1) ** seat * values[space.start_slot, NET]
                    if 2 * floor - 1 >= value - tolerance / 2:
                        break
            lower = floors[0]
            upper = max(floors[0], 1 - floors[1])
            advance(1)
            if upper - lower <= tolerance or time.monotonic() > deadline:
                break
    guess = (1 + float(values[space.start_slot, NET])) / 2
    score = min(upper, max(lower, guess))
    return Nash(score, lower, upper, upper - lower <= tolerance, agents[0], agents[1])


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
    """The Nash score minus the agent's exact score against the best response to it.

    It is as precise as the Nash bounds are close, and exact in a mirror match. If they did not
    close, a warning gives the range that they prove. Pass the matchup's `equilibrium` to save
    solving it again. `agent` is as for `evaluate`.
    """
    matchup = find_matchup(where, agent)
    budget = budget.but(memory_mb=memory_mb, workers=workers)
    player = as_player(agent, greedy, observation)
    found = measure_exploitability(matchup, player, equilibrium, budget)
    if not found.converged:
        message = f"the Nash bounds did not close: the exploitability is {found}"
        warn(message)
    return found.estimate


def measure_exploitability(
    matchup: Matchup, player: Player | None, equilibrium: Nash | None, budget: Budget
) -> Bounded:
    duels = duels_of(matchup)
    if equilibrium is None:
        values = [nash_value(duel, budget) for duel in duels]
        weights = [duel.weight for duel in duels]
        estimate, lower, upper = np.average([v[:3] for v in values], axis=0, weights=weights)
        value = Bounded(estimate, lower, upper, all(each.converged for each in values))
    else:
        value = equilibrium.value
    worst = sum(duel.weight * worst_case(duel.played_by(player), budget) for duel in duels)
    estimate, lower, upper = (max(0.0, float(figure) - worst) for figure in value[:3])
    return Bounded(estimate, lower, upper, value.converged)


def nash_value(pairing: Pairing, budget: Budget) -> Bounded:
    a, b = InitialStates([pairing]).starts[0]
    if a == b:  # A mirror is even.
        return Bounded(0.5, 0.5, 0.5, converged=True)
    return solve_nash(Matchup((pairing,)), budget).value


def worst_case(pairing: Pairing, budget: Budget) -> float:
    """The first seat's exact score against the best response to it."""
    return 1 - solve_best_response(Matchup((pairing.swapped(),)), budget).score


def _candidates(strategy: Floats, behind: Bools, discount: float) -> Iterator[Floats]:
    """The strategy without its long shots where it is behind, then as it came.

    Discounting lets the side that is behind take a tiny risk every turn. Undiscounted, a patient
    opponent just waits for it.
    """
    long_shots = behind[:, None] & (strategy < 0.3 * (1 - discount) ** 0.5)
    safer = np.where(long_shots, 0, strategy)
    yield safer / np.maximum(safer.sum(axis=1, keepdims=True), 1e-9)
    yield strategy.copy()


def duels_of(matchup: Matchup) -> list[Pairing]:
    """The hero's duel with each opponent, whoever plays it."""
    require_one_hero(matchup, "an equilibrium")
    return one_on_one(matchup)
