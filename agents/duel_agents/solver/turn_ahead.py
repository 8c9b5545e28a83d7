"""One-step lookahead from states that lie between a grid's points.

One turn is played by the true rules, and each outcome is valued by interpolating among the slots,
or numbered states of the grid, at its corners. The result has the form of the solver's own
transitions, `Rows`, so that the same code can pick a move from it. Every outcome but the state
itself has a known value, which makes it what `transitions` calls an exit.
"""

import numpy as np

from duel_agents.solver.grid import CORNERS, Grid, cells_of, share_outcomes
from duel_agents.solver.indexing import ABSENT, Index, cell_of, key_of, place_of
from duel_agents.solver.outcomes import (
    N_MOVES,
    N_PAIRS,
    OUTCOME,
    Workspace,
    choices_of,
    list_outcomes,
    new_workspace,
)
from duel_agents.solver.transitions import NET, Rows, new_rows, row_of_pair, weigh_choices
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.tally import LOSS, ONGOING, WIN

FACES = 6  # Of a larger die. A move is chosen from one turn, which can afford more than a solve.

_NO_CHAINS = np.empty((0, 2, N_MOVES))


def rows_ahead(
    index: Index, grid: Grid, values: Floats, fighters: Records, opponent: Floats | None
) -> Rows:
    """The rows of any states, in which every other state is an exit.

    Args:
        index: The blocks of the grid.
        grid: Its points.
        values: `[slot]` net values, for the first seat.
        fighters: `[state, seat]`.
        opponent: `[state, move]` probabilities of the second seat, or None if its choice is open.

    Returns:
        Four rows for each state, or sixteen if both choices are open.
    """
    width = N_PAIRS if opponent is None else N_MOVES
    rows = new_rows(len(fighters), width=width, columns=1, edges=0)
    if len(fighters):
        workspace = new_workspace(fighters[0], most_faces=0 if grid.is_complete else FACES)
        probabilities = np.empty((0, N_MOVES)) if opponent is None else opponent
        _fill_rows(workspace, index, grid, values, fighters, probabilities, _NO_CHAINS, rows)
    return rows


def corners_of(index: Index, grid: Grid, fighters: Records) -> tuple[Ints, Floats]:
    """The `[state, corner]` slots around each state, and their weights.

    The weights of a state add up to less than 1 if the grid lacks one of its corners.
    """
    slots = np.zeros((len(fighters), CORNERS), np.int64)
    weights = np.zeros((len(fighters), CORNERS))
    outcomes = np.empty(1 + CORNERS, OUTCOME)
    _find_corners(index, grid, fighters, outcomes, slots, weights)
    return slots, weights


@kernel
def _find_corners(
    index: Index, grid: Grid, fighters: Records, outcomes: Records, slots: Ints, weights: Floats
) -> None:
    """Treat each state as the one outcome of a turn, and share that among the grid's points."""
    state = outcomes[0]
    state.probability = 1
    state.result = ONGOING
    for row in range(len(fighters)):
        state.status, state.lives = key_of(fighters[row, 0], fighters[row, 1])
        state.cell = cell_of(fighters[row, 0], fighters[row, 1])
        end = share_outcomes(grid, outcomes, 1)
        for corner, share in enumerate(outcomes[1:end]):
            block = index.table[place_of(index, share.status, share.lives)]
            if block != ABSENT:
                slots[row, corner] = block * cells_of(grid) + share.cell
                weights[row, corner] = share.probability


@kernel
def _fill_rows(
    workspace: Workspace,
    index: Index,
    grid: Grid,
    values: Floats,
    fighters: Records,
    opponent: Floats,
    no_chains: Floats,
    rows: Rows,
) -> None:
    for state in range(len(fighters)):
        workspace.before[0] = fighters[state, 0]
        workspace.before[1] = fighters[state, 1]
        weigh_choices(workspace, 0, True, no_chains, opponent, state)
        weigh_choices(workspace, 1, rows.width == N_PAIRS, no_chains, opponent, state)
        for pair in range(N_PAIRS):
            choice_a, choice_b = choices_of(pair)
            weight = workspace.weights[0, choice_a] * workspace.weights[1, choice_b]
            if weight > 0:
                row = state * rows.width + row_of_pair(pair, rows.width)
                count = list_outcomes(workspace, choice_a, choice_b)
                rows.stay[row] += weight * _take_out_staying(workspace, count)
                end = share_outcomes(grid, workspace.outcomes, count)
                shares = workspace.outcomes[count:end]
                _add_shares(shares, weight, index, grid, values, rows, row)


@inlined
def _take_out_staying(workspace: Workspace, count: int) -> float:
    """Give the outcomes that change nothing no chance, and return the chance that they had.

    The grid's value for the state itself would be a guess, which could make waiting look best.
    """
    status, lives = key_of(workspace.before[0], workspace.before[1])
    cell = cell_of(workspace.before[0], workspace.before[1])
    staying = 0.0
    for outcome in workspace.outcomes[:count]:
        if outcome.cell == cell and outcome.lives == lives and outcome.status == status:
            staying += outcome.probability
            outcome.probability = 0
    return staying


@inlined
def _add_shares(
    shares: Records, weight: float, index: Index, grid: Grid, values: Floats, rows: Rows, row: int
) -> None:
    """Add outcomes that are at points of the grid to a row, valued by the grid's `values`."""
    status = lives = block = -1
    leaving = staying = net = 0.0
    for share in shares:
        if share.result != ONGOING:
            leaving += share.probability
            net += share.probability * (int(share.result == WIN) - int(share.result == LOSS))
            continue
        if share.status != status or share.lives != lives:
            status = share.status
            lives = share.lives
            block = index.table[place_of(index, status, lives)]
        if block == ABSENT:  # As in the solve, that turn is played again.
            staying += share.probability
        else:
            leaving += share.probability
            net += share.probability * values[block * cells_of(grid) + share.cell]
    rows.stay[row] += weight * staying
    rows.outflow[row] += weight * leaving
    rows.exit_chance[row] += weight * leaving
    rows.exit_value[row, NET] += weight * net
