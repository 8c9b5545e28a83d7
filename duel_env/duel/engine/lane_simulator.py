"""The simulator in lanes. Each plays a run of one pairing's fights, and is then given another."""

from typing import Annotated, NamedTuple

import numpy as np

from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.choices import chain_in_force, move_drawn
from duel_env.duel.engine.clauses import passes, terms_of
from duel_env.duel.engine.fighter import FIGHTER, Fighter
from duel_env.duel.engine.turn import play_turn
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.dice import RANDOM_DICE, RandomDice, seed_fight, uniform
from duel_env.jit.records import Int32, Int64, record_dtype
from duel_env.jit.simd.lanes import column, put, repeat, take
from duel_env.jit.simd.vectors import LANES
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, ONGOING, TURNS, WIN

_LONGEST_RUN = 2**30


class Lane:
    chains: Annotated[Floats, (np.float64, (2, 2, 4))]
    dice: Annotated[RandomDice, RANDOM_DICE]
    seed: Int64
    number: Int64  # Of the fight under way.
    began: Int64  # The run, by the workspace's clock.
    a: Annotated[Fighter, FIGHTER]
    b: Annotated[Fighter, FIGHTER]
    start_a: Annotated[Fighter, FIGHTER]
    start_b: Annotated[Fighter, FIGHTER]
    row: Int32  # Of the job.
    left: Int32  # Fights. A lane with none plays on, uncounted.
    turns: Int32
    max_turns: Int32
    wins: Int32
    draws: Int32
    losses: Int32
    cut_offs: Int32


LANE = record_dtype(Lane)


class Setups(NamedTuple):
    """How each pairing starts, with its seed and its horizon."""

    starts: Records
    chains: Floats
    seeds: Ints
    max_turns: Ints


class Workspace(NamedTuple):
    """The lanes of one job, and all that is kept between two calls."""

    lanes: Records
    left: Ints  # That field of each.
    spare: Records
    progress: Ints  # The job's next row, and the turns played.


def new_workspace() -> Workspace:
    lanes = np.zeros(LANES, LANE)
    return Workspace(lanes, column(lanes, "left"), np.zeros(1, LANE), np.zeros(2, np.int64))


@kernel
def simulate_in_lanes(
    job: Ints,
    setups: Setups,
    playbooks: tuple[Records, Records],
    workspace: Workspace,
    turn_budget: int,
    tallies: Ints,
) -> bool:
    """Add each row of `job`, a pairing's first fight up to its last, to its row of `tallies`.

    All rows have the same two playbooks, or no clause for a chain. Returns False once each lane
    has played `turn_budget` turns, to let Ctrl-C in: call it again.
    """
    lane, (row, clock) = workspace.spare[0], workspace.progress
    pause, free = clock + turn_budget, 0 if clock else -1
    while True:
        for i in range(LANES):
            if free >> i & 1:
                if row < len(job):
                    _begin_run(lane, job, row, setups)
                    row += job[row, 1] == job[row, 2]
                elif not _share_run(lane, workspace):
                    break
                lane.turns = lane.wins = lane.draws = lane.losses = lane.cut_offs = 0
                lane.began = clock
                put(workspace.lanes, i, lane)
        workspace.progress[0], workspace.progress[1] = row, clock
        if workspace.left[_busiest(workspace)] <= 0:
            return True
        if clock == pause:
            return False
        turns, free = repeat(_play, pause - clock, workspace.lanes, playbooks)
        clock += turns
        for i in range(LANES):
            if free >> i & 1:
                take(workspace.lanes, i, lane)
                _count(lane, clock, tallies[lane.row])


@inlined
def _begin_run(lane: Lane, job: Ints, row: int, setups: Setups) -> None:
    pairing, first, last = job[row, 0], job[row, 1], job[row, 2]
    lane.row, lane.number, lane.left = row, first, min(last - first, _LONGEST_RUN)
    job[row, 1] += lane.left
    lane.seed, lane.max_turns = setups.seeds[pairing], setups.max_turns[pairing]
    lane.a = lane.start_a = setups.starts[pairing, 0]
    lane.b = lane.start_b = setups.starts[pairing, 1]
    for seat in range(2):
        for copied in range(2):
            for move in range(4):
                lane.chains[seat, copied, move] = setups.chains[pairing, seat, copied, move]


@inlined
def _share_run(lane: Lane, workspace: Workspace) -> bool:
    """Take the later half of the busiest lane's fights, if it has two."""
    other = _busiest(workspace)
    if workspace.left[other] < 2:
        return False
    take(workspace.lanes, other, lane)
    lane.left //= 2
    workspace.left[other] -= lane.left
    lane.number += workspace.left[other]
    return True


@inlined
def _busiest(workspace: Workspace) -> int:
    busiest = 0
    for i in range(LANES):
        busiest = i if workspace.left[i] > workspace.left[busiest] else busiest
    return busiest


@inlined
def _count(lane: Lane, clock: int, tally: Ints) -> None:
    tally[TURNS] += clock - lane.began
    tally[WIN] += lane.wins
    tally[DRAW] += lane.draws
    tally[LOSS] += lane.losses
    tally[CUT_OFF] += lane.cut_offs


# What follows runs in all lanes at once.


@inlined
def _play(lane: Lane, clauses_a: Records, clauses_b: Records) -> bool:
    """Play one turn, and return whether it was the last of the lane's run."""
    a, b = lane.a, lane.b
    if lane.turns == 0:
        _restart(a, lane.start_a)
        _restart(b, lane.start_b)
        seed_fight(lane.dice, lane.seed, lane.number)
    choice_a = _choose(a, b, lane.chains[0], clauses_a, uniform(lane.dice))
    choice_b = _choose(b, a, lane.chains[1], clauses_b, uniform(lane.dice))
    result = play_turn(a, b, choice_a, choice_b, lane.dice)
    _forget_turn(a)
    _forget_turn(b)
    lane.turns += 1
    ends = (result != ONGOING) | (lane.turns == lane.max_turns)
    if ends:
        lane.wins += result == WIN
        lane.draws += result == DRAW
        lane.losses += result == LOSS
        lane.cut_offs += result == ONGOING
        lane.number, lane.left, lane.turns = lane.number + 1, lane.left - 1, 0
    return ends & (lane.left == 0)


@inlined
def _choose(me: Fighter, foe: Fighter, chains: Floats, clauses: Records, draw: float) -> int:
    """The choice of `clauses.choose`, with the lanes going through every clause together."""
    if not len(clauses):
        if chain_in_force(me):
            return move_drawn(chains[1], draw)
        return move_drawn(chains[0], draw)
    terms, choice, undecided, holds = terms_of(me, foe), 0, True, True
    for clause in clauses:
        if clause.line:
            if holds:
                choice, undecided = move_drawn(clause.probabilities, draw), False
            holds = undecided
        else:
            holds &= passes(terms, clause)
    return choice


@inlined
def _restart(me: Fighter, start: Fighter) -> None:
    me.life, me.mana, me.powers = start.life, start.mana, start.powers
    me.spent = me.stun_points = me.taunt_role = me.rises = 0
    me.stunned = False


@inlined
def _forget_turn(me: Fighter) -> None:
    """No one narrates these fights, so their records need take up no registers."""
    me.choice = me.move = me.multiplier = me.dealt = me.recoil = me.lost = 0
    me.charged = me.healed = me.used = me.forgot = me.learned = me.die = me.rolled = 0
