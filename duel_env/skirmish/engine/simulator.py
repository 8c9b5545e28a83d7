"""Units that play their chains."""

from duel_env.common.arrays import Ints, Records
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import seed_fight, uniform
from duel_env.jit.records import Float64, Int32, record_dtype
from duel_env.jit.tally import CUT_OFF, ONGOING, TALLY_SIZE, TURNS
from duel_env.skirmish.engine.actions import AIM, CHARACTERS, KIND_OF, SLOTS, VERB_OF
from duel_env.skirmish.engine.legality import first_target, is_legal, targets_for
from duel_env.skirmish.engine.rounds import start_fight, take_action
from duel_env.skirmish.engine.state import Battle, Fight

# Sets of sides, a bit each.
NO_SIDE, SECOND_SIDE, BOTH_SIDES = 0b00, 0b10, 0b11

# After a tally's usual counts: the fights' rounds, their squares, and each character's deaths.
ROUNDS, ROUNDS_SQUARED, DEATHS = range(TALLY_SIZE, TALLY_SIZE + 3)
LONG_TALLY_SIZE = DEATHS + 2 * CHARACTERS


class Link:
    action: Int32
    chance: Float64


LINK = record_dtype(Link)


@inlined
def chain_action(fight: Fight, links: Records) -> int:
    """What the actor's chain plays. One draw stands for all the tests, however many loops."""
    me, draw, action = fight.units[fight.battle.actor], uniform(fight.dice), 0
    for _ in range(2):
        fired = 0.0
        for link in links:
            if link.chance == 0:
                continue
            targets = targets_for(fight, me, link.action)
            aimed = link.action
            if VERB_OF[link.action] == AIM and targets:
                aimed += first_target(fight, me, int(KIND_OF[link.action]), targets)
            if is_legal(fight, me, aimed, targets):
                action = int(aimed)
                fired += (1 - fired) * link.chance
                if draw < fired:
                    return action
        # No link fired: what is left of the draw picks among them as the next loops would.
        draw = (draw - fired) / (1 - fired) * fired
    return action


@helper
def play_chains(fight: Fight, chains: Records, sides: int) -> int:
    """Play on for as long as the choice is with one of `sides`. Returns the actions played."""
    played = 0
    while fight.battle.result == ONGOING and sides >> (fight.battle.actor // SLOTS) & 1:
        take_action(fight, chain_action(fight, chains[fight.battle.actor]))
        played += 1
    return played


@inlined
def _count_toll(units: Records, battle: Battle, tally: Ints) -> None:
    tally[ROUNDS] += battle.round
    tally[ROUNDS_SQUARED] += battle.round * battle.round
    for place in range(2 * CHARACTERS):
        tally[DEATHS + place] += units[place // CHARACTERS * SLOTS + place % CHARACTERS].life == 0


@kernel
def count_tolls(units: Records, battles: Records, ended: Ints, tally: Ints) -> None:
    for i in ended:
        _count_toll(units[i], battles[i], tally)


@kernel
def simulate_fights(
    sheets: Records,
    spirits: Ints,
    chains: Records,
    seed: int,
    first: int,
    last: int,
    action_budget: int,
    units: Records,
    battles: Records,
    dice: Records,
    log: Records,
    lives_left: Ints,
    tally: Ints,
) -> int:
    """Add fights `first` up to `last` to a long tally, whose turns are actions."""
    fight = Fight(units, battles[0], spirits, dice[0], log)
    for number in range(first, last):
        if action_budget <= 0:
            return number
        seed_fight(fight.dice, seed, number)
        start_fight(fight, sheets)
        played = play_chains(fight, chains, BOTH_SIDES)
        tally[fight.battle.result] += 1
        tally[TURNS] += played
        _count_toll(units, fight.battle, tally)
        if fight.battle.result == CUT_OFF and number < len(lives_left):
            for side in range(2):
                lives_left[number, side] = 0
                for unit in units[side * SLOTS : side * SLOTS + CHARACTERS]:
                    lives_left[number, side] += unit.life
        action_budget -= played
    return last
