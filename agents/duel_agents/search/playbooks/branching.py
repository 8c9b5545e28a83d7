"""The kernels of a search. Each turn has dice of its own, whatever was played before it.

So a rival's fight is the very fight of the playbook that it challenges, until the two first choose
otherwise, and only the rest of it has to be played again.
"""

from typing import NamedTuple

import numpy as np

from duel_agents.search.playbooks.opponent_model import habit_in
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.choices import draw_move
from duel_env.duel.engine.clauses import choose, find_play, terms_of
from duel_env.duel.engine.fighter import FIGHTER, Fighter
from duel_env.duel.engine.turn import is_forced, play_turn, real_move
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import RANDOM_DICE, seed_fight
from duel_env.jit.records import Float64, Int32, Int64, record_dtype
from duel_env.jit.tally import LOSS, ONGOING, WIN

OWN_CHOICE = -1
MOST_ENTRANTS = 62  # One bit each.

_GOLDEN = (5**0.5 - 1) / 2  # Its multiples share out any number of fights evenly.
_MEMO_BITS = 14
_WATCHING = 0.3  # Of a turn's cost: what it takes to find one rival's line.


class Rollout:
    """A fight, or the rest of one."""

    seed: Int64
    pairing: Int32
    turn: Int32
    until: Int32
    choice: Int32  # For the next turn, in place of the playbook's.
    worth: Float64
    life: Int32  # Both, halfway to the cut-off.
    opponent_life: Int32


class Entrant:
    """The first one's `gain` sums its worth, and a rival's its lead over the first."""

    first: Int64  # Clause.
    fights: Int64
    turns: Float64
    gain: Float64
    square: Float64
    latest: Float64  # The worth of its last fight.


ROLLOUT, ENTRANT = record_dtype(Rollout), record_dtype(Entrant)


class Opponents(NamedTuple):
    """The starts and the players of the fights, by pairing."""

    starts: Records
    thresholds: Floats
    chains: Floats
    clauses: Records
    playbooks: Ints
    opponent_model: Floats
    habit_of: Ints
    halfway: int  # To the cut-off, if that is only the search's own. Else -1.


class Race(NamedTuple):
    """The playbooks of one call, and its room to work in."""

    clauses: Records
    entrants: Records
    lead_weight: float  # With some, a search has a slope even where every fight is lost.
    memo: Ints  # [place]: a state's hash, and the rivals that choose otherwise in it.
    fighters: Records
    rollouts: Records
    dice: Records


def new_race(tables: list[Records], lead_weight: float) -> Race:
    entrants = np.zeros(len(tables), ENTRANT)
    entrants["first"] = np.cumsum([0, *map(len, tables)])[:-1]
    memo = np.zeros(((len(tables) > 1) << _MEMO_BITS, 2), np.int64)
    # Padded, or two threads could write to one cache line on every turn.
    room = (
        np.empty((4, 2), FIGHTER)[1:3],
        np.zeros(8, ROLLOUT)[3:5],
        np.empty(33, RANDOM_DICE)[16:17],
    )
    weight = float(lead_weight)  # An int would compile the kernels again.
    return Race(np.concatenate(tables, dtype=tables[0].dtype), entrants, weight, memo, *room)


@kernel
def play_rollouts(
    rollouts: Records, fighters: Records, race: Race, opponents: Opponents, turns: float
) -> int:
    """Play each on, in place, until `turns` are spent. Returns how many were."""
    for i in range(len(rollouts)):
        turns += rollouts[i].turn
        _play_on(rollouts[i], fighters[i], 0, 0, race, opponents)
        turns -= rollouts[i].turn
        if turns <= 0:
            return i + 1
    return len(rollouts)


