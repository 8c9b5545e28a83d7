"""Numbering the states of a duel, so that their values can be kept in a flat array.

A state has three parts, each packed in an integer that covers both fighters:

- `lives` holds the two lives.
- The `cell` numbers the pair of manas. Cells run from full mana down, which is the order in which
  values converge fastest.
- The `status` holds all the rest: stuns, taunts, deaths undone, and the powers held and spent.

A block is all the cells of one status and one pair of lives, and a hash table gives its number. A
state's slot is its position in the array: `block * cells in a block + cell`.

Throughout, `a` and `b` are the fighters in seat 0, the hero's, and seat 1, the opponent's.
"""

from typing import NamedTuple

import numpy as np

from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.engine.observations import recall
from duel_env.duel.engine.traits import ONCE_A_FIGHT
from duel_env.duel.powers import Power
from duel_env.jit.compiling import inlined, kernel

ABSENT = -1  # In place of a block or a slot that does not exist.

LIFE_BITS = 20  # For each seat, in `lives`. Seat 0 has the upper bits.
LIFE_MASK = (1 << LIFE_BITS) - 1
MATCHUP_SHIFT = 2 * LIFE_BITS  # Where several matchups share a table, their number is above this.

# Where each field starts in one seat's status, after two bits of stun points. Saved agents hold
# statuses, so this layout is part of their format.
_STUNNED_SHIFT = 2
_TAUNT_SHIFT = 3
_RISES_SHIFT = 5
SPENT_SHIFT = 8  # A flag for each power that fires once a fight.
POWERS_SHIFT = SPENT_SHIFT + len(ONCE_A_FIGHT)

# For each seat, in a status. Seat 0 has the upper bits. Saved agents have 31, of which one is free.
STATUS_BITS = max(31, POWERS_SHIFT + len(Power))
STATUS_MASK = (1 << STATUS_BITS) - 1
if np.iinfo(np.int64).bits < 2 * STATUS_BITS:
    raise RuntimeError(
        "the solver's statuses have room for 24 flags a hero: one for each power, and one more for"
        " each that fires once a fight. To have more, move some into the spare bits of `lives`"
    )


class Index(NamedTuple):
    """A hash table from a block's key to its number, which compiled code can use.

    Attributes:
        keys: `[block, 2]`: each block's status and lives.
        table: The block in each place, or `ABSENT`. It uses open addressing with linear probing,
            and its size is a power of two.
    """

    keys: Ints
    table: Ints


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
    return (
        me.stun_points
        | int(me.stunned) << _STUNNED_SHIFT
        | me.taunt_role << _TAUNT_SHIFT
        | me.rises << _RISES_SHIFT
        | spent << SPENT_SHIFT
        | me.powers << POWERS_SHIFT
    )


@inlined
def _unpack_seat(me: Fighter, status: int) -> None:
    """Undo `_pack_status`, from the lowest `STATUS_BITS` of `status`."""
    me.stun_points = status & 0b11
    me.stunned = (status >> _STUNNED_SHIFT) & 1 == 1
    me.taunt_role = (status >> _TAUNT_SHIFT) & 0b11
    me.rises = (status >> _RISES_SHIFT) & 0b111
    me.spent = 0
    for flag, power in enumerate(ONCE_A_FIGHT):
        me.spent |= ((status >> (SPENT_SHIFT + flag)) & 1) * power
    me.powers = (status & STATUS_MASK) >> POWERS_SHIFT


@inlined
def key_of(a: Fighter, b: Fighter) -> tuple[int, int]:
    """The key of the block that two fighters are in: their status and their lives."""
    status = _pack_status(a) << STATUS_BITS | _pack_status(b)
    lives = a.life << LIFE_BITS | b.life
    return status, lives


@inlined
def _all_cells(a: Fighter, b: Fighter) -> int:
    return (a.max_mana + 1) * (b.max_mana + 1)


@inlined
def cell_of(a: Fighter, b: Fighter) -> int:
    """The cell of two fighters' manas, in a block that has every pair of manas."""
    return (a.max_mana - a.mana) * (b.max_mana + 1) + b.max_mana - b.mana


@inlined
def hash_of(first: int, second: int) -> int:
    """A 32-bit hash of two integers, mixed by multiplications and xor-shifts."""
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
    """The slot of two fighters' state, or `ABSENT` if the index lacks its block."""
    status, lives = key_of(a, b)
    block = int(index.table[place_of(index, status, lives)])
    return ABSENT if block == ABSENT else block * _all_cells(a, b) + cell_of(a, b)


@inlined
def unpack_status(status: int, lives: int, a: Fighter, b: Fighter) -> None:
    """Undo `key_of`."""
    _unpack_seat(a, status >> STATUS_BITS)
    _unpack_seat(b, status)
    a.life = lives >> LIFE_BITS
    b.life = lives & LIFE_MASK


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
    """Write the slot of each full observation in `seen`, or `ABSENT` if it has none.

    `seat` is the observer's. `pair` has the fighters' stats, and its state is overwritten.
    """
    a = pair[0]
    b = pair[1]
    for row in range(len(seen)):
        recall(a, seat, seen[row])
        recall(b, 1 - seat, seen[row])
        in_grid = 0 <= a.mana <= a.max_mana and 0 <= b.mana <= b.max_mana
        slots[row] = slot_of(index, a, b) if in_grid else ABSENT


@kernel
def recall_pairs(start: Records, seen: Floats, seat: int, pairs: Records) -> bool:
    """Write the `[row, seat]` fighters that full observations from `seat` show.

    Returns False if a life or a mana is out of range for the fighters of `start`.
    """
    for row in range(len(seen)):
        for own in range(2):
            pairs[row, own] = start[own]
            me = pairs[row, own]
            recall(me, own ^ seat, seen[row])
            if not (1 <= me.life <= me.hp and 0 <= me.mana <= me.max_mana):
                return False
    return True
