"""The states of a duel between two heroes, sorted so that backward induction can solve them.

`indexing` numbers the states: a block holds those that differ only in their manas, and a slot is
one state's number. This module orders the blocks, and groups them in three ways:

- A layer is a set of blocks that a fight never comes back to once it has left.
- A level is a set of layers that cannot lead to one another. They lead only to earlier levels,
  which are nearer the end of the fight.
- A slab is a run of whole layers of one level, which one thread solves at a time.
"""

import math
from collections import OrderedDict
from itertools import pairwise
from threading import Lock

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.grid import (
    LIFE,
    MANA,
    OPPONENT_LIFE,
    Grid,
    cell_at,
    complete_grid,
    grid_with,
    load_slot,
)
from duel_agents.solver.indexing import (
    LIFE_BITS,
    LIFE_MASK,
    POWERS_SHIFT,
    SPENT_SHIFT,
    STATUS_BITS,
    STATUS_MASK,
    Index,
    build_index,
    describe_start,
)
from duel_agents.solver.reachability import reachable_states
from duel_agents.solver.size import SLAB_SLOTS, grid_states, healers, inner_edges, too_large
from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import KINDS, OBSERVATION_NAMES, observe
from duel_env.duel.engine.traits import HEALS_AGAIN, ONCE_A_FIGHT, TRAITS
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import kernel

# The limits of the cache of recent spaces.
_SLOTS_KEPT = 30_000_000
_SPACES_KEPT = 32

_BYTES_A_SLOT = 20  # To hold the search for reachable states to the memory limit.
_MOST_SLOTS = 2**31  # Slots are stored as 32-bit integers.
FACES = 4  # On a coarse grid, so many evenly spread faces stand for a larger die.
_COARSE_EDGES = 24  # From a state, as a first guess.


class StateSpace:
    """The states of two heroes at the points of a grid, whoever plays them.

    Args:
        pairing: The heroes and the rules.
        budget: Its `memory_mb` limits the listing of the states.
        only_reachable: Whether to look for the states that can be reached even where most can.
        grid: By default, the grid that has every point. The start of a fight must be a point.

    Attributes:
        start: The `[seat]` fighters at the start of a fight.
        start_slot: The slot of that state.
        index: The numbers of the blocks.
        live: `[slot]`: False for a state that is known to be out of reach, and is not solved.
        slots: The number of slots.
        states: The number of live slots.
        levels: The slabs of each level, as ranges of slots, in the order in which to solve them.
            The slabs of one level can be solved at the same time.
        most_faces: How many faces stand for a larger die, or 0 if all are rolled.
        edges_a_state: A first guess at a state's transitions within its slab.
    """

    def __init__(
        self,
        pairing: Pairing,
        budget: Budget,
        only_reachable: bool = False,
        grid: Grid | None = None,
    ) -> None:
        self.start = InitialStates([pairing]).starts[0]
        self.grid = complete_grid(self.start) if grid is None else grid
        self.most_faces = 0 if self.is_exact else FACES
        self.edges_a_state = inner_edges(pairing) if self.is_exact else _COARSE_EDGES
        status, lives = describe_start(self.start)
        cells = self.grid.cells
        if only_reachable or _powers_add_state(pairing):
            keys, live = self._search(pairing, budget)
        else:  # Nearly every life and mana can be reached, so looking would only double the work.
            life_a = self.grid.axes[LIFE]
            life_b = self.grid.axes[OPPONENT_LIFE]
            all_lives = (life_a[:, None] << LIFE_BITS | life_b).ravel()
            keys = np.stack([np.full_like(all_lives, status), all_lives], axis=1)
            live = np.ones((len(keys), cells), np.bool_)

        level, layer = _levels_and_layers(keys, self.grid, healers(pairing))
        order = np.lexsort((keys[:, 0], keys[:, 1], layer, level))  # The last key sorts first.
        self.index = build_index(keys[order], len(keys))
        self.live: Bools = live[order].ravel()
        self.slots = len(self.live)
        self.states = int(np.count_nonzero(self.live))
        first_block = np.flatnonzero((self.index.keys == (status, lives)).all(axis=1))[0]
        self.start_slot = int(first_block) * cells + cell_at(self.grid, self.start)
        self.levels = _cut_in_slabs(level[order], layer[order], cells)

    @property
    def is_exact(self) -> bool:
        """Whether these are the states of the game itself."""
        return self.grid.is_complete

    def observe(self, slots: Ints, seat: int, kind: str, setups: InitialStates) -> Observations:
        """`[state, feature]`: what a seat observes in each of these slots."""
        out = np.empty((len(slots), len(OBSERVATION_NAMES[kind])), np.float32)
        sheets = setups.sheets[0]
        chains = setups.chains[0]
        pair = self.start.copy()
        _observe_slots(self.index, self.grid, pair, slots, seat, KINDS[kind], sheets, chains, out)
        return out

    def fighters(self, slots: Ints) -> Records:
        """`[state, seat]`: the fighters in each of these slots."""
        out = np.empty((len(slots), 2), FIGHTER)
        _read_states(self.index, self.grid, self.start, slots, out)
        return out

    def _search(self, pairing: Pairing, budget: Budget) -> tuple[Ints, Bools]:
        """The keys of the blocks that can be reached, and `[block, cell]` flags for the states."""
        cells = self.grid.cells
        searched = self.grid
        # A power's state may be reached only by a blow of some middle size.
        if not self.is_exact and not _powers_add_state(pairing):
            searched = _with_fewest_manas(self.grid, self.start)
        expected = grid_states(pairing, searched.counts.tolist())
        with progress(tr("Listing states"), expected) as advance:

            def on_progress(expanded: int, blocks: int) -> None:
                advance(expanded)
                slots = blocks * cells
                if slots * _BYTES_A_SLOT > budget.memory_mb * 1e6 or slots >= _MOST_SLOTS:
                    raise too_large(
                        pairing, tr("more than {slots:,} states", slots=slots), budget.memory_mb
                    )

            keys, live = reachable_states(self.start, searched, self.most_faces, on_progress)
        return keys, live if self.is_exact else np.ones((len(keys), cells), np.bool_)


