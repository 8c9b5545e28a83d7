"""Numbering states.

A block is every pair of manas at one pair of lives and one status, which packs all the rest of
the state. A cell is one pair of manas. A state's slot is its block's number times the cells of a
block, plus its cell. Cells run from full mana down, the order in which values settle fastest.
"""

from typing import NamedTuple

import numpy as np

from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.engine.observations import recall
from duel_env.duel.engine.traits import ONCE_A_FIGHT
from duel_env.jit.compiling import inlined, kernel

ABSENT = -1
LIFE_BITS = 20
MATCHUP_SHIFT = 2 * LIFE_BITS  # Where several matchups share a table, their number is above this.
STATUS_BITS = 31
SPENT_SHIFT = 8  # In one seat's status: the spent flags, then the powers. Saved agents hold this.
POWERS_SHIFT = SPENT_SHIFT + len(ONCE_A_FIGHT)


class Index(NamedTuple):
    keys: Ints  # [block]: the status and the lives.
    table: Ints  # Open addressing from key to block. Its size is a power of two.


def build_index(keys: Ints, blocks: int) -> Index:
    """An index of the first `blocks` keys, with room for the rest."""
    index = Index(keys, np.full(4 << len(keys).bit_length(), ABSENT, np.int32))
    _enter_blocks(index, blocks)
    return index


@inlined
def _pack_status(me: Fighter) -> int:
    spent = 0
    for flag, power in enumerate(ONCE_A_FIGHT):
        spent |= int(me.spent & power != 0) << flag
    stun = me.stun_points | int(me.stunned) << 2
    return (
        stun | me.taunt_role << 3 | me.rises << 5 | spent << SPENT_SHIFT | me.powers << POWERS_SHIFT
    )


@inlined
def _unpack_seat(me: Fighter, status: int) -> None:
    me.stun_points = status & 3
    me.stunned = status >> 2 & 1 == 1
    me.taunt_role = status >> 3 & 3
    me.rises = status >> 5 & 7
    me.spent = 0
    for flag, power in enumerate(ONCE_A_FIGHT):
        me.spent |= (status >> SPENT_SHIFT + flag & 1) * power
    me.powers = (status & (1 << STATUS_BITS) - 1) >> POWERS_SHIFT


@inlined
def key_of(a: Fighter, b: Fighter) -> tuple[int, int]:
    return _pack_status(a) << STATUS_BITS | _pack_status(b), a.life << LIFE_BITS | b.life


@inlined
def _all_cells(a: Fighter, b: Fighter) -> int:
    return (a.max_mana + 1) * (b.max_mana + 1)


@inlined
def cell_of(a: Fighter, b: Fighter) -> int:
    """The cell on the grid that has every mana."""
    return (a.max_mana - a.mana) * (b.max_mana + 1) + b.max_mana - b.mana


@inlined
def hash_of(first: int, second: int) -> int:
    mixed = np.uint64(first * 1_000_003 + second) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return int(np.int64(mixed >> np.uint64(32)))


@inlined
def place_of(index: Index, status: int, lives: int) -> int:
    """Where in the table a key is, or would go."""
    last = len(index.table) - 1
    place = hash_of(status, lives) & last
    while index.table[place] != ABSENT:
        key = index.keys[index.table[place]]
        if key[0] == status and key[1] == lives:
            break
        place = (place + 1) & last
    return place


@inlined
def slot_of(index: Index, a: Fighter, b: Fighter) -> int:
    status, lives = key_of(a, b)
    block = int(index.table[place_of(index, status, lives)])
    return ABSENT if block == ABSENT else block * _all_cells(a, b) + cell_of(a, b)


@inlined
def unpack_status(status: int, lives: int, a: Fighter, b: Fighter) -> None:
    """Undo `key_of`."""
    _unpack_seat(a, status >> STATUS_BITS)
    _unpack_seat(b, status)
    a.life = lives >> LIFE_BITS
    b.life = lives & (1 << LIFE_BITS) - 1


@inlined
def load_state(status: int, lives: int, cell: int, a: Fighter, b: Fighter) -> None:
    """Undo `key_of` and `cell_of`."""
    unpack_status(status, lives, a, b)
    a.mana = a.max_mana - cell // (b.max_mana + 1)
    b.mana = b.max_mana - cell % (b.max_mana + 1)


@kernel
def _enter_blocks(index: Index, blocks: int) -> None:
    for block in range(blocks):
        index.table[place_of(index, index.keys[block, 0], index.keys[block, 1])] = block


@kernel
def describe_start(pair: Records) -> tuple[int, int]:
    """The status and the lives of a pair of fighters."""
    return key_of(pair[0], pair[1])


@kernel
def find_slots(index: Index, pair: Records, seen: Floats, seat: int, slots: Ints) -> None:
    """The slots of full observations made from `seat`, or ABSENT."""
    a = pair[0]
    b = pair[1]
    for row in range(len(seen)):
        recall(a, seat, seen[row])
        recall(b, 1 - seat, seen[row])
        in_grid = 0 <= a.mana <= a.max_mana and 0 <= b.mana <= b.max_mana
        slots[row] = slot_of(index, a, b) if in_grid else ABSENT


@kernel
def recall_pairs(start: Records, seen: Floats, seat: int, pairs: Records) -> bool:
    """Write the fighters that full observations from `seat` show. False if they cannot be those."""
    for row in range(len(seen)):
        for own in range(2):
            pairs[row, own] = start[own]
            me = pairs[row, own]
            recall(me, own ^ seat, seen[row])
            if not (1 <= me.life <= me.hp and 0 <= me.mana <= me.max_mana):
                return False
    return True
