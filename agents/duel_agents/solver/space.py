"""A pairing's states, in the order in which they can be solved."""

from collections import OrderedDict
from itertools import pairwise
from threading import Lock

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.indexing import (
    LIFE_BITS,
    POWERS_SHIFT,
    SPENT_SHIFT,
    STATUS_BITS,
    build_index,
    describe_start,
    observe_slots,
    read_states,
)
from duel_agents.solver.outcomes import write_plain_choices
from duel_agents.solver.reachability import reachable_states
from duel_agents.solver.size import SLAB_SLOTS, estimate_size, healers, inner_edges, too_large
from duel_env.common.arrays import Bools, Ints, Observations, Records
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import KINDS, OBSERVATION_NAMES
from duel_env.duel.engine.traits import HEALS_AGAIN, ONCE_A_FIGHT, TRAITS
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing

_SLOTS_KEPT = 30_000_000
_SPACES_KEPT = 32
_BYTES_A_SLOT = 20


class StateSpace:
    """The states of two heroes, whoever plays them.

    `levels` lists ranges of slots. A fight only ever moves within a range or to an earlier level,
    so the ranges of one level can be solved at the same time.
    """

    def __init__(self, pairing: Pairing, budget: Budget, only_reachable: bool = False) -> None:
        self.start = InitialStates([pairing]).starts[0]
        self.grid = (pairing.hero.max_mana + 1) * (pairing.opponent.max_mana + 1)
        self.edges_a_state = inner_edges(pairing)
        status, lives, cell = describe_start(self.start)
        powers = pairing.hero.powers | pairing.opponent.powers
        if only_reachable or any(TRAITS[power].adds_state for power in powers):
            keys, live = self._search(pairing, budget)
        else:  # Nearly every life and mana can be reached, so looking would only double the work.
            life_a, life_b = (np.arange(1, hp + 1, dtype=np.int64) for hp in self.start["hp"])
            all_lives = (life_a[:, None] << LIFE_BITS | life_b).ravel()
            keys = np.stack([np.full_like(all_lives, status), all_lives], axis=1)
            live = np.ones((len(keys), self.grid), np.bool_)

        level, layer = _levels_and_layers(keys, healers(pairing))
        order = np.lexsort((keys[:, 0], keys[:, 1], layer, level))
        self.index = build_index(keys[order], len(keys))
        self.live: Bools = live[order].ravel()
        self.slots = len(self.live)
        self.states = int(np.count_nonzero(self.live))
        first_block = np.flatnonzero((self.index.keys == (status, lives)).all(axis=1))[0]
        self.start_slot = int(first_block) * self.grid + cell
        self.levels = _cut_in_slabs(level[order], layer[order], self.grid)

    def observe(self, slots: Ints, seat: int, kind: str, setups: InitialStates) -> Observations:
        out = np.empty((len(slots), len(OBSERVATION_NAMES[kind])), np.float32)
        known = setups.sheets[0], setups.chains[0]
        observe_slots(self.index, self.start.copy(), slots, seat, KINDS[kind], *known, out)
        return out

    def fighters(self, slots: Ints) -> Records:
        out = np.empty((len(slots), 2), FIGHTER)
        read_states(self.index, self.start, slots, out)
        return out

    def plain_choices(self, slots: Ints) -> Ints:
        """`[slot, move]`: the choice whose row stands for each move of the first seat."""
        out = np.empty((len(slots), 4), np.int64)
        write_plain_choices(self.index, self.start.copy(), slots, out)
        return out

    def _search(self, pairing: Pairing, budget: Budget) -> tuple[Ints, Bools]:
        with progress(tr("Listing states"), estimate_size(pairing).states) as advance:

            def on_progress(expanded: int, slots: int) -> None:
                advance(expanded)
                if slots * _BYTES_A_SLOT > budget.memory_mb * 1e6 or slots >= 2**31:
                    raise too_large(
                        pairing, tr("more than {slots:,} states", slots=slots), budget.memory_mb
                    )

            return reachable_states(self.start, self.grid, on_progress)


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


def _levels_and_layers(keys: Ints, heals: list[bool]) -> tuple[Ints, Ints]:
    """Each block's level, and a number that tells apart the layers of a level.

    Until the next once-a-fight power is spent, powers stay as they are and life only falls,
    but for that of a healer, which is therefore left out.
    """
    statuses = keys[:, 0] >> STATUS_BITS, keys[:, 0] & (1 << STATUS_BITS) - 1
    lives = keys[:, 1] >> LIFE_BITS, keys[:, 1] & (1 << LIFE_BITS) - 1
    life_a, life_b = (
        np.where(can_heal & (status >> POWERS_SHIFT & HEALS_AGAIN != 0), 0, life)
        for can_heal, status, life in zip(heals, statuses, lives, strict=True)
    )
    flags = (1 << len(ONCE_A_FIGHT)) - 1
    unspent = sum(np.bitwise_count(~status >> SPENT_SHIFT & flags) for status in statuses)
    lasting = (statuses[0] >> SPENT_SHIFT) << STATUS_BITS | statuses[1] >> SPENT_SHIFT
    group = np.unique(lasting, return_inverse=True)[1]
    level = np.asarray(unspent, np.int64) * (4 << LIFE_BITS) + life_a + life_b
    return level, group << LIFE_BITS | life_a


def _cut_in_slabs(level: Ints, layer: Ints, grid: int) -> list[list[range]]:
    """Cut each level between layers, the same way on every machine so that results repeat."""
    new_level = np.diff(level, prepend=-1) != 0
    layer_starts = np.append(
        np.flatnonzero(new_level | (np.diff(layer, prepend=-1) != 0)), len(level)
    )
    levels = []
    for first, last in pairwise([*np.flatnonzero(new_level), len(level)]):
        pieces = 2 * -(-(last - first) * grid // (2 * SLAB_SLOTS))
        wanted = np.linspace(first, last, pieces + 1).astype(np.int64)
        cuts = np.unique(layer_starts[np.searchsorted(layer_starts, wanted)]) * grid
        levels.append([range(*ends) for ends in pairwise(cuts.tolist())])
    return levels