@kernel
def play_race(
    race: Race, opponents: Opponents, seed: int, longest: int, turns: float, most_each: float
) -> None:
    """Add fights to the entrants until `turns` are spent. A rival stops at `most_each` of them."""
    entrants, fight, own, dice = race.entrants, race.rollouts[0], race.fighters[0], race.dice[0]
    branch, number = race.rollouts[1], 0
    running = (1 << len(entrants)) - 2
    while turns > 0 and (running or len(entrants) == 1):
        seed_fight(dice, seed, number)
        fight.seed, fight.turn, fight.until, fight.choice = dice.state, 0, longest, OWN_CHOICE
        fight.pairing, spread = 0, (seed % 1024 / 1024 + _GOLDEN * number) % 1
        while spread >= opponents.thresholds[fight.pairing]:
            fight.pairing += 1
        own[0], own[1] = opponents.starts[fight.pairing, 0], opponents.starts[fight.pairing, 1]
        alike = running
        parting = _play_on(fight, own, 0, alike, race, opponents)
        while parting:
            alike &= ~parting
            for rival in range(1, len(entrants)):
                if parting >> rival & 1:
                    race.rollouts[1] = fight
                    race.fighters[1, 0], race.fighters[1, 1] = own[0], own[1]
                    _play_on(branch, race.fighters[1], rival, 0, race, opponents)
                    entrants[rival].latest = branch.worth
                    entrants[rival].turns += branch.turn - fight.turn
                    turns -= branch.turn - fight.turn + 1
            parting = _play_on(fight, own, 0, alike, race, opponents)
        turns -= fight.turn + entrants[0].turns
        entrants[0].turns = 0
        _count(entrants[0], fight.worth)
        for rival in range(1, len(entrants)):
            if running >> rival & 1:
                _count(
                    entrants[rival],
                    0 if alike >> rival & 1 else entrants[rival].latest - fight.worth,
                )
                running &= ~(int(entrants[rival].turns > most_each) << rival)
        number += 1


@kernel
def write_real_moves(fighters: Records, moves: Ints) -> None:
    """The move that each choice of the hero's becomes, or -1 if it has none."""
    for i in range(len(fighters)):
        me = fighters[i, 0]
        for choice in range(4):
            moves[i, choice] = -1 if is_forced(me) else real_move(me, choice)


@inlined
def _count(entrant: Entrant, gain: float) -> None:
    entrant.fights += 1
    entrant.gain += gain
    entrant.square += gain * gain


@helper
def _play_on(
    rollout: Rollout, pair: Records, entrant: int, rivals: int, race: Race, opponents: Opponents
) -> int:
    """Play to the end, or to a turn on which some `rivals` would differ, and return them."""
    a, b, dice, result = pair[0], pair[1], race.dice[0], ONGOING
    chains, theirs = opponents.chains[rollout.pairing, 1], opponents.playbooks[rollout.pairing, 1]
    first, opponent_model = race.entrants[entrant].first, opponents.habit_of[rollout.pairing]
    while result == ONGOING and rollout.turn < rollout.until:
        parting = rivals & _dissenters(a, b, race) if rivals and not is_forced(a) else 0
        if parting:
            return parting
        if rollout.turn == opponents.halfway:
            rollout.life, rollout.opponent_life = a.life, b.life
        seed_fight(dice, rollout.seed, rollout.turn)
        choice = draw_move(race.clauses[find_play(a, b, race.clauses, first)].probabilities, dice)
        if rollout.choice != OWN_CHOICE:
            choice, rollout.choice = rollout.choice, OWN_CHOICE
        if opponent_model < 0:
            reply = choose(b, a, chains, opponents.clauses, theirs, dice)
        else:
            reply = draw_move(opponents.opponent_model[opponent_model, habit_in(b, a)], dice)
        result = play_turn(a, b, choice, reply, dice)
        rollout.turn += 1
    score = (1 + int(result == WIN) - int(result == LOSS)) / 2
    if result == ONGOING and 0 <= opponents.halfway < rollout.turn:
        score = _outlook(
            (rollout.life - a.life) / a.life, (rollout.opponent_life - b.life) / b.life
        )
    rollout.worth = score + race.lead_weight * (a.life / a.hp - b.life / b.hp)
    return 0


@inlined
def _outlook(own_pace: float, their_pace: float) -> float:
    """A fight that is cut off goes to whoever is dying more slowly: a slow loss is no draw."""
    own, theirs = max(own_pace, 0.0) ** 4, max(their_pace, 0.0) ** 4
    return theirs / (own + theirs) if own + theirs > 0 else 0.5


@inlined
def _dissenters(a: Fighter, b: Fighter, race: Race) -> int:
    """The rivals whose probabilities in this state are not the first entrant's."""
    key = 0
    for term in terms_of(a, b):
        key = (key + term) * 0x2545F4914F6CDD1D
    known = race.memo[key >> 64 - _MEMO_BITS & (1 << _MEMO_BITS) - 1]
    if known[0] != key:
        known[0], known[1] = key, 0
        race.entrants[0].turns += _WATCHING * len(race.entrants)
        own = race.clauses[find_play(a, b, race.clauses, 0)].probabilities
        for rival in range(1, len(race.entrants)):
            theirs = race.clauses[
                find_play(a, b, race.clauses, race.entrants[rival].first)
            ].probabilities
            known[1] |= (
                int(own[0] != theirs[0] or own[1] != theirs[1] or own[2] != theirs[2]) << rival
            )
    return int(known[1])
