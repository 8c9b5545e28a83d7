"""Chain against chain, fight after fight, without returning to Python."""

from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.choices import chain_in_force, draw_move
from duel_env.duel.engine.turn import play_turn
from duel_env.jit.compiling import kernel
from duel_env.jit.dice import seed_fight
from duel_env.jit.tally import CUT_OFF, ONGOING, TURNS


@kernel
def simulate_fights(
    start: Records,
    chains: Floats,
    seed: int,
    first: int,
    last: int,
    max_turns: int,
    turn_budget: int,
    fighters: Records,
    all_dice: Records,
    tally: Ints,
) -> int:
    """Add fights `first` up to `last` of one pairing to `tally`.

    Stops early once `turn_budget` is spent, to let Ctrl-C in, and returns the next fight's
    number. `fighters` and `all_dice` are room to work in.
    """
    a, b, dice = fighters[0], fighters[1], all_dice[0]
    for number in range(first, last):
        if turn_budget <= 0:
            return number
        fighters[0], fighters[1] = start[0], start[1]
        seed_fight(dice, seed, number)
        result, turns = ONGOING, 0
        while result == ONGOING and turns < max_turns:
            choice_a = draw_move(chains[0, chain_in_force(a)], dice)
            choice_b = draw_move(chains[1, chain_in_force(b)], dice)
            result = play_turn(a, b, choice_a, choice_b, dice)
            turns += 1
        tally[CUT_OFF if result == ONGOING else result] += 1
        tally[TURNS] += turns
        turn_budget -= turns
    return last
