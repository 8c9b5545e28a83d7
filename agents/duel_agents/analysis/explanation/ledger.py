"""The ledger: where the life of many fights went, added up from the engine's record of each turn.

A seat is a side of the duel: 0 for the hero and 1 for its opponent. A source is what took the life,
one of `SOURCES`. A meeting is the pair of moves that the two played on a turn. To "enter" a turn
is to add it to the ledger.
"""

from typing import NamedTuple

import numpy as np

from duel_agents.policies.kinds import PolicyKind, kinds_of
from duel_agents.simulation.policy_fights import BATCH_SIZES
from duel_agents.simulation.rollout import IDLE, rollout
from duel_env import Matchup, Power
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.duel.engine.blows import blow
from duel_env.duel.engine.clauses import choose
from duel_env.duel.engine.fighter import (
    ATTACK,
    BERSERK,
    COUNTERS,
    DIE_HARD,
    FATALITY,
    FIGHTER,
    JUJITSU,
    PADAWAN,
    PESTILENCE,
    PISTOL,
    WING_TSUN,
    Fighter,
    has,
    used,
)
from duel_env.duel.engine.turn import play_turn
from duel_env.duel.envs.arena import Arena
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import MOVE_NAMES
from duel_env.duel.rendering.narration import Scene
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.dice import RANDOM_DICE, seed_fight
from duel_env.jit.tally import CUT_OFF, ONGOING, TALLY_SIZE, TURNS

SOURCES = (
    "attack",
    "fireball",
    "pistol",
    "jujitsu",
    "wing_tsun",
    "pestilence",
    "own_pestilence",
    "justice",
)
# Their indices, in the same order.
_ATTACK, _FIREBALL, _PISTOL, _JUJITSU, _WING_TSUN, _PESTILENCE, _RECOIL, _JUSTICE = range(8)
_POWERS = len(Power)
_TURNS_A_CALL = 2_000_000  # Compiled code then returns, to let Ctrl-C in.


class Ledger(NamedTuple):
    """Sums over fights, or their means. A seat's entries are of its own life and powers."""

    lost: Floats  # [seat, source]
    regained: Floats  # [seat]
    left: Floats  # [seat]: at the end.
    fired: Floats  # [seat, power]
    met: Floats  # [the first seat's move, the other's]: how often.
    lost_by_meeting: Floats  # [seat, the first seat's move, the other's]


def keep_ledger(pairing: Pairing, *, fights: int, horizon: int, seed: int) -> tuple[Ledger, Ints]:
    """Play fights of at most `horizon` turns. Returns the means of a fight, and their tally."""
    moves = len(MOVE_NAMES)
    sums = Ledger(
        lost=np.zeros((2, len(SOURCES))),
        regained=np.zeros(2),
        left=np.zeros(2),
        fired=np.zeros((2, _POWERS)),
        met=np.zeros((moves, moves)),
        lost_by_meeting=np.zeros((2, moves, moves)),
    )
    states = InitialStates([pairing])
    [kind] = kinds_of([pairing])
    if kind is PolicyKind.SCRIPTED:
        tally = _play_scripts(states, fights, horizon, seed, sums)
    else:
        arena = Arena(Matchup((pairing,)), min(fights, BATCH_SIZES[kind]), max_turns=horizon)
        tally = _play_policies(arena, fights, seed, sums)

    # Justice, and the other powers that act before the first turn, show in no turn's record.
    start = Scene.of(pairing, states.starts[0], 0, ONGOING, (0, 0))
    for seat, side in enumerate(start.sides):
        sums.lost[seat, _JUSTICE] += fights * (side.hero.hp - side.state.life)
        sums.fired[seat] += [fights * (power in start.fired(side)) for power in Power]
    return Ledger._make(total / fights for total in sums), tally


def _play_policies(arena: Arena, fights: int, seed: int, sums: Ledger) -> Ints:
    """Play fights in which a policy has to be asked, adding to `sums`. Returns their tally."""

    def enter_turns(numbers: Ints) -> None:
        _enter_turns(arena.fighters, numbers, sums)

    def enter_ends(places: Ints, _: Ints) -> None:
        sums.left[:] += arena.lives()[places].sum(axis=0)

    arena.start(seed)
    [tally] = rollout(arena, fights, on_turn=enter_turns, on_end=enter_ends)
    return np.asarray(tally)


