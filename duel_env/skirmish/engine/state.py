"""The records of a skirmish."""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from duel_env.common.arrays import Ints, Records
from duel_env.jit.compiling import inlined
from duel_env.jit.records import Flag, Float64, Int8, Int32, record_dtype
from duel_env.skirmish.engine.actions import CHARACTERS, SLOTS

NOBODY = -1
NO_AMBUSH = -1
CANNOT = -1  # As a cooldown: the class does not have the action.
BUFFS_SELF, BUFFS_PARTNER, BUFFS_ANY = range(3)  # A pet and its master are partners.

_EightBytes: TypeAlias = Annotated[Ints, (np.int8, (SLOTS,))]


class Unit:
    present: Flag
    side: Int8
    slot: Int8

    # From the class and the sheet.
    damage_type: Int8
    buffs: Int8
    debuffs: Flag
    free_swap: Flag
    random_targets: Flag
    max_life: Int32
    damage: Int32
    attack_die: Int32
    defence_die: Int32
    bonus: Int32
    control_cooldown: Int32
    heal_cooldown: Int32

    # Used up in the fight.
    shields: Int8  # The types that it may raise, a bit each.
    spirits: Int8  # Those that it may summon, a bit each.
    stealth_length: Int8

    stunned: Flag
    stealth: Int8
    shield: Int8
    heavy: Flag
    in_mech: Flag
    wrecked: Flag
    fleeing: Flag
    fled: Flag
    guarding: Int8  # A slot, or NOBODY.
    spirit: Int8
    charge_kind: Int8
    charge: Int32
    boost: Int32
    life: Int32
    initiative: Int32
    control_from: Int32  # The round in which the cooldown ends.
    heal_from: Int32
    acts_from: Int32  # A pet's first round.


class Battle:
    # From the team file.
    max_rounds: Int32  # What the observation measures the round against.
    last_round: Int32  # Where the fight is cut off: later, for one that is played out.
    escape_value: Float64
    no_escape: Flag
    ambush: Int8

    round: Int32
    result: Int8
    closed: Flag  # An environment has given the result.
    order: _EightBytes  # Characters by initiative, as indices of units.
    order_size: Int8
    position: Int8
    actor: Int8
    swapped: Flag  # This turn.
    hid: Flag
    events: Int32

    # Room for the action under way: its targets' indices, and what became of each.
    targets: _EightBytes
    fates: _EightBytes


class Event:
    what: Int8
    unit: Int8
    other: Int8
    first: Int32
    second: Int32


UNIT, BATTLE, EVENT = record_dtype(Unit), record_dtype(Battle), record_dtype(Event)

# What the log records. `first` and `second` are totals, amounts or numbers of an action.
(
    NEW_ROUND,
    ACTS,
    LOSES_TURN,
    FLEES,
    INTERCEPTS,
    FOLLOWS_UP,
    STAYS_HIDDEN,
    IS_FOUND,
    SHIELD_BREAKS,
    HITS,
    MISSES,
    FUMBLES,
    IS_WRECKED,
    FALLS,
    STUNS,
    FAILS_CONTROL,
    HEALS,
    BOOSTS,
) = range(18)


class Fight(NamedTuple):
    """All that the rules work on."""

    units: Records  # By index: `side * SLOTS + slot`.
    battle: Battle
    spirits: Ints  # [master's index, spirit]: attack die, defence die, life.
    dice: Any
    log: Records  # Empty when no one is watching.


@inlined
def index_of(unit: Unit) -> int:
    return unit.side * SLOTS + unit.slot


@inlined
def is_pet(unit: Unit) -> bool:
    return unit.slot >= CHARACTERS


@inlined
def character_of(fight: Fight, unit: Unit) -> Unit:
    """A pet's master, or the character itself."""
    character: Unit = fight.units[unit.side * SLOTS + unit.slot % CHARACTERS]
    return character


@inlined
def note(fight: Fight, what: int, unit: Unit, other: Unit, first: int, second: int) -> None:
    if fight.battle.events < len(fight.log):
        event = fight.log[fight.battle.events]
        event.what, event.unit, event.other = what, index_of(unit), index_of(other)
        event.first, event.second = first, second
        fight.battle.events += 1
