"""Steps 3 to 5 of a turn: damage, stun and death."""

from duel_env.duel.engine.fighter import (
    CRITICAL_HITS,
    DEFEND,
    DIE_HARD,
    FATALITY,
    HEALING,
    MANA_A_HEAL,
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
    if (foe.move == DEFEND) & (me.dealt > 0):
        me.dealt //= foe.armour * foe.multiplier
    may_double = has(me, CRITICAL_HITS) and me.dealt > 0 and not used(me, PESTILENCE)
    if may_double and chance(dice, 1 / 7):
        me.dealt *= 2
        me.used |= CRITICAL_HITS


@inlined
def lose_life(me: Fighter, foe: Fighter) -> None:
    """Steps 3.3 and 3.4: life is lost, or an untouched defender heals."""
    me.lost = min(me.life, foe.dealt + me.recoil)
    me.life -= me.lost
    if has(me, HEALING) and me.move == DEFEND and foe.dealt == 0:
        me.healed = min(healing_of(me), me.hp - me.life)
        me.life += me.healed
        if me.healed > 0:
            me.used |= HEALING


@inlined
def healing_of(me: Fighter) -> int:
    return me.mana // MANA_A_HEAL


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
    return 100 / (100 + me.hp) / (1 << me.rises)
