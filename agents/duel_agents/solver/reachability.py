"""Finding the states that some pair of players can reach."""

from collections.abc import Callable

import numpy as np

from duel_agents.solver.grid import Grid, cell_at, cells_of
from duel_agents.solver.indexing import ABSENT, Index, build_index, describe_start, place_of
from duel_agents.solver.outcomes import (
    Workspace,
    enter_state,
    new_workspace,
    outcomes_on,
    plain_choice,
)
from duel_env.common.arrays import Bools, Ints, Records
from duel_env.jit.compiling import kernel
from duel_env.jit.tally import ONGOING

_OUTCOMES_A_CALL = 4_000_000
_BLOCKS, _HEAD, _TAIL = range(3)


def reachable_states(
    start: Records, grid: Grid, most_faces: int, on_progress: Callable[[int, int], None]
) -> tuple[Ints, Bools]:
    """The keys of the blocks reached, and `[block, cell]` flags for their states.

    `on_progress` gets the states just expanded and the blocks now held. It may raise to stop.
    """
    keys = np.array([describe_start(start)])
    live = np.zeros(grid.cells, np.bool_)
    queue = np.zeros(grid.cells, np.int32)
    queue[0] = cell_at(grid, start)
    live[queue[0]] = True
    index = build_index(keys, 1)
    counts = np.array([1, 0, 1])
    workspace = new_workspace(start, most_faces)
    while counts[_HEAD] < counts[_TAIL]:
        if counts[_BLOCKS] == len(keys):
            keys, live, queue = (_doubled(array) for array in (keys, live, queue))
            index = build_index(keys, counts[_BLOCKS])
        head = counts[_HEAD]
        _search(workspace, index, grid, live, queue, counts)
        on_progress(counts[_HEAD] - head, counts[_BLOCKS])
    return keys[: counts[_BLOCKS]], live.reshape(-1, grid.cells)[: counts[_BLOCKS]]


def _doubled(array: Records) -> Records:
    larger = np.zeros((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _search(
    workspace: Workspace, index: Index, grid: Grid, live: Bools, queue: Ints, counts: Ints
) -> None:
    """Breadth first. Returns, to be called again, when a block has no room or time is up."""
    a = workspace.before[0]
    b = workspace.before[1]
    cells = cells_of(grid)
    work = 0
    while counts[_HEAD] < counts[_TAIL] and work < _OUTCOMES_A_CALL:
        enter_state(workspace, index, grid, int(queue[counts[_HEAD]]))
        for pair in range(16):
            choice_a = pair >> 2
            choice_b = pair & 3
            if plain_choice(a, choice_a) != choice_a or plain_choice(b, choice_b) != choice_b:
                continue
            status = lives = place = -1
            first, end = outcomes_on(grid, workspace, choice_a, choice_b)
            for outcome in workspace.outcomes[first:end]:
                work += 1
                if outcome.result != ONGOING:
                    continue
                if outcome.status != status or outcome.lives != lives:
                    status = outcome.status
                    lives = outcome.lives
                    place = place_of(index, status, lives)
                if index.table[place] == ABSENT:
                    block = counts[_BLOCKS]
                    if block == len(index.keys):
                        return
                    index.keys[block, 0] = outcome.status
                    index.keys[block, 1] = outcome.lives
                    index.table[place] = block
                    counts[_BLOCKS] += 1
                slot = index.table[place] * cells + outcome.cell
                if not live[slot]:
                    live[slot] = True
                    queue[counts[_TAIL]] = slot
                    counts[_TAIL] += 1
        counts[_HEAD] += 1