def _play_scripts(
    states: InitialStates, fights: int, horizon: int, seed: int, sums: Ledger
) -> Ints:
    """The same for chains and playbooks, all in compiled code: their fights can be very long."""
    fighters = np.empty(2, FIGHTER)  # Compiled code cannot allocate.
    dice = np.empty(1, RANDOM_DICE)
    tally = np.zeros(TALLY_SIZE, np.int64)
    played = 0
    with progress(tr("Simulating"), fights) as advance:
        while played < fights:
            reached = _enter_fights(
                states.starts[0],
                states.chains[0],
                states.clauses,
                states.playbooks[0],
                seed,
                played,
                fights,
                horizon,
                fighters,
                dice,
                sums,
                tally,
            )
            advance(reached - played)
            played = reached
    return tally


@kernel
def _enter_fights(
    start: Records,
    chains: Floats,
    clauses: Records,
    playbooks: Ints,
    seed: int,
    first: int,
    last: int,
    horizon: int,
    fighters: Records,
    all_dice: Records,
    sums: Ledger,
    tally: Ints,
) -> int:
    """Play fights from `first` towards `last`, and return the number of the next one to play."""
    a = fighters[0]
    b = fighters[1]
    dice = all_dice[0]
    pause = tally[TURNS] + _TURNS_A_CALL
    for number in range(first, last):
        if tally[TURNS] >= pause:
            return number
        fighters[0] = start[0]
        fighters[1] = start[1]
        seed_fight(dice, seed, number)
        result = ONGOING
        turns = 0
        while result == ONGOING and turns < horizon:
            choice_a = choose(a, b, chains[0], clauses, playbooks[0], dice)
            choice_b = choose(b, a, chains[1], clauses, playbooks[1], dice)
            result = play_turn(a, b, choice_a, choice_b, dice)
            _enter_turn(fighters, sums)
            turns += 1
        sums.left[0] += a.life
        sums.left[1] += b.life
        tally[CUT_OFF if result == ONGOING else result] += 1
        tally[TURNS] += turns
    return last


@kernel
def _enter_turns(fighters: Records, numbers: Ints, sums: Ledger) -> None:
    """Add the last turn of each fight in a batch, but for the rows that are idle."""
    for i in range(len(fighters)):
        if numbers[i] != IDLE:
            _enter_turn(fighters[i], sums)


@inlined
def _enter_turn(fighters: Records, sums: Ledger) -> None:
    """Add the turn that these two fighters have just played."""
    first = fighters[0].move
    second = fighters[1].move
    sums.met[first, second] += 1
    for seat in range(2):
        me = fighters[seat]
        foe = fighters[1 - seat]
        sums.lost_by_meeting[seat, first, second] += me.lost
        sums.regained[seat] += me.healed + used(me, DIE_HARD)
        if me.lost:
            _enter_wound(me, foe, sums.lost[seat])
        fired = _fired(me, foe)
        if fired:
            for power in range(_POWERS):
                sums.fired[seat, power] += fired >> power & 1


@inlined
def _enter_wound(me: Fighter, foe: Fighter, lost: Floats) -> None:
    """Add the life that `me` lost on this turn to `lost`, by source.

    A last blow may be more than the life that is left, which its sources then share.
    """
    wound = me.lost * (foe.dealt / (foe.dealt + me.recoil))
    lost[_RECOIL] += me.lost - wound
    if used(foe, COUNTERS):
        own = blow(foe) * used(foe, JUJITSU)
        turned = blow(me) * used(foe, WING_TSUN)
        lost[_JUJITSU] += wound * own / (own + turned)
        lost[_WING_TSUN] += wound * turned / (own + turned)
    elif used(foe, PESTILENCE):
        lost[_PESTILENCE] += wound
    elif used(foe, PISTOL):
        lost[_PISTOL] += wound
    else:
        lost[_ATTACK if foe.move == ATTACK else _FIREBALL] += wound


@inlined
def _fired(me: Fighter, foe: Fighter) -> int:
    """The powers that `Scene.fired` would show, as a bit for each."""
    finishes = has(me, FATALITY) and foe.life == 0 and me.life > 0
    others = BERSERK * (me.multiplier > 1) | PADAWAN * (me.learned != 0) | FATALITY * finishes
    return me.used & ~BERSERK | others
