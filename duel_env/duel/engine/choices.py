"""Drawing a move from a chain or from a policy's probabilities."""

from duel_env.common.arrays import Floats
from duel_env.duel.engine.fighter import STRATEGIST, Fighter
from duel_env.jit.compiling import inlined
from duel_env.jit.dice import RandomDice, uniform


@inlined
def draw_move(probabilities: Floats, dice: RandomDice) -> int:
    return move_drawn(probabilities, uniform(dice))


@inlined
def move_drawn(probabilities: Floats, draw: float) -> int:
    attack, defend, charge, fireball = (
        probabilities[0],
        probabilities[1],
        probabilities[2],
        probabilities[3],
    )
    # Scaled by the very sum it is compared with, so that rounding never picks a 0% move.
    draw *= attack + defend + charge + fireball
    return (
        int(draw >= attack) + int(draw >= attack + defend) + int(draw >= attack + defend + charge)
    )


@inlined
def chain_in_force(me: Fighter) -> int:
    """0 for the sheet's chain, 1 for the one a strategist has copied."""
    return int(me.spent & STRATEGIST != 0)
