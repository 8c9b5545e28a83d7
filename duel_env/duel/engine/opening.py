"""The start of a fight."""

from duel_env.common.arrays import Floats, Records
from duel_env.duel.engine.fighter import (
    ALWAYS_READY,
    ATTACK,
    CHARGE,
    COUNTERS,
    DEFEND,
    FIREBALL,
    JUSTICE,
    LAW_OF_THE_WEAKEST,
    NO_MOVE,
    Fighter,
    has,
)
from duel_env.jit.compiling import inlined, kernel


@kernel
def start_fights(fighters: Records, chains: Floats) -> None:
    for row in range(len(fighters)):
        start_fight(fighters[row], chains[row])


@inlined
def start_fight(pair: Records, chains: Floats) -> None:
    """Apply the opening powers to two sheets, and work out the chains a strategist would play.

    `chains[seat, 0]` holds the sheet's distribution; `chains[seat, 1]` is filled in.
    """
    swap_stats(pair[0], pair[1])
    a, b = pair[0], pair[1]
    a.life, b.life = first_life(a, b), first_life(b, a)
    a.hp, b.hp = full_life(a, b), full_life(b, a)
    for seat in range(2):
        me, foe, copied = pair[seat], pair[1 - seat], chains[seat, 1]
        me.mana = me.max_mana // me.rules.always_ready_divisor if has(me, ALWAYS_READY) else 0
        me.spent = me.stun_points = me.taunt_role = me.rises = 0
        me.stunned, me.move = False, NO_MOVE
        copied[0] = copied[1] = copied[2] = copied[3] = 0
        for move in range(4):
            copied[strategist_answer(me, foe, move)] += chains[1 - seat, 0, move]


@inlined
def first_life(me: Fighter, foe: Fighter) -> int:
    is_judged = has(foe, JUSTICE) and foe.hp < me.hp
    return me.hp - me.hp // me.rules.justice_divisor if is_judged else me.hp


@inlined
def full_life(me: Fighter, foe: Fighter) -> int:
    """The `hp` that a sheet has in this fight."""
    return first_life(me, foe) if me.rules.justice_lowers_hp else me.hp


@inlined
def swap_stats(a: Fighter, b: Fighter) -> None:
    if has(a, LAW_OF_THE_WEAKEST) != has(b, LAW_OF_THE_WEAKEST):
        a.attack, b.attack = b.attack, a.attack
        a.damage, b.damage = b.damage, a.damage
        a.armour, b.armour = b.armour, a.armour


@inlined
def strategist_answer(me: Fighter, foe: Fighter, move: int) -> int:
    """What a strategist writes in place of a link of the opponent's chain."""
    if move == ATTACK:
        if has(me, COUNTERS):
            return DEFEND
        return ATTACK if me.attack >= foe.attack else FIREBALL
    if move == CHARGE:
        return ATTACK if me.damage >= me.mana_speed else FIREBALL
    return CHARGE if move == DEFEND else DEFEND
