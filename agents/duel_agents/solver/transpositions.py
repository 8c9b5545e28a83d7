"""A transposition table: the states that a search has met, of any matchups, and their values.

A search reaches the same state by many paths, and this hash table lets it value the state once. A
key is three integers, whose meaning is up to the caller.
"""

from typing import NamedTuple

import numpy as np

from duel_agents.solver.indexing import ABSENT, hash_of
from duel_env.common.arrays import Floats, Ints
from duel_env.jit.compiling import inlined, kernel


class Transpositions(NamedTuple):
    """A hash table that compiled code can add to.

    Attributes:
        keys: `[entry, 3]`. Entries are in the order in which they came.
        values: `[entry]`. The caller fills them in.
        table: The entry in each place, or `ABSENT`. It uses open addressing with linear probing,
            and its size is a power of two.
        used: One number, in an array so that compiled code can change it: the entries in use.
    """

    keys: Ints
    values: Floats
    table: Ints
    used: Ints


def new_transpositions(room: int = 0) -> Transpositions:
    """An empty table that can take `room` entries."""
    return Transpositions(
        keys=np.empty((room, 3), np.int64),
        values=np.empty(room),
        table=np.full(2 << room.bit_length(), ABSENT, np.int32),  # At most half full.
        used=np.zeros(1, np.int64),
    )


def with_room(met: Transpositions, more: int) -> Transpositions:
    """`met`, or a larger copy if it cannot take `more` entries."""
    count = int(met.used[0])
    if count + more <= len(met.keys):
        return met
    larger = new_transpositions(2 * count + more)
    _enter_all(larger, met.keys[:count])
    larger.values[:count] = met.values[:count]
    return larger


@inlined
def entry_of(met: Transpositions, first: int, second: int, third: int) -> int:
    """A key's entry, which is added if it is new. There must be room."""
    last = len(met.table) - 1
    place = hash_of(first + hash_of(second, third), second) & last
    while met.table[place] != ABSENT:
        key = met.keys[met.table[place]]
        if key[0] == first and key[1] == second and key[2] == third:
            return int(met.table[place])
        place = (place + 1) & last
    entry = int(met.used[0])
    met.keys[entry, 0] = first
    met.keys[entry, 1] = second
    met.keys[entry, 2] = third
    met.table[place] = entry
    met.used[0] += 1
    return entry


@kernel
def _enter_all(met: Transpositions, keys: Ints) -> None:
    for key in keys:
        entry_of(met, key[0], key[1], key[2])
