"""A grid of lives and manas, and how a state between its points is shared among them.

The solver holds a value at each point of a grid. The exact solver's grid has every life and every
mana. On a coarser one, a turn mostly ends between points. That outcome is then shared among the
corners of the simplex that holds it, in Kuhn's triangulation (Davies, 1996, "Multidimensional
triangulation and interpolation for reinforcement learning"), which keeps every mean as it was.

A cell numbers a pair of manas that are points of the grid, from full mana down. A slot numbers a
whole state, as `indexing` explains.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duel_agents.solver.indexing import LIFE_BITS, LIFE_MASK, Index, unpack_status
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.fighter import Fighter
from duel_env.jit.compiling import helper, inlined
from duel_env.jit.tally import ONGOING

LIFE, OPPONENT_LIFE, MANA, OPPONENT_MANA = range(4)  # The axes.
CORNERS = 5  # Of a simplex in four dimensions.


class Grid(NamedTuple):
    """The lives and manas at which the solver holds a value.

    Attributes:
        points: `[axis, point]`, rising. An axis is padded with its last point.
        counts: `[axis]`: its number of points.
        places: `[axis, life or mana]`: where that value lies among the points. 2.25 is a quarter of
            the way from point 2 to point 3.
        is_complete: Whether it has every point, so that no outcome needs sharing.
    """

    points: Ints
    counts: Ints
    places: Floats
    is_complete: bool

    @property
    def axes(self) -> list[Ints]:
        """The points of each axis."""
        return [points[:count] for points, count in zip(self.points, self.counts, strict=True)]

    @property
    def cells(self) -> int:
        """The number of pairs of manas."""
        return int(self.counts[MANA] * self.counts[OPPONENT_MANA])


def grid_with(axes: Sequence[Ints]) -> Grid:
    """The grid with these points: the hero's lives, the opponent's, then the manas of each.

    Lives must rise from 1 to `hp`, and manas from 0 to `max_mana`.
    """
    counts = np.array([len(axis) for axis in axes])
    points = np.empty((len(axes), counts.max()), np.int64)
    places = np.zeros((len(axes), max(axis[-1] for axis in axes) + 1))
    for number, axis in enumerate(axes):
        points[number] = axis[-1]
        points[number, : len(axis)] = axis
        values = np.arange(axis[-1] + 1)
        places[number, values] = np.interp(values, axis, np.arange(len(axis)))
    is_complete = all(len(axis) == axis[-1] - axis[0] + 1 for axis in axes)
    return Grid(points, counts, places, is_complete)


def complete_grid(pair: Records) -> Grid:
    """The grid that has every life and mana of two fighters."""
    lives = [np.arange(1, hp + 1) for hp in pair["hp"]]
    manas = [np.arange(most + 1) for most in pair["max_mana"]]
    return grid_with(lives + manas)


def cell_at(grid: Grid, pair: Records) -> int:
    """The cell of two fighters whose manas are points of the grid."""
    points = grid.places[[MANA, OPPONENT_MANA], pair["mana"]].astype(np.int64)
    from_full = grid.counts[MANA:] - 1 - points
    return int(from_full[0] * grid.counts[OPPONENT_MANA] + from_full[1])


@inlined
def cells_of(grid: Grid) -> int:
    """`Grid.cells`, for compiled code, which cannot read a property."""
    return int(grid.counts[MANA] * grid.counts[OPPONENT_MANA])


@inlined
def load_slot(index: Index, grid: Grid, slot: int, a: Fighter, b: Fighter) -> None:
    """Put two fighters, whose stats are set, in the state of `slot`."""
    block = slot // cells_of(grid)
    cell = slot % cells_of(grid)
    unpack_status(index.keys[block, 0], index.keys[block, 1], a, b)
    width = grid.counts[OPPONENT_MANA]
    a.mana = grid.points[MANA, grid.counts[MANA] - 1 - cell // width]
    b.mana = grid.points[OPPONENT_MANA, width - 1 - cell % width]


@helper
def share_outcomes(grid: Grid, outcomes: Records, count: int) -> int:
    """Share the first `count` outcomes among the grid's points, and write the shares after them.

    Returns:
        Where the shares end. Their lives and cells are those of the grid.
    """
    if (1 + CORNERS) * count > len(outcomes):
        raise MemoryError("a turn has more outcomes than the solver has room for")
    most_mana = grid.points[MANA, -1]
    opponents_most = grid.points[OPPONENT_MANA, -1]
    width = grid.counts[OPPONENT_MANA]
    end = count
    for number in range(count):
        outcome = outcomes[number]
        if outcome.result != ONGOING:
            outcomes[end] = outcome
            end += 1
            continue
        # On each axis: the point at or below the outcome, and the part of the way to the next.
        life, life_part = _locate(grid, LIFE, outcome.lives >> LIFE_BITS)
        foe_life, foe_life_part = _locate(grid, OPPONENT_LIFE, outcome.lives & LIFE_MASK)
        mana, mana_part = _locate(grid, MANA, most_mana - outcome.cell // (opponents_most + 1))
        foe_mana, foe_mana_part = _locate(
            grid, OPPONENT_MANA, opponents_most - outcome.cell % (opponents_most + 1)
        )
        cell = cells_of(grid) - 1 - mana * width - foe_mana
        # Walk from the lowest corner up one axis at a time, that with the largest part first. Each
        # corner's share is the difference between two successive parts.
        left = 1.0
        while left > 0:
            largest_part = max(life_part, foe_life_part, mana_part, foe_mana_part)
            share = outcomes[end]
            share.probability = outcome.probability * (left - largest_part)
            share.result = ONGOING
            share.status = outcome.status
            share.lives = grid.points[LIFE, life] << LIFE_BITS
            share.lives |= grid.points[OPPONENT_LIFE, foe_life]
            share.cell = cell
            end += 1
            left = largest_part
            # Step up the axes that have that part, and clear it. Booleans count as 0 or 1 here,
            # which keeps branches out of this inner loop.
            life += life_part == largest_part
            foe_life += foe_life_part == largest_part
            cell -= width * (mana_part == largest_part) + (foe_mana_part == largest_part)
            life_part *= life_part < largest_part
            foe_life_part *= foe_life_part < largest_part
            mana_part *= mana_part < largest_part
            foe_mana_part *= foe_mana_part < largest_part
    return end


@inlined
def _locate(grid: Grid, axis: int, value: int) -> tuple[int, float]:
    """The point at or below a value, and how far the value is on the way to the next."""
    place: float = grid.places[axis, value]
    point = int(place)
    return point, place - point
