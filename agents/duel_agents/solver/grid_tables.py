"""What an agent keeps of a solve on a grid, and how it chooses a move from that.

A fight's state is seldom a point of the grid. So the agent plays out one turn from the true state,
by the true rules, and reads the grid's values for what follows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.solver.grid import Grid
from duel_agents.solver.indexing import recall_pairs
from duel_agents.solver.outcomes import plain_choices
from duel_agents.solver.policy_iteration import best_of_exits
from duel_agents.solver.shapley import equilibria_of_exits
from duel_agents.solver.tables import SeatTable, unreachable
from duel_agents.solver.transitions import NET, Rows, discount_rows
from duel_agents.solver.turn_ahead import corners_of, rows_ahead
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.duel.engine.choices import chain_in_force
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.jit.compiling import kernel


@dataclass(frozen=True, eq=False, kw_only=True)
class GridTable(SeatTable):
    """The net value of each slot of a grid, for the first seat. Either seat may play by them."""

    grid: Grid
    values: Floats
    discount: float

    @property
    def arrays(self) -> dict[str, Any]:
        """What a saved agent holds of it."""
        axes = {f"axis{number}_": axis for number, axis in enumerate(self.grid.axes)}
        return {"keys": self.index.keys, "values": self.values, **axes}

    def _fighters(self, observations: Observations) -> Records:
        fighters = np.empty((len(observations), 2), FIGHTER)
        if not recall_pairs(self.setups.starts[0], observations, self.seat, fighters):
            raise unreachable()
        return fighters


@dataclass(frozen=True, eq=False, kw_only=True)
class ResponseTable(GridTable):
    """A response to one opponent, from the first seat.

    `moves` has the best move of each slot. `opponent` has the `[slot, move]` probabilities of the
    policy that it was solved against, or is None if that was the sheet's chain.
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
        fighters = self._fighters(observations)
        slots, weights = corners_of(self.index, self.grid, fighters)
        around = self.moves[slots]
        moves = around[:, 0].copy()
        # Most states have the same best move at every corner, and need no look ahead.
        agreed = (weights * (around == moves[:, None])).sum(axis=1) > 1 - 1e-9
        rows = self._rows(fighters.compress(~agreed, axis=0), slots[~agreed], weights[~agreed])
        moves[~agreed], _ = best_of_exits(rows)
        return np.asarray(CERTAIN[moves])

    def move_scores(self, observations: Observations) -> Floats:
        fighters = self._fighters(observations)
        rows = self._rows(fighters, *corners_of(self.index, self.grid, fighters))
        _, values = best_of_exits(rows)
        net = rows.exit_value[:, NET] + rows.stay * values.repeat(4)
        scores = _scores_of_moves(net.reshape(-1, 4) / self.discount, fighters)
        if self._only_move is not None:  # Fights may have shown it to be better than it looks.
            scores[:, self._only_move] = scores.max(axis=1)
        return scores

    @cached_property
    def _only_move(self) -> int | None:
        return int(self.moves[0]) if (self.moves == self.moves[0]).all() else None

    def _rows(self, fighters: Records, slots: Ints, weights: Floats) -> Rows:
        in_force = np.empty(len(fighters), np.int64)
        _find_opponents_chains(fighters, in_force)
        opponent = self.setups.chains[0, 1, in_force]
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
        rows = rows_ahead(self.index, self.grid, self.values, self._fighters(observations), None)
        strategies, _ = equilibria_of_exits(rows, self.discount)
        return np.asarray(strategies[self.seat], np.float64)

    def move_scores(self, observations: Observations) -> Floats:
        fighters = self._fighters(observations)
        rows = rows_ahead(self.index, self.grid, self.values, fighters, None)
        strategies, values = equilibria_of_exits(rows, self.discount)
        payoffs = (rows.exit_value[:, NET] + rows.stay * values.repeat(16)).reshape(-1, 4, 4)
        if self.seat:
            payoffs = -payoffs.swapaxes(1, 2)
            fighters = fighters.take([1, 0], axis=1)
        net = np.einsum("smo,so->sm", payoffs, strategies[1 - self.seat])
        return _scores_of_moves(net, fighters)


@kernel
def _find_opponents_chains(fighters: Records, chains: Ints) -> None:
    for row in range(len(fighters)):
        chains[row] = chain_in_force(fighters[row, 1])


def _scores_of_moves(net: Floats, fighters: Records) -> Floats:
    """From the net values of plain choices: a choice scores as the move that it becomes."""
    return np.clip((1 + np.take_along_axis(net, plain_choices(fighters), axis=1)) / 2, 0, 1)