def _powers_add_state(pairing: Pairing) -> bool:
    """Whether a state of these heroes is more than their lives and manas."""
    powers = pairing.hero.powers | pairing.opponent.powers
    return any(TRAITS[power].adds_state for power in powers)


def _with_fewest_manas(grid: Grid, start: Records) -> Grid:
    """The same lives, with the manas that give the lightest and the heaviest blows.

    A search of those finds the lives that a coarse grid can reach, for a tenth of the work.
    """
    manas = [np.unique([0, 1, seat["mana"], seat["max_mana"]]) for seat in start]
    return grid_with(grid.axes[:MANA] + manas)


_recent: OrderedDict[object, StateSpace] = OrderedDict()
_recent_lock = Lock()


def state_space(pairing: Pairing, budget: Budget) -> StateSpace:
    """A pairing's states. The last few are kept, because a search solves the same ones again."""
    key = InitialStates([pairing]).starts.tobytes()
    with _recent_lock:
        space = _recent.pop(key, None) or StateSpace(pairing, budget)
        _recent[key] = space
        while len(_recent) > _SPACES_KEPT or sum(s.slots for s in _recent.values()) > _SLOTS_KEPT:
            _recent.popitem(last=False)
    return space


def _levels_and_layers(keys: Ints, grid: Grid, heals: list[bool]) -> tuple[Ints, Ints]:
    """Each block's level, and a number that tells apart the layers of a level.

    Until the next once-a-fight power is spent, powers stay as they are and life only falls,
    but for that of a healer, which is therefore left out. So levels are ordered by the number of
    unspent powers, and then by the sum of the lives.
    """
    statuses, lives = keys.T
    status_a = (statuses >> STATUS_BITS) & STATUS_MASK
    status_b = statuses & STATUS_MASK
    life_a = _falling_life(lives >> LIFE_BITS, status_a, grid.axes[LIFE], heals[0])
    life_b = _falling_life(lives & LIFE_MASK, status_b, grid.axes[OPPONENT_LIFE], heals[1])

    spent_mask = (1 << len(ONCE_A_FIGHT)) - 1
    unspent_a = np.bitwise_count((~status_a >> SPENT_SHIFT) & spent_mask)
    unspent_b = np.bitwise_count((~status_b >> SPENT_SHIFT) & spent_mask)
    above_any_lives = 4 << LIFE_BITS
    level = np.asarray(unspent_a + unspent_b, np.int64) * above_any_lives + life_a + life_b

    powers_and_spent = (status_a >> SPENT_SHIFT) << STATUS_BITS | status_b >> SPENT_SHIFT
    _, group = np.unique(powers_and_spent, return_inverse=True)
    layer = group << LIFE_BITS | life_a
    return level, layer


def _falling_life(life: Ints, status: Ints, axis: Ints, can_heal: bool) -> Ints:
    """One seat's life in each block, or 0 where it may rise again.

    It is counted in points of the grid's axis, so that many layers share a level.
    """
    is_healer = can_heal & ((status >> POWERS_SHIFT) & HEALS_AGAIN != 0)
    return np.where(is_healer, 0, 1 + np.searchsorted(axis, life))


def _cut_in_slabs(level: Ints, layer: Ints, cells: int) -> list[list[range]]:
    """Cut each level between layers, the same way on every machine so that results repeat."""
    blocks = len(level)
    starts_level = np.diff(level, prepend=-1) != 0
    starts_layer = starts_level | (np.diff(layer, prepend=-1) != 0)
    level_bounds = np.append(np.flatnonzero(starts_level), blocks)
    layer_bounds = np.append(np.flatnonzero(starts_layer), blocks)
    levels = []
    for first, end in pairwise(level_bounds):
        # Aim at an even number of equal slabs, of at most SLAB_SLOTS each.
        slots = (end - first) * cells
        pieces = 2 * math.ceil(slots / (2 * SLAB_SLOTS))
        wanted = np.linspace(first, end, pieces + 1).astype(np.int64)
        cuts = np.unique(layer_bounds[np.searchsorted(layer_bounds, wanted)]) * cells
        levels.append([range(start, stop) for start, stop in pairwise(cuts.tolist())])
    return levels


@kernel
def _observe_slots(
    index: Index,
    grid: Grid,
    pair: Records,
    slots: Ints,
    seat: int,
    kind: int,
    sheets: Observations,
    chains: Floats,
    out: Observations,
) -> None:
    for row, slot in enumerate(slots):
        load_slot(index, grid, slot, pair[0], pair[1])
        observe(pair[seat], pair[1 - seat], kind, sheets[seat], chains[1 - seat], out[row])


@kernel
def _read_states(index: Index, grid: Grid, start: Records, slots: Ints, out: Records) -> None:
    for row, slot in enumerate(slots):
        out[row, 0] = start[0]
        out[row, 1] = start[1]
        load_slot(index, grid, slot, out[row, 0], out[row, 1])
