"""One turn of the duel, in the steps of docs/reference/rules.md."""

from duel_env.duel.engine.blows import resolve_moves
from duel_env.duel.engine.fighter import (
    ATTACK,
    BERSERK,
    CHARGE,
    COUNTERS,
    DEEPEST_RAGE,
    DEFEND,
    FIREBALL,
    NO_TAUNT,
    TAUNTER,
    Fighter,
    has,
)
from duel_env.duel.engine.late_powers import LATE_POWERS, change_powers, end_of_turn_powers, learn
from duel_env.duel.engine.wounds import cheat_death, lose_life, settle_damage, update_stun
from duel_env.duel.moves import IDLE
from duel_env.jit.compiling import inlined
from duel_env.jit.dice import Dice
from duel_env.jit.tally import DRAW, LOSS, ONGOING, WIN


@inlined
def play_turn(a: Fighter, b: Fighter, choice_a: int, choice_b: int, dice: Dice) -> int:
    """Play one turn, and return how the fight stands for `a`."""
    begin_turn(a, choice_a)
    begin_turn(b, choice_b)
    resolve_moves(a, b, dice)
    settle_damage(a, b, dice)
    settle_damage(b, a, dice)
    lose_life(a, b)
    lose_life(b, a)
    update_stun(a, b)
    update_stun(b, a)
    if a.life == 0 or b.life == 0:
        cheat_death(a, b, dice)
        cheat_death(b, a, dice)
        if a.life == 0 or b.life == 0:
            return WIN if a.life > 0 else LOSS if b.life > 0 else DRAW
    if has(a, LATE_POWERS) or has(b, LATE_POWERS):
        end_of_turn_powers(a, b, dice)
        end_of_turn_powers(b, a, dice)
        learn(a, b, dice)
        learn(b, a, dice)
        change_powers(a)
        change_powers(b)
    return ONGOING


@inlined
def begin_turn(me: Fighter, choice: int) -> None:
    me.choice = choice
    me.move = real_move(me, choice)
    me.multiplier = berserk_multiplier(me)
    me.dealt = me.recoil = me.lost = me.charged = me.healed = 0
    me.used = me.forgot = me.learned = 0


@inlined
def berserk_multiplier(me: Fighter) -> int:
    if not has(me, BERSERK):
        return 1
    return DEEPEST_RAGE if 4 * me.life < me.hp else 2 if 3 * me.life < me.hp else 1


@inlined
def is_forced(me: Fighter) -> bool:
    return me.stunned or me.taunt_role != NO_TAUNT


@inlined
def real_move(me: Fighter, choice: int) -> int:
    """Step 1: the move that a choice becomes."""
    if me.stunned:
        return IDLE
    if me.taunt_role != NO_TAUNT:
        waits = (me.taunt_role == TAUNTER) & me.rules.taunter_defends
        return DEFEND if waits and has(me, COUNTERS) else ATTACK
    # Arithmetic, not `if`: a choice is random, so a branch on it is often mispredicted.
    cannot_throw = (choice == FIREBALL) & (me.mana == 0)
    cannot_charge = (choice == CHARGE) & (me.mana == me.max_mana)
    return choice + (CHARGE - FIREBALL) * cannot_throw + (FIREBALL - CHARGE) * cannot_charge
