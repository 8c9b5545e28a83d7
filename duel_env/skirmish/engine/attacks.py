"""An attack, in the steps of docs/reference/skirmish-rules.md, and leaving the fight."""

from duel_env.jit.compiling import helper, inlined
from duel_env.jit.dice import roll
from duel_env.jit.tally import LOSS, WIN
from duel_env.skirmish.engine.actions import ATTACK, CHARACTERS, EITHER, SLOTS
from duel_env.skirmish.engine.legality import first_target, targets_of
from duel_env.skirmish.engine.rolls import contest, is_critical, is_fumble, roll_total
from duel_env.skirmish.engine.state import (
    FALLS,
    FOLLOWS_UP,
    FUMBLES,
    HITS,
    INTERCEPTS,
    IS_FOUND,
    IS_WRECKED,
    MISSES,
    NOBODY,
    SHIELD_BREAKS,
    STAYS_HIDDEN,
    Fight,
    Unit,
    index_of,
    is_pet,
    note,
)

# What became of a target.
_NOT_REACHED, _REACHED, _FUMBLED, _MAY_COUNTER = range(4)


@inlined
def attack(fight: Fight, me: Unit, count: int, area: bool) -> None:
    """Attack the first `count` of `battle.targets`."""
    battle, units = fight.battle, fight.units
    if not area:
        battle.targets[0] = intercept(fight, units[battle.targets[0]])
    me.stealth = 0
    total, modifier = roll_total(fight, me, ATTACK, count)
    for i in range(count):
        battle.fates[i] = strike(fight, me, total, modifier, units[battle.targets[i]])

    if is_fumble(total):
        fumble(fight, me)
    for i in range(count):
        if battle.fates[i] == _FUMBLED:
            fumble(fight, units[battle.targets[i]])

    for i in range(count):
        if battle.fates[i] == _MAY_COUNTER:
            follow_up(fight, units[battle.targets[i]], me)
    if is_critical(total, me.attack_die):
        second = second_target(fight, me, count)
        if second != NOBODY:
            follow_up(fight, me, units[second])


@inlined
def intercept(fight: Fight, target: Unit) -> int:
    for guard in fight.units[target.side * SLOTS : (target.side + 1) * SLOTS]:
        able = guard.present and not guard.stunned and guard.stealth == 0
        if able and guard.guarding == target.slot:
            guard.stunned = True
            note(fight, INTERCEPTS, guard, target, 0, 0)
            return index_of(guard)
    return index_of(target)


@helper
def strike(fight: Fight, me: Unit, total: int, modifier: int, target: Unit) -> int:
    """Step 3, for one target."""
    if not target.present:
        return _NOT_REACHED
    if target.stealth > 0:
        found = roll(fight.dice, 100) < total
        note(fight, IS_FOUND if found else STAYS_HIDDEN, me, target, total, 0)
        if not found:
            return _NOT_REACHED
        target.stealth = 0
    if me.damage_type != EITHER and target.shield == me.damage_type:
        target.shield = 0
        note(fight, SHIELD_BREAKS, me, target, 0, 0)
        return _REACHED
    won, defence = contest(fight, me, ATTACK, total, modifier, target)
    note(fight, HITS if won else MISSES, me, target, total, defence)
    if won:
        wound(fight, target, me.damage)
    if is_critical(defence, target.defence_die):
        return _MAY_COUNTER
    return _FUMBLED if is_fumble(defence) else _REACHED


@inlined
def fumble(fight: Fight, unit: Unit) -> None:
    if unit.present:
        unit.stunned = True
        note(fight, FUMBLES, unit, unit, 0, 0)


@inlined
def second_target(fight: Fight, me: Unit, count: int) -> int:
    for i in range(count):
        if fight.battle.fates[i] != _NOT_REACHED and fight.units[fight.battle.targets[i]].present:
            return int(fight.battle.targets[i])
    slot = first_target(fight, me, ATTACK, targets_of(fight, me, ATTACK, False))
    return NOBODY if slot == NOBODY else (1 - me.side) * SLOTS + slot


@inlined
def follow_up(fight: Fight, me: Unit, target: Unit) -> None:
    if me.present and target.present:
        note(fight, FOLLOWS_UP, me, target, 0, 0)
        me.stealth = 0
        total, modifier = roll_total(fight, me, ATTACK, 1)
        strike(fight, me, total, modifier, target)


@inlined
def wound(fight: Fight, unit: Unit, damage: int) -> None:
    unit.life = max(0, unit.life - damage)
    if unit.life == 0 and unit.in_mech:
        unit.in_mech, unit.wrecked = False, True
        unit.life = unit.max_life = 1
        note(fight, IS_WRECKED, unit, unit, 0, 0)
    elif unit.life == 0:
        note(fight, FALLS, unit, unit, 0, 0)
        leave(fight, unit)


@helper
def leave(fight: Fight, unit: Unit) -> None:
    """Take a unit out, with its pet. A side with no character left loses at once."""
    unit.present = False
    if not is_pet(unit):
        fight.units[index_of(unit) + CHARACTERS].present = False
    standing = False
    for ally in fight.units[unit.side * SLOTS : (unit.side + 1) * SLOTS]:
        standing |= ally.present
        if ally.guarding == unit.slot:  # The next pet in this slot is another unit.
            ally.guarding = NOBODY
    if not standing:
        fight.battle.result = LOSS if unit.side == 0 else WIN
