"""Equilibrium strategies of a slightly discounted duel, by Shapley's iteration.

Nothing here is proved: the caller certifies the strategies with exact best responses.
"""

import time

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.matrix_games import Game, new_game, solve_game
from duel_agents.solver.space import StateSpace
from duel_agents.solver.transitions import NET, Expander, Rows, Slab, is_played, value_ahead
from duel_env.common.arrays import Floats, Ints
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import inlined, kernel

_MOST_SWEEPS = 400
_NEWTON_STEPS = 40
_PRECISION = 1e-3  # Of what the discount takes in a turn.


def discounted_strategies(
    space: StateSpace,
    pairing: Pairing,
    discount: float,
    values: Floats,
    deadline: float,
    budget: Budget,
) -> Floats:
    """`[seat, slot, move]` probabilities. `values` holds a first guess, and gets the game's values.

    Past `deadline`, a `time.monotonic()`, each slab that is left gets only two sweeps.
    """
    strategies = np.zeros((2, space.slots, 4), np.float32)
    precision = (1 - discount) * _PRECISION

    def iterate(slab: Slab) -> None:
        workspace = _new_workspace()
        first, second = strategies[:, slab.slots.start : slab.slots.stop]
        for sweep in range(_MOST_SWEEPS):
            slab.spend(0)
            change = _sweep(slab.rows, discount, precision, slab.values, first, second, *workspace)
            if change < precision or (sweep and time.monotonic() > deadline):
                return

    Expander(space, pairing, 2, values).solve_backwards("Finding the equilibrium", iterate, budget)
    return strategies


def equilibria_of_exits(rows: Rows, discount: float) -> tuple[Floats, Floats]:
    """`[seat, state, move]` probabilities and each state's net value, from rows with no edges."""
    count = len(rows.stay) // rows.width
    first, second = strategies = np.zeros((2, count, 4), np.float32)
    values = np.zeros((count, 1))
    _sweep(rows, discount, (1 - discount) * _PRECISION, values, first, second, *_new_workspace())
    return strategies, values[:, NET]


def _new_workspace() -> tuple[Game, Ints, Floats]:
    return new_game(), np.zeros((2, 4), np.int64), np.zeros((2, 4, 4))


@kernel
def _sweep(
    rows: Rows,
    discount: float,
    precision: float,
    values: Floats,
    strategy_a: Floats,
    strategy_b: Floats,
    game: Game,
    choices: Ints,
    parts: Floats,
) -> float:
    """Solve each state's game once. Returns the largest change of a value."""
    change = 0.0
    ahead = parts[0]
    stay = parts[1]
    for state in range(len(values)):
        height = width = 0
        for choice in range(4):  # Attack is always open, so it pairs with every open choice.
            if is_played(rows, 16 * state + 4 * choice):
                choices[0, height] = choice
                height += 1
            if is_played(rows, 16 * state + choice):
                choices[1, width] = choice
                width += 1
        if height == 0:
            continue
        for i in range(height):
            for j in range(width):
                row = 16 * state + 4 * choices[0, i] + choices[1, j]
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
    """The v for which the game `ahead + stay * v` is worth v: Newton steps within a bracket."""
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
        low, high = (value, high) if better > value else (low, value)
        value = better if low < better < high else (low + high) / 2
    return value
