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
    Fighter,
    has,
)
from duel_env.jit.compiling import inlined, kernel


@kernel
def start_fights(fighters: Records, chains: Floats) -> None:
    """Apply the opening powers to each pair, and work out the chains a strategist would play.

    `chains[pair, seat, 0]` holds the sheet's distribution; `chains[pair, seat, 1]` is filled in.
    """
    for pair in range(len(fighters)):
        swap_stats(fighters[pair, 0], fighters[pair, 1])
        for seat in range(2):
            me, foe = fighters[pair, seat], fighters[pair, 1 - seat]
            me.life = me.hp - me.hp // 3 if has(foe, JUSTICE) and foe.hp < me.hp else me.hp
            me.mana = me.max_mana // 3 if has(me, ALWAYS_READY) else 0
            for move in range(4):
                answer = strategist_answer(me, foe, move)
                chains[pair, seat, 1, answer] += chains[pair, 1 - seat, 0, move]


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
