"""Finding the states that some pair of players can reach, by breadth-first search.

States are stored as `indexing` numbers them: a block for each status and pair of lives, with a cell
for each pair of manas. The compiled search cannot allocate, so it returns to Python whenever its
arrays must grow, and is then called again.
"""

from collections.abc import Callable

import numpy as np

from duel_agents.solver.grid import Grid, cell_at, cells_of
from duel_agents.solver.indexing import ABSENT, Index, build_index, describe_start, place_of
from duel_agents.solver.outcomes import (
    N_PAIRS,
    Workspace,
    choices_of,
    enter_state,
    new_workspace,
    outcomes_on,
    plain_choice,
)
from duel_env.common.arrays import Bools, Ints, Records
from duel_env.jit.compiling import kernel
from duel_env.jit.tally import ONGOING

_OUTCOMES_A_CALL = 4_000_000  # The kernel then returns to Python, so that Ctrl-C can stop it.

# The entries of `counts`, which carries the search from one call of the kernel to the next.
_BLOCKS = 0  # The blocks found.
_HEAD = 1  # The place in the queue of the next state to expand.
_TAIL = 2  # The first free place in the queue.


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
    index = build_index(keys, blocks=1)
    counts = np.array([1, 0, 1])  # One block, and one state in the queue.
    workspace = new_workspace(start, most_faces)
    while counts[_HEAD] < counts[_TAIL]:
        if counts[_BLOCKS] == len(keys):
            keys = _doubled(keys)
            live = _doubled(live)
            queue = _doubled(queue)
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
    """Expand queued states until none is left, a block has no room, or a call's work is done."""
    a = workspace.before[0]
    b = workspace.before[1]
    cells = cells_of(grid)
    work = 0
    while counts[_HEAD] < counts[_TAIL] and work < _OUTCOMES_A_CALL:
        enter_state(workspace, index, grid, int(queue[counts[_HEAD]]))
        for pair in range(N_PAIRS):
            choice_a, choice_b = choices_of(pair)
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
                        return  # The next call expands this state again.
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
