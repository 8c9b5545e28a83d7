"""Steps 3 to 5 of a turn: damage, stun and death."""

from duel_env.duel.engine.fighter import (
    ATTACK,
    CRITICAL_HITS,
    DEFEND,
    DIE_HARD,
    FATALITY,
    FIREBALL,
    HEALING,
    MOST_RISES,
    PESTILENCE,
    STUN_LIMIT,
    STUNNER,
    Fighter,
    has,
    used,
)
from duel_env.jit.compiling import inlined
from duel_env.jit.dice import Dice, chance


@inlined
def settle_damage(me: Fighter, foe: Fighter, dice: Dice) -> None:
    """Steps 3.1 and 3.2: armour, then a critical hit."""
    raw = me.dealt
    if (foe.move == DEFEND) & (raw > 0) and not slips_through(me):
        me.dealt = through_armour(me, raw, foe.armour * foe.multiplier)
    if has(me, CRITICAL_HITS) and is_critical(me, raw, dice):
        me.dealt *= me.rules.critical_multiplier
        me.used |= CRITICAL_HITS
        if me.rules.critical_before_armour & (foe.move == DEFEND):
            armour = foe.armour * foe.multiplier
            me.dealt = through_armour(me, raw * me.rules.critical_multiplier, armour)


@inlined
def slips_through(me: Fighter) -> bool:
    return used(me, PESTILENCE) and not me.rules.armour_stops_pestilence


@inlined
def through_armour(me: Fighter, damage: int, armour: int) -> int:
    halves = me.rules.armour_rounding  # Of the armour. Two are one short of it, to round up.
    return (damage + (halves * armour >> 1) - (halves >> 1)) // armour


@inlined
def is_critical(me: Fighter, raw: int, dice: Dice) -> bool:
    counted = raw if me.rules.critical_before_armour else me.dealt
    return counted > 0 and not used(me, PESTILENCE) and chance(dice, 1 / me.rules.critical_one_in)


@inlined
def lose_life(me: Fighter, foe: Fighter) -> None:
    """Steps 3.3 and 3.4: life is lost, or an untouched defender heals."""
    me.lost = min(me.life, foe.dealt + me.recoil)
    me.life -= me.lost
    if has(me, HEALING) and me.move == DEFEND and leaves_in_peace(foe):
        me.healed = min(healing_of(me), me.hp - me.life)
        me.life += me.healed
        if me.healed > 0:
            me.used |= HEALING


@inlined
def leaves_in_peace(foe: Fighter) -> bool:
    has_struck = (foe.move == ATTACK) | (foe.move == FIREBALL)
    return (foe.dealt == 0) & (foe.rules.healing_when_blocked | (not has_struck))


@inlined
def healing_of(me: Fighter) -> int:
    return me.mana // me.rules.healing_divisor


@inlined
def update_stun(me: Fighter, foe: Fighter) -> None:
    """Step 4."""
    if has(foe, STUNNER) and foe.dealt > 0:
        me.stun_points += 1 if me.move == DEFEND or used(foe, PESTILENCE) else 2
        foe.used |= STUNNER
    else:
        me.stun_points -= (me.lost == 0) & (me.stun_points > 0)
    me.stunned = me.stun_points >= STUN_LIMIT
    if me.stunned:
        me.stun_points = 0


@inlined
def cheat_death(me: Fighter, foe: Fighter, dice: Dice) -> None:
    """Step 5."""
    if me.life == 0 and may_rise(me, foe) and chance(dice, rising_chance(me)):
        me.life = 1
        me.rises += 1
        me.used |= DIE_HARD


@inlined
def may_rise(me: Fighter, foe: Fighter) -> bool:
    return has(me, DIE_HARD) and me.rises < MOST_RISES and not has(foe, FATALITY)


@inlined
def rising_chance(me: Fighter) -> float:
    return me.rules.die_hard_base / (me.rules.die_hard_base + me.hp) / (1 << me.rises)
