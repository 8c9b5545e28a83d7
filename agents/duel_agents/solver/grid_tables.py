"""What an agent keeps of a solve on a grid, and how it chooses a move from that.

A grid has values for only some lives and manas, and a fight's state is seldom one of its points. So
the agent uses one-step lookahead: it plays out one turn from the true state, by the true rules, and
interpolates the grid's values for what follows.

A slot is the number of a state of the grid, and the corners of a true state are the slots around
it. A net value is P(win) - P(loss) for the first seat.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.solver.grid import Grid
from duel_agents.solver.indexing import recall_pairs
from duel_agents.solver.outcomes import N_MOVES, N_PAIRS, plain_choices
from duel_agents.solver.policy_iteration import best_of_exits
from duel_agents.solver.shapley import equilibria_of_exits
from duel_agents.solver.tables import SeatTable, unreachable
from duel_agents.solver.transitions import NET, Rows, discount_rows
from duel_agents.solver.turn_ahead import corners_of, rows_ahead
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.duel.engine.choices import chain_in_force
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.jit.compiling import kernel

_ALL_THE_WEIGHT = 1 - 1e-9  # Of a state's corners, but for rounding.


@dataclass(frozen=True, eq=False, kw_only=True)
class GridTable(SeatTable):
    """The values of a solve on a grid. Either seat may play by them.

    Attributes:
        grid: The points.
        values: `[slot]` net values, for the first seat.
        discount: The discount that they were solved with.
    """

    grid: Grid
    values: Floats
    discount: float

    @property
    def arrays(self) -> dict[str, Any]:
        """What a saved agent holds of it."""
        axes = {f"axis{number}_": axis for number, axis in enumerate(self.grid.axes)}
        return {"keys": self.index.keys, "values": self.values, **axes}

    def _fighters(self, observations: Observations) -> Records:
        """The `[state, seat]` fighters that full observations show."""
        fighters = np.empty((len(observations), 2), FIGHTER)
        if not recall_pairs(self.setups.starts[0], observations, self.seat, fighters):
            raise unreachable()
        return fighters


@dataclass(frozen=True, eq=False, kw_only=True)
class ResponseTable(GridTable):
    """A response to one opponent, from the first seat.

    Attributes:
        moves: `[slot]`: the best move.
        opponent: The `[slot, move]` probabilities of the policy that it was solved against, or None
            if that was the chain on the opponent's sheet.
    """

    kind: ClassVar[str] = "response"
    slowness: ClassVar[int] = 2

    moves: Ints
    opponent: Floats | None

    @property
    def arrays(self) -> dict[str, Any]:
        opponent = {} if self.opponent is None else {"opponent": self.opponent}
        return super().arrays | {"play": self.moves} | opponent

    def probabilities(self, observations: Observations) -> Floats:
        """`[state, move]`: 1 for the best move."""
        fighters = self._fighters(observations)
        slots, weights = corners_of(self.index, self.grid, fighters)
        corner_moves = self.moves[slots]
        moves = corner_moves[:, 0].copy()
        # Most states have the same best move at every corner, and need no look ahead.
        agreeing_weight = (weights * (corner_moves == moves[:, None])).sum(axis=1)
        unsure = ~(agreeing_weight > _ALL_THE_WEIGHT)
        rows = self._rows(fighters.compress(unsure, axis=0), slots[unsure], weights[unsure])
        moves[unsure], _ = best_of_exits(rows)
        return np.asarray(CERTAIN[moves])

    def move_scores(self, observations: Observations) -> Floats:
        """`[state, move]`: the estimated score of each move."""
        fighters = self._fighters(observations)
        slots, weights = corners_of(self.index, self.grid, fighters)
        rows = self._rows(fighters, slots, weights)
        _, values = best_of_exits(rows)
        net = rows.exit_value[:, NET] + rows.stay * values.repeat(N_MOVES)
        scores = _scores_of_moves(net.reshape(-1, N_MOVES) / self.discount, fighters)
        if self._only_move is not None:  # Fights may have shown it to be better than it looks.
            scores[:, self._only_move] = scores.max(axis=1)
        return scores

    @cached_property
    def _only_move(self) -> int | None:
        """The move that it plays in every state, if there is one."""
        return int(self.moves[0]) if (self.moves == self.moves[0]).all() else None

    def _rows(self, fighters: Records, slots: Ints, weights: Floats) -> Rows:
        """One turn's transitions from each state, whose corners are `slots` with `weights`."""
        in_force = np.empty(len(fighters), np.int64)
        _find_opponents_chains(fighters, in_force)
        _, opponents_chains = self.setups.chains[0]
        opponent = opponents_chains[in_force]
        if self.opponent is not None:  # The chain stands in for any corner that the grid lacks.
            opponent *= np.maximum(0, 1 - weights.sum(axis=1, keepdims=True))
            opponent += np.einsum("sc,scm->sm", weights, self.opponent[slots])
        rows = rows_ahead(self.index, self.grid, self.values, fighters, opponent)
        discount_rows(rows, self.discount)
        return rows


@dataclass(frozen=True, eq=False, kw_only=True)
class EquilibriumTable(GridTable):
    """One seat of an equilibrium. Each move is drawn from the solution of that turn's game."""

    kind: ClassVar[str] = "equilibrium"
    slowness: ClassVar[int] = 6

    def probabilities(self, observations: Observations) -> Floats:
        """`[state, move]`: this seat's strategy in each state's matrix game."""
        fighters = self._fighters(observations)
        rows = rows_ahead(self.index, self.grid, self.values, fighters, opponent=None)
        strategies, _ = equilibria_of_exits(rows, self.discount)
        return np.asarray(strategies[self.seat], np.float64)

    def move_scores(self, observations: Observations) -> Floats:
        """`[state, move]`: the estimated score of each move, against the other seat's strategy."""
        fighters = self._fighters(observations)
        rows = rows_ahead(self.index, self.grid, self.values, fighters, opponent=None)
        strategies, values = equilibria_of_exits(rows, self.discount)
        payoffs = rows.exit_value[:, NET] + rows.stay * values.repeat(N_PAIRS)
        payoffs = payoffs.reshape(-1, N_MOVES, N_MOVES)
        if self.seat == 1:  # See the game from that side.
            payoffs = -payoffs.swapaxes(1, 2)
            fighters = fighters.take([1, 0], axis=1)
        net = np.einsum("smo,so->sm", payoffs, strategies[1 - self.seat])
        return _scores_of_moves(net, fighters)


@kernel
def _find_opponents_chains(fighters: Records, chains: Ints) -> None:
    for row in range(len(fighters)):
        chains[row] = chain_in_force(fighters[row, 1])


def _scores_of_moves(net: Floats, fighters: Records) -> Floats:
    """Turn `[state, choice]` net values into scores. A choice scores as the move it becomes."""
    net_of_moves = np.take_along_axis(net, plain_choices(fighters), axis=1)
    return np.clip((1 + net_of_moves) / 2, 0, 1)
