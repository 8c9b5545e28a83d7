"""Solving zero-sum matrix games of up to 4 by 4, by the simplex method.

There are millions of them in a solve, so a call to a library's LP solver for each is out of reach.

The payoffs `A` are first made positive. The linear program is then to maximise `sum(y)` subject to
`A @ y <= 1` and `y >= 0`. Scaled to sum to 1, `y` is the column player's optimal strategy, and the
dual solution is the row player's.
"""

from typing import NamedTuple

import numpy as np

from duel_env.common.arrays import Floats, Ints
from duel_env.jit.compiling import helper, inlined

_SIZE = 4  # The most choices that a player has.
_ZERO = 1e-11  # An entry of the tableau within this of 0 counts as 0.
_LEAST_SPREAD = 1e-12  # Of the payoffs, so that equal ones cause no division by 0.
_MOST_PIVOTS = 64


class Game(NamedTuple):
    """A game, its solution, and the room to find it in. One is reused for many games.

    Attributes:
        payoff: `[row, column]`: what the row player gets. The caller fills it in.
        mixes: `[player, choice]`: the optimal mixed strategies, the row player's first.
        tableau: The simplex tableau. After the payoffs come a row for the objective, and a column
            for the right-hand sides.
        labels: The variable of each row of the tableau, in `labels[0]`, and of each column, in
            `labels[1]`. The row player's choices are 0 to 3, and the column player's 4 to 7.
    """

    payoff: Floats
    mixes: Floats
    tableau: Floats
    labels: Ints


def new_game() -> Game:
    return Game(
        payoff=np.zeros((_SIZE, _SIZE)),
        mixes=np.zeros((2, _SIZE)),
        tableau=np.zeros((_SIZE + 1, _SIZE + 1)),
        labels=np.zeros((2, _SIZE), np.int64),
    )


@helper
def solve_game(game: Game, height: int, width: int) -> None:
    """Put optimal strategies for the top left `height` by `width` payoffs in `game.mixes`."""
    _set_up(game, height, width)
    for _ in range(_MOST_PIVOTS):
        column = _entering_column(game, height, width)
        if column < 0:
            break
        row = _leaving_row(game, height, width, column)
        if row < 0:
            break
        _pivot(game, height, width, row, column)
    _read_mixes(game, height, width)


@inlined
def _entering_column(game: Game, height: int, width: int) -> int:
    """Bland's rule: of the columns that improve the objective, the lowest label. -1 if none."""
    column = -1
    for j in range(width):
        improves = game.tableau[height, j] < -_ZERO
        if improves and (column < 0 or game.labels[1, j] < game.labels[1, column]):
            column = j
    return column


@inlined
def _leaving_row(game: Game, height: int, width: int, column: int) -> int:
    """The minimum ratio test: the row that first limits the entering column. -1 if none."""
    table = game.tableau
    row = -1
    least = np.inf
    for i in range(height):
        if table[i, column] > _ZERO and table[i, width] / table[i, column] < least:
            row = i
            least = table[i, width] / table[i, column]
    return row


@inlined
def _set_up(game: Game, height: int, width: int) -> None:
    """Write the first tableau, in which `y` is 0."""
    low = np.inf
    high = -np.inf
    for i in range(height):
        for j in range(width):
            low = min(low, game.payoff[i, j])
            high = max(high, game.payoff[i, j])
    stretch = 1 / max(high - low, _LEAST_SPREAD)  # Onto 1..2, so that close payoffs stay apart.
    for i in range(height):
        for j in range(width):
            game.tableau[i, j] = 1 + (game.payoff[i, j] - low) * stretch
        game.tableau[i, width] = 1
        game.labels[0, i] = i
    for j in range(width):
        game.tableau[height, j] = -1
        game.labels[1, j] = _SIZE + j
    game.tableau[height, width] = 0


@inlined
def _pivot(game: Game, height: int, width: int, row: int, column: int) -> None:
    """Exchange the variables of a row and a column."""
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
    """Read both players' strategies from the final tableau."""
    for choice in range(_SIZE):
        game.mixes[0, choice] = game.mixes[1, choice] = 0
    for j in range(width):
        if game.labels[1, j] < _SIZE and game.tableau[height, j] > _ZERO:
            game.mixes[0, game.labels[1, j]] = game.tableau[height, j]
    for i in range(height):
        if game.labels[0, i] >= _SIZE and game.tableau[i, width] > _ZERO:
            game.mixes[1, game.labels[0, i] - _SIZE] = game.tableau[i, width]
    for mix in game.mixes:
        total = mix[0] + mix[1] + mix[2] + mix[3]
        for choice in range(_SIZE):
            mix[choice] /= total
