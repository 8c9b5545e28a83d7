"""Equilibrium strategies of a slightly discounted duel, by Shapley's value iteration.

Both seats choose at once, so each state is a zero-sum matrix game, whose payoffs are the discounted
values of the states that follow. A sweep solves that game in each state of a slab, or batch of
states (see `transitions`), and sweeps go on until the values stop changing.

Nothing here is proved: the caller certifies the strategies with exact best responses.
"""

import time
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.matrix_games import Game, new_game, solve_game
from duel_agents.solver.outcomes import N_MOVES, N_PAIRS
from duel_agents.solver.space import StateSpace
from duel_agents.solver.transitions import NET, Expander, Rows, Slab, is_played, value_ahead
from duel_env.common.arrays import Floats, Ints
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import inlined, kernel

_MOST_SWEEPS = 400  # Of one slab.
_NEWTON_STEPS = 40  # The most for one state, in one sweep.
_PRECISION = 1e-3  # The change that ends the sweeps, as a part of `1 - discount`.


class _Scratch(NamedTuple):
    """The arrays in which one state's game is built, since compiled code cannot allocate.

    Attributes:
        game: The matrix game. Its rows and columns are the choices that have distinct effects.
        choices: `[seat, row or column]`: the choice that it stands for.
        ahead: `[row, column]`: the discounted value of the outcomes that leave the state.
        stay: `[row, column]`: the discounted chance of staying in it.
    """

    game: Game
    choices: Ints
    ahead: Floats
    stay: Floats


def discounted_strategies(
    space: StateSpace,
    pairing: Pairing,
    discount: float,
    values: Floats,
    deadline: float,
    budget: Budget,
) -> Floats:
    """Solve the discounted game.

    Args:
        space: The states to solve.
        pairing: The heroes. Whoever plays them is ignored.
        discount: Below 1.
        values: `[slot, 1]`: a first guess, which is overwritten with the first seat's values.
        deadline: A `time.monotonic()` after which each slab that is left gets only two sweeps.
        budget: The solver's limits.

    Returns:
        `[seat, slot, move]` probabilities.
    """
    strategies = np.zeros((2, space.slots, N_MOVES), np.float32)
    precision = (1 - discount) * _PRECISION

    def iterate(slab: Slab) -> None:
        scratch = _new_scratch()
        first, second = strategies[:, slab.slots.start : slab.slots.stop]
        for sweep in range(_MOST_SWEEPS):
            slab.spend(edges=0)
            change = _sweep(slab.rows, discount, precision, slab.values, first, second, scratch)
            if change < precision or (sweep > 0 and time.monotonic() > deadline):
                return

    expander = Expander(space, pairing, open_seats=2, values=values)
    expander.solve_backwards("Finding the equilibrium", iterate, budget)
    return strategies


def equilibria_of_exits(rows: Rows, discount: float) -> tuple[Floats, Floats]:
    """`[seat, state, move]` probabilities and each state's net value, from rows with no edges."""
    count = len(rows.stay) // rows.width
    strategies = np.zeros((2, count, N_MOVES), np.float32)
    values = np.zeros((count, 1))
    precision = (1 - discount) * _PRECISION
    _sweep(rows, discount, precision, values, strategies[0], strategies[1], _new_scratch())
    return strategies, values[:, NET]


def _new_scratch() -> _Scratch:
    return _Scratch(
        game=new_game(),
        choices=np.zeros((2, N_MOVES), np.int64),
        ahead=np.zeros((N_MOVES, N_MOVES)),
        stay=np.zeros((N_MOVES, N_MOVES)),
    )


@kernel
def _sweep(
    rows: Rows,
    discount: float,
    precision: float,
    values: Floats,
    strategy_a: Floats,
    strategy_b: Floats,
    scratch: _Scratch,
) -> float:
    """Solve each state's game once. Returns the largest change of a value."""
    change = 0.0
    game, choices, ahead, stay = scratch
    for state in range(len(values)):
        height = width = 0
        # Attack, choice 0, is always open. So a choice is open if its pair with Attack has a row.
        for choice in range(N_MOVES):
            if is_played(rows, N_PAIRS * state + N_MOVES * choice):
                choices[0, height] = choice
                height += 1
            if is_played(rows, N_PAIRS * state + choice):
                choices[1, width] = choice
                width += 1
        if height == 0:  # The state cannot be reached.
            continue
        for i in range(height):
            for j in range(width):
                row = N_PAIRS * state + N_MOVES * choices[0, i] + choices[1, j]
                ahead[i, j] = discount * value_ahead(rows, row, values)
                stay[i, j] = discount * rows.stay[row]
        value = _solve_state(game, height, width, ahead, stay, values[state, NET], precision)
        change = max(change, abs(value - values[state, NET]))
        values[state, NET] = value
        for i in range(height):
            strategy_a[state, choices[0, i]] = game.mixes[0, i]
        for j in range(width):
            strategy_b[state, choices[1, j]] = game.mixes[1, j]
    return change


@inlined
def _solve_state(
    game: Game, height: int, width: int, ahead: Floats, stay: Floats, value: float, precision: float
) -> float:
    """The value `v` for which the game `ahead + stay * v` is worth `v`.

    A turn may leave the state as it was, so its value appears in its own payoffs. This finds it by
    Newton's method from `value`, and bisects when a step would leave the bracket.
    """
    low = -1.0
    high = 1.0
    for _ in range(_NEWTON_STEPS):
        for i in range(height):
            for j in range(width):
                game.payoff[i, j] = ahead[i, j] + stay[i, j] * value
        solve_game(game, height, width)
        gained = staying = 0.0
        for i in range(height):
            for j in range(width):
                chance = game.mixes[0, i] * game.mixes[1, j]
                gained += chance * ahead[i, j]
                staying += chance * stay[i, j]
        better = gained / (1 - staying)
        if abs(better - value) < precision / 10:
            return better
        if better > value:
            low = value
        else:
            high = value
        value = better if low < better < high else (low + high) / 2
    return value
