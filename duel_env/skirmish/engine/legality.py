"""Which actions a unit may take, and against whom. A set of targets has a bit for each slot."""

from duel_env.common.arrays import Bools
from duel_env.jit.compiling import helper, inlined
from duel_env.jit.dice import roll
from duel_env.jit.tally import ONGOING
from duel_env.skirmish.engine.actions import (
    ACTION_COUNT,
    AIM,
    ALL_TARGETS,
    AREA,
    ATTACK,
    BUFF,
    CHARACTERS,
    CHARGE,
    CONTROL,
    DEBUFF,
    FLEE,
    GUARD,
    HEAL,
    HIDE,
    KIND_OF,
    NUMBER_OF,
    SHIELD,
    SLOTS,
    SUMMON,
    SWAP,
    VERB_OF,
)
from duel_env.skirmish.engine.state import (
    BUFFS_ANY,
    BUFFS_SELF,
    CANNOT,
    NOBODY,
    Fight,
    Unit,
    character_of,
    index_of,
    is_pet,
)

_PLACES = 1 << 30  # In a random order, so many that two targets as good as never draw the same.


@inlined
def side_aimed_at(me: Unit, kind: int) -> int:
    return 1 - me.side if kind in (ATTACK, CONTROL, DEBUFF) else me.side


@inlined
def has_kind(me: Unit, kind: int) -> bool:
    if kind == HEAL:
        return me.heal_cooldown != CANNOT
    if kind == CONTROL:
        return me.control_cooldown != CANNOT
    return me.debuffs or kind != DEBUFF


@inlined
def _is_ready(fight: Fight, me: Unit, kind: int) -> bool:
    if kind == HEAL:
        return fight.battle.round >= me.heal_from
    if kind == CONTROL:
        return fight.battle.round >= character_of(fight, me).control_from
    return kind != GUARD or me.guarding == NOBODY


@inlined
def _may_target(me: Unit, kind: int, target: Unit, area: bool) -> bool:
    if kind == HEAL:
        return target.life < target.max_life and not target.in_mech
    if kind == BUFF:
        only = me.slot if me.buffs == BUFFS_SELF else me.slot ^ CHARACTERS
        return me.buffs == BUFFS_ANY or target.slot == only
    if kind == GUARD:
        return target.slot != me.slot
    if target.stealth > 0:
        return area and kind == ATTACK
    return not (kind == CONTROL and target.stunned)


@helper
def targets_of(fight: Fight, me: Unit, kind: int, area: bool) -> int:
    if not (has_kind(me, kind) and _is_ready(fight, me, kind)):
        return 0
    targets, first = 0, side_aimed_at(me, kind) * SLOTS
    for slot in range(SLOTS):
        target = fight.units[first + slot]
        if target.present and _may_target(me, kind, target, area):
            targets |= 1 << slot
    return targets


@helper
def first_target(fight: Fight, me: Unit, kind: int, targets: int) -> int:
    """The slot that comes first in target order, or NOBODY."""
    best, least, first = NOBODY, 1 << 62, side_aimed_at(me, kind) * SLOTS
    for slot in range(SLOTS):
        if targets >> slot & 1:
            target = fight.units[first + slot]
            hidden_enemy = kind == ATTACK and target.stealth > 0
            group = 2 * int(hidden_enemy) + int(is_pet(target))
            place = -target.life if kind == CONTROL else target.life
            if me.random_targets and target.side != me.side:
                place = roll(fight.dice, _PLACES)
            rank = (group << 32) + place
            if rank < least:
                best, least = slot, rank
    return best


@inlined
def targets_for(fight: Fight, me: Unit, action: int) -> int:
    verb = VERB_OF[action]
    return targets_of(fight, me, int(KIND_OF[action]), verb == AREA) if verb in (AIM, AREA) else 0


@inlined
def is_legal(fight: Fight, me: Unit, action: int, targets: int) -> bool:
    """`targets` is what `targets_for` gives for the action."""
    verb, kind, number = VERB_OF[action], int(KIND_OF[action]), int(NUMBER_OF[action])
    if verb == AIM:
        return targets >> number & 1 == 1
    if verb == AREA:
        return _fills_area(fight, me, kind, number, targets)
    if verb == CHARGE:
        return has_kind(me, kind)
    if verb == SHIELD:
        return me.shields >> number & 1 == 1
    if verb == SUMMON:
        return me.spirits >> number & 1 == 1 and not fight.units[index_of(me) + CHARACTERS].present
    if verb == HIDE:
        return me.stealth_length > 0
    if verb == SWAP:
        return not is_pet(me) and not fight.battle.swapped
    return verb != FLEE or not (is_pet(me) or fight.battle.no_escape)


@inlined
def _fills_area(fight: Fight, me: Unit, kind: int, size: int, targets: int) -> bool:
    count, rest = 0, targets
    while rest:
        rest &= rest - 1
        count += 1
    if size == ALL_TARGETS and kind == ATTACK and count == 1:
        return targets_of(fight, me, kind, False) == 0  # A lone hidden enemy.
    return count >= (2 if size == ALL_TARGETS else size)


@helper
def write_mask(fight: Fight, mask: Bools) -> None:
    """Write the legal actions of the unit whose choice it is: only waiting, once it is over."""
    me, targets = fight.units[fight.battle.actor], 0
    mask[0] = True
    for action in range(1, ACTION_COUNT):
        if VERB_OF[action] != VERB_OF[action - 1] or KIND_OF[action] != KIND_OF[action - 1]:
            targets = targets_for(fight, me, action)
        mask[action] = fight.battle.result == ONGOING and is_legal(fight, me, action, targets)
