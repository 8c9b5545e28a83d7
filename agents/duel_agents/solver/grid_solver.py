"""Approximate best responses and equilibria for heroes of any size, by solving on a grid.

A grid is a selection of each hero's lives and manas, and values between its points are
interpolated. The algorithms are those of the exact solver: policy iteration for a response, and
Shapley's iteration for an equilibrium, both with a slight discount. Nothing here is exact, unless
the heroes are so small that the grid has every point.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import require_solvable
from duel_agents.solver.best_response import require_distinct
from duel_agents.solver.grid_tables import EquilibriumTable, GridTable, ResponseTable
from duel_agents.solver.outcomes import N_MOVES
from duel_agents.solver.policy_iteration import best_moves
from duel_agents.solver.resolution import EQUILIBRIUM, RESPONSE, grid_spaces
from duel_agents.solver.shapley import discounted_strategies
from duel_agents.solver.space import StateSpace
from duel_agents.solver.table_agent import TableAgent
from duel_agents.solver.transitions import NET
from duel_env import Matchup
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.duel.horizon import fitted_horizon
from duel_env.duel.matchup import Pairing

# What a discount takes from a value in one turn. Between points values are not exact, so a response
# could wait for ever unless waiting is a little worse than winning. Shapley's iteration needs more
# to settle, and less than this made its strategies easier to exploit.
_RESPONSE_LOSS = 1e-5
_EQUILIBRIUM_LOSS = 1e-3
_LONG_HORIZON = 10_000  # Turns. For heroes who need more, those losses shrink in proportion.


class GridAgent(TableAgent):
    """An agent that was solved on a grid.

    Attributes:
        estimate: The grid's own value of the start, as a score. It may be too high or too low.
        states: How many states were solved.
    """

    def __init__(
        self, tables: Sequence[ResponseTable | EquilibriumTable], estimate: float, states: int
    ) -> None:
        super().__init__(tables)
        self.estimate = estimate
        self.states = states


def respond_on_grid(matchup: Matchup, budget: Budget) -> GridAgent:
    """The hero's best play on a grid, against each opponent as it plays.

    Raises:
        InputError: An opponent has memory, or cannot be told from another.
        TooLargeError: Even the coarsest grid is far past the budget.
    """
    require_distinct(matchup.pairings)
    for pairing in matchup.pairings:
        require_solvable(pairing.played_by(None))
    tables = []
    estimate = 0.0
    states = 0
    with progress(tr("Solving on a grid"), len(matchup.pairings)) as advance:
        spaces = grid_spaces(matchup, RESPONSE, budget)
        for pairing, space in zip(matchup.pairings, spaces, strict=True):
            table = _respond(pairing, space, budget)
            tables.append(table)
            estimate += pairing.weight * _start_score(table, space)
            states += space.states
            advance(1)
    return GridAgent(tables, min(1.0, estimate), states)


def equilibria_on_grid(
    duels: Sequence[Pairing], budget: Budget, deadline: float = np.inf
) -> list[tuple[GridAgent, GridAgent]]:
    """For each duel, the agents of the hero and of the opponent in its equilibrium on a grid.

    Args:
        duels: The heroes. Whoever plays them is ignored.
        budget: It sets how fine the grids are.
        deadline: A `time.monotonic()` after which what is left is hurried.

    Raises:
        TooLargeError: Even the coarsest grid is far past the budget.
    """
    agents = []
    with progress(tr("Solving on a grid"), len(duels)) as advance:
        spaces = grid_spaces(Matchup(tuple(duels)), EQUILIBRIUM, budget)
        for duel, space in zip(duels, spaces, strict=True):
            discount = _discount(duel, _EQUILIBRIUM_LOSS)
            values = np.zeros((space.slots, 1))
            discounted_strategies(space, duel, discount, values, deadline, budget)
            agents.append(_agents_of(duel, space, values, discount))
            advance(1)
    return agents


def _respond(pairing: Pairing, space: StateSpace, budget: Budget) -> ResponseTable:
    """Solve the hero's response to one opponent."""
    discount = 1.0 if space.is_exact else _discount(pairing, _RESPONSE_LOSS)
    opponent = None
    if pairing.opponent_policy is not None:
        opponent = np.zeros((space.slots, N_MOVES), np.float32)
    moves, values = best_moves(space, pairing, budget, discount, opponent_play=opponent)
    return ResponseTable(
        pairing=pairing,
        seat=0,
        index=space.index,
        grid=space.grid,
        values=discount * values[:, NET],  # As `discount_rows` counts them.
        discount=discount,
        moves=moves,
        opponent=opponent,
    )


def _agents_of(
    duel: Pairing, space: StateSpace, values: Floats, discount: float
) -> tuple[GridAgent, GridAgent]:
    """The hero's agent and the opponent's, which play by the same `[slot, 1]` values."""
    heros_table = EquilibriumTable(
        pairing=duel,
        seat=0,
        index=space.index,
        grid=space.grid,
        values=values.ravel(),
        discount=discount,
    )
    opponents_table = replace(heros_table, seat=1)
    estimate = _start_score(heros_table, space)
    hero = GridAgent([heros_table], estimate, space.states)
    opponent = GridAgent([opponents_table], 1 - estimate, space.states)
    return hero, opponent


def _discount(pairing: Pairing, loss: float) -> float:
    """The discount that takes `loss` from a value each turn, or less in very long fights."""
    return 1 - loss * min(1, _LONG_HORIZON / fitted_horizon([pairing]))


def _start_score(table: GridTable, space: StateSpace) -> float:
    """The grid's value of the start of a fight, as the first seat's score."""
    return float(np.clip((1 + table.values[space.start_slot]) / 2, 0, 1))
