"""Chains and playbooks, fight after fight, without returning to Python."""

from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.clauses import choose
from duel_env.duel.engine.turn import play_turn
from duel_env.jit.compiling import kernel
from duel_env.jit.dice import seed_fight
from duel_env.jit.tally import CUT_OFF, ONGOING, TURNS


@kernel
def simulate_fights(
    start: Records,
    chains: Floats,
    clauses: Records,
    playbooks: Ints,
    seed: int,
    first: int,
    last: int,
    max_turns: int,
    turn_budget: int,
    fighters: Records,
    all_dice: Records,
    under_way: Ints,
    lives_left: Ints,
    tally: Ints,
) -> int:
    """Add fights `first` up to `last` of one pairing to `tally`.

    Stops once `turn_budget` is spent, even within a fight, to let Ctrl-C in. It returns the fight
    to go on with, whose state stays in `fighters`, `all_dice` and the turn count `under_way`.
    A fight that is cut off writes its row of `lives_left`, if that has one.
    """
    a, b, dice, turns = fighters[0], fighters[1], all_dice[0], under_way[0]
    first_a, first_b = playbooks[0], playbooks[1]
    for number in range(first, last):
        if turns == 0:
            fighters[0], fighters[1] = start[0], start[1]
            seed_fight(dice, seed, number)
        result, out_of_budget = ONGOING, turns + turn_budget
        pause = min(max_turns, out_of_budget)
        while result == ONGOING and turns < pause:
            choice_a = choose(a, b, chains[0], clauses, first_a, dice)
            choice_b = choose(b, a, chains[1], clauses, first_b, dice)
            result = play_turn(a, b, choice_a, choice_b, dice)
            turns += 1
        if result == ONGOING and turns < max_turns:
            under_way[0] = turns
            return number
        if result == ONGOING and number < len(lives_left):
            lives_left[number, 0], lives_left[number, 1] = a.life, b.life
        tally[CUT_OFF if result == ONGOING else result] += 1
        tally[TURNS] += turns
        turn_budget, turns = out_of_budget - turns, 0
    return last
