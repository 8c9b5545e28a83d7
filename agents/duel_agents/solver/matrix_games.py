"""Zero-sum matrix games of up to 4 by 4, by the simplex method.

There are millions of them in a solve, so a call to a library's LP solver for each is out of reach.
"""

from typing import NamedTuple

import numpy as np

from duel_env.common.arrays import Floats, Ints
from duel_env.jit.compiling import helper, inlined

_ZERO = 1e-11
_MOST_PIVOTS = 64


class Game(NamedTuple):
    payoff: Floats  # To the row player.
    mixes: Floats  # [player, choice]: the answer.
    tableau: Floats
    labels: Ints  # [0, row] and [1, column] of the tableau: rows are 0..3, columns 4..7.


def new_game() -> Game:
    return Game(np.zeros((4, 4)), np.zeros((2, 4)), np.zeros((5, 5)), np.zeros((2, 4), np.int64))


@helper
def solve_game(game: Game, height: int, width: int) -> None:
    """Put optimal strategies for the top left `height` by `width` payoffs in `game.mixes`."""
    _set_up(game, height, width)
    table = game.tableau
    for _ in range(_MOST_PIVOTS):
        column = row = -1
        for j in range(width):  # Bland's rule, which cannot cycle.
            if table[height, j] < -_ZERO and (
                column < 0 or game.labels[1, j] < game.labels[1, column]
            ):
                column = j
        if column < 0:
            break
        least = np.inf
        for i in range(height):
            if table[i, column] > _ZERO and table[i, width] / table[i, column] < least:
                row = i
                least = table[i, width] / table[i, column]
        if row < 0:
            break
        _pivot(game, height, width, row, column)
    _read_mixes(game, height, width)


@inlined
def _set_up(game: Game, height: int, width: int) -> None:
    low = np.inf
    high = -np.inf
    for i in range(height):
        for j in range(width):
            low = min(low, game.payoff[i, j])
            high = max(high, game.payoff[i, j])
    stretch = 1 / max(high - low, 1e-12)  # Onto 1..2, so that close payoffs stay apart.
    for i in range(height):
        for j in range(width):
            game.tableau[i, j] = 1 + (game.payoff[i, j] - low) * stretch
        game.tableau[i, width] = 1
        game.labels[0, i] = i
    for j in range(width):
        game.tableau[height, j] = -1
        game.labels[1, j] = 4 + j
    game.tableau[height, width] = 0


@inlined
def _pivot(game: Game, height: int, width: int, row: int, column: int) -> None:
    table = game.tableau
    inverse = 1 / table[row, column]
    table[row, column] = 1
    for j in range(width + 1):
        table[row, j] *= inverse
    for i in range(height + 1):
        if i != row:
            factor = table[i, column]
            table[i, column] = 0
            for j in range(width + 1):
                table[i, j] -= factor * table[row, j]
    game.labels[0, row], game.labels[1, column] = game.labels[1, column], game.labels[0, row]


@inlined
def _read_mixes(game: Game, height: int, width: int) -> None:
    for choice in range(4):
        game.mixes[0, choice] = game.mixes[1, choice] = 0
    for j in range(width):
        if game.labels[1, j] < 4 and game.tableau[height, j] > _ZERO:
            game.mixes[0, game.labels[1, j]] = game.tableau[height, j]
    for i in range(height):
        if game.labels[0, i] >= 4 and game.tableau[i, width] > _ZERO:
            game.mixes[1, game.labels[0, i] - 4] = game.tableau[i, width]
    for mix in game.mixes:
        total = mix[0] + mix[1] + mix[2] + mix[3]
        for choice in range(4):
            mix[choice] /= total
