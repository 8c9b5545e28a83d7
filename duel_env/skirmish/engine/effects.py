"""What each action does."""

from duel_env.jit.compiling import inlined
from duel_env.skirmish.engine.actions import (
    AIM,
    AREA,
    ATTACK,
    BUFF,
    CHARACTERS,
    CHARGE,
    CONTROL,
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
from duel_env.skirmish.engine.attacks import attack
from duel_env.skirmish.engine.legality import first_target, side_aimed_at, targets_of
from duel_env.skirmish.engine.rolls import contest, grade, roll_total
from duel_env.skirmish.engine.state import (
    ACTS,
    BOOSTS,
    FAILS_CONTROL,
    HEALS,
    NOBODY,
    STUNS,
    Fight,
    Unit,
    character_of,
    index_of,
    note,
)


@inlined
def perform(fight: Fight, me: Unit, action: int) -> bool:
    """Do a legal action, and say whether it was free."""
    verb, kind, number = VERB_OF[action], int(KIND_OF[action]), int(NUMBER_OF[action])
    target = fight.units[side_aimed_at(me, kind) * SLOTS + number if verb == AIM else index_of(me)]
    note(fight, ACTS, me, target, action, 0)
    if verb == AIM and kind == GUARD:
        me.guarding = number
        return True
    if verb == AIM and kind == CONTROL:
        control(fight, me, target)
    elif verb in (AIM, AREA):
        fight.battle.targets[0] = index_of(target)
        count = declare_area(fight, me, kind, number) if verb == AREA else 1
        if kind == ATTACK:
            attack(fight, me, count, verb == AREA)
        else:
            support(fight, me, kind, count)
    elif verb == CHARGE:
        me.charge = (me.charge if me.charge_kind == kind else 0) + 10
        me.charge_kind = kind
    elif verb == SHIELD:
        me.shield, me.shields = number, 0
    elif verb == SUMMON:
        summon(fight, me, number)
    elif verb == HIDE:
        me.stealth, me.stealth_length, fight.battle.hid = me.stealth_length, 0, True
    elif verb == SWAP:
        me.heavy, fight.battle.swapped = not me.heavy, True
        return me.free_swap
    elif verb == FLEE:
        me.fleeing = True
    return False


@inlined
def declare_area(fight: Fight, me: Unit, kind: int, size: int) -> int:
    """Put an area's targets in `battle.targets`, in order, and count them."""
    left, count = targets_of(fight, me, kind, True), 0
    while left and count < size:
        slot = first_target(fight, me, kind, left)
        fight.battle.targets[count] = side_aimed_at(me, kind) * SLOTS + slot
        left &= ~(1 << slot)
        count += 1
    return count


@inlined
def control(fight: Fight, me: Unit, target: Unit) -> None:
    me.stealth = 0
    character_of(fight, me).control_from = fight.battle.round + me.control_cooldown
    total, modifier = roll_total(fight, me, CONTROL, 1)
    target.stunned, defence = contest(fight, me, CONTROL, total, modifier, target)
    note(fight, STUNS if target.stunned else FAILS_CONTROL, me, target, total, defence)


@inlined
def support(fight: Fight, me: Unit, kind: int, count: int) -> None:
    """A heal, a buff or a debuff of the first `count` of `battle.targets`."""
    total, _ = roll_total(fight, me, kind, count)
    if kind == HEAL:
        me.heal_from = fight.battle.round + me.heal_cooldown
    for i in range(count):
        target = fight.units[fight.battle.targets[i]]
        if kind == HEAL:
            healed = min(grade(total), target.max_life - target.life)
            target.life += healed
            note(fight, HEALS, me, target, total, healed)
        else:
            boost = (5 if kind == BUFF else -5) * grade(total)
            target.boost += boost
            note(fight, BOOSTS, me, target, total, boost)


@inlined
def summon(fight: Fight, me: Unit, spirit: int) -> None:
    me.spirits &= ~(1 << spirit)
    pet, stats = fight.units[index_of(me) + CHARACTERS], fight.spirits[index_of(me), spirit]
    pet.present, pet.spirit, pet.acts_from = True, spirit, fight.battle.round + 1
    pet.attack_die, pet.defence_die = stats[0], stats[1]
    pet.life = pet.max_life = stats[2]
    pet.stunned, pet.guarding = False, NOBODY
    pet.charge = pet.boost = 0
