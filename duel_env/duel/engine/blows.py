"""Step 2 of a turn: mana and raw damage."""

from duel_env.duel.engine.fighter import (
    ATTACK,
    BORN_MAGE,
    CHARGE,
    COUNTERS,
    DEFEND,
    FIREBALL,
    JUJITSU,
    NO_TAUNT,
    PESTILENCE,
    PISTOL,
    ROLLED,
    TAUNT,
    TAUNTED,
    TAUNTER,
    WING_TSUN,
    Fighter,
    has,
    part_of,
    used,
)
from duel_env.jit.compiling import inlined
from duel_env.jit.dice import Dice, capped_roll, opposed_rolls


@inlined
def resolve_moves(a: Fighter, b: Fighter, dice: Dice) -> None:
    if (a.move == ATTACK) & (b.move == ATTACK):
        clash(a, b, dice)
    else:
        act(a, b, dice)
        act(b, a, dice)
    if (a.move == FIREBALL) & (b.move == FIREBALL):
        weaker = min(a.dealt, b.dealt)
        a.dealt -= weaker
        b.dealt -= weaker
    a.taunt_role = next_taunt_role(a, b)
    b.taunt_role = next_taunt_role(b, a)


@inlined
def act(me: Fighter, foe: Fighter, dice: Dice) -> None:
    if me.move == CHARGE:
        if not shoots(foe, me):
            charge(me, dice)
    elif me.move == FIREBALL:
        if shoots(me, foe):
            shoot(me)
        else:
            throw_fireball(me)
    elif me.move == ATTACK:
        attack(me, foe)


@inlined
def charge(me: Fighter, dice: Dice) -> None:
    sides, room = me.mana_speed * me.multiplier, me.max_mana - me.mana
    most = room
    if has(me, PESTILENCE) and me.rules.pestilence_from == ROLLED:
        most = sides
    gathered = capped_roll(dice, sides, most)
    me.charged = min(gathered, room)
    me.mana += me.charged
    if has(me, PESTILENCE):
        me.dealt = gathered
        me.recoil = 2 * gathered // 3
        me.used |= PESTILENCE


@inlined
def shoots(me: Fighter, foe: Fighter) -> bool:
    return has(me, PISTOL) and me.move == FIREBALL and foe.move == CHARGE


@inlined
def shoot(me: Fighter) -> None:
    me.mana -= 1
    me.dealt = me.mana_speed * me.multiplier
    me.used |= PISTOL


@inlined
def throw_fireball(me: Fighter) -> None:
    me.dealt, me.mana = me.mana, 0
    if has(me, BORN_MAGE):
        me.mana = part_of(me.dealt, me.rules.born_mage_divisor)
        me.used |= BORN_MAGE


@inlined
def attack(me: Fighter, foe: Fighter) -> None:
    """An attack against anything but another attack."""
    if has(me, TAUNT) and foe.move == DEFEND and me.taunt_role == NO_TAUNT:
        me.used |= TAUNT
    elif has(foe, COUNTERS) and foe.move == DEFEND:
        counter(foe, me)
    else:
        me.dealt = 0 if foe.move == FIREBALL else blow(me)


@inlined
def counter(me: Fighter, attacker: Fighter) -> None:
    if has(me, JUJITSU):
        me.dealt += blow(me)
    if has(me, WING_TSUN):
        me.dealt += blow(attacker)
    me.used |= me.powers & COUNTERS


@inlined
def clash(a: Fighter, b: Fighter, dice: Dice) -> None:
    a.die, b.die = attack_die(a, a.multiplier), attack_die(b, b.multiplier)
    a.rolled, b.rolled = opposed_rolls(dice, a.die, b.die)
    # Arithmetic, not `if`, which would be mispredicted half the time.
    a.dealt = blow(a) * (a.rolled > b.rolled)
    b.dealt = blow(b) * (b.rolled > a.rolled)


@inlined
def blow(me: Fighter) -> int:
    return me.damage * me.multiplier


@inlined
def attack_die(me: Fighter, multiplier: int) -> int:
    sides = me.attack * multiplier
    return max(1, sides // 2) if me.taunt_role == TAUNTED else sides


@inlined
def next_taunt_role(me: Fighter, foe: Fighter) -> int:
    return TAUNTER if used(me, TAUNT) else TAUNTED if used(foe, TAUNT) else NO_TAUNT
