"""Steps 6 to 8 of a turn: end-of-turn powers, learning and forgetting."""

from duel_env.duel.engine.fighter import (
    BERSERK,
    EQUILIBRIUM,
    HYPNOTIST,
    PADAWAN,
    STRATEGIST,
    UNFORGETTABLE,
    Fighter,
    can_spend,
    has,
    part_of,
)
from duel_env.jit.compiling import inlined
from duel_env.jit.dice import Dice, pick

# Without one of these on either side, steps 6 to 8 change nothing.
LATE_POWERS = BERSERK | EQUILIBRIUM | HYPNOTIST | STRATEGIST | PADAWAN


@inlined
def end_of_turn_powers(me: Fighter, foe: Fighter, dice: Dice) -> None:
    """Step 6.

    The seats can take it one after the other: a strategist heals only against an opponent far
    too healthy for any test of its own to pass.
    """
    if me.stunned:
        return
    if has(me, EQUILIBRIUM):
        gain = min(part_of(me.lost, me.rules.equilibrium_divisor), me.max_mana - me.mana)
        me.mana += gain
        if gain > 0:
            me.used |= EQUILIBRIUM
    if can_spend(me, HYPNOTIST) and 2 * me.life < me.hp:
        spend(me, HYPNOTIST)
        foe.forgot = pick_power(foe.powers & ~UNFORGETTABLE, dice)
    if can_spend(me, STRATEGIST) and 10 * me.life < 3 * me.hp and 10 * foe.life >= 8 * foe.hp:
        spend(me, STRATEGIST)
        regained = 2 * (me.hp - me.life) // 3
        me.life += regained
        me.healed += regained
    if has(me, BERSERK) and 3 * me.life < me.hp:
        me.used |= BERSERK


@inlined
def learn(me: Fighter, foe: Fighter, dice: Dice) -> None:
    """Step 7. The powers that cannot be learned are never marked as used."""
    if can_spend(me, PADAWAN):
        me.learned = pick_power(foe.used & ~me.powers, dice)
        if me.learned:
            me.spent |= PADAWAN


@inlined
def change_powers(me: Fighter) -> None:
    """Step 8."""
    me.powers = me.powers & ~me.forgot | me.learned


@inlined
def spend(me: Fighter, power: int) -> None:
    me.spent |= power
    me.used |= power


@inlined
def pick_power(powers: int, dice: Dice) -> int:
    """One of `powers`, each equally likely, or none of none. A single one needs no roll."""
    count = 0
    rest = powers
    while rest:
        rest &= rest - 1  # Drops the lowest bit.
        count += 1
    skipped = pick(dice, count) if count > 1 else 0
    while skipped:
        powers &= powers - 1
        skipped -= 1
    return powers & -powers
