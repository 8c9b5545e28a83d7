"""Listing every way in which one turn can end.

This is the only place where the solver plays a turn. It plays the same turn again and again, with
dice that go through every combination of rolls and keep track of its probability.

A seat is a side of the duel: `a` is the hero's, and `b` the opponent's. A choice is the move that a
seat asks for. The rules may turn it into another, or ignore it, so several choices can have the
same effect. One of them, the plain choice, then stands for them all, and the solver lists only its
outcomes.

A state is three integers, each for both fighters: `lives`, a `cell` for the manas, and a `status`
for all the rest. Its slot is its position in the array of values, which an `Index` helps to find.
A `Grid` is the lives and manas that have a value there: all of them, in an exact solve.
"""

from typing import NamedTuple

import numpy as np

from duel_agents.solver.grid import Grid, load_slot, share_outcomes
from duel_agents.solver.indexing import Index, cell_of, key_of
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.fighter import PESTILENCE, ROLLED, Fighter
from duel_env.duel.engine.traits import HIGHEST_MULTIPLIER
from duel_env.duel.engine.turn import is_forced, play_turn, real_move
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import ENUMERATING_DICE, first_outcome, next_outcome
from duel_env.jit.records import Float64, Int32, Int64, record_dtype

N_MOVES = 4
N_PAIRS = N_MOVES * N_MOVES  # A pair of choices is numbered `choice_a * N_MOVES + choice_b`.

# A workspace has room for this many outcomes for each pair of charge rolls, and some to spare.
_ROOM_A_PAIR_OF_ROLLS = 64
_SPARE_ROOM = 2**16


class Outcome:
    """One way in which a turn ends: the next state, and the result for the first seat."""

    probability: Float64
    status: Int64
    lives: Int64
    cell: Int64
    result: Int32


OUTCOME = record_dtype(Outcome)


class Workspace(NamedTuple):
    """One thread's scratch arrays, since compiled code cannot allocate.

    Attributes:
        before: `[seat]` fighters, in the state whose turn is to be played.
        after: `[seat]` fighters, on which the turn is played.
        dice: One record, of dice that enumerate their rolls.
        outcomes: Room for the outcomes of one pair of choices.
        weights: `[seat, choice]`: how much each plain choice counts in this state.
    """

    before: Records
    after: Records
    dice: Records
    outcomes: Records
    weights: Floats


def new_workspace(start: Records, most_faces: int = 0) -> Workspace:
    """A workspace with room for any turn between two fighters.

    Args:
        start: The `[seat]` fighters, as a fight begins.
        most_faces: If not 0, that many evenly spread faces stand for any larger die. The room is
            then enough for any heroes.

    Returns:
        The scratch arrays.
    """
    # The room is sized for a turn on which both seats charge. Each rolls for its mana on a die of
    # `mana_speed` faces, which a power may multiply. Other powers' dice split each pair of rolls.
    rolls = HIGHEST_MULTIPLIER * start["mana_speed"].astype(np.int64)
    # All the rolls that fill the mana are one outcome, unless the Pestilence power deals damage by
    # the roll itself, as it does under the house rule `pestilence_from="rolled"`.
    if not (start["powers"] & PESTILENCE).any() or start["rules"]["pestilence_from"][0] != ROLLED:
        rolls = np.minimum(rolls, start["max_mana"])
    pairs_of_rolls = most_faces**2 or int(np.prod(rolls))
    room = pairs_of_rolls * _ROOM_A_PAIR_OF_ROLLS + _SPARE_ROOM
    outcomes = np.empty(room, OUTCOME)
    dice = np.zeros(1, ENUMERATING_DICE)
    dice["most_faces"] = most_faces
    return Workspace(
        before=start.copy(),
        after=start.copy(),
        dice=dice,
        outcomes=outcomes,
        weights=np.zeros((2, N_MOVES)),
    )


@inlined
def enter_state(workspace: Workspace, index: Index, grid: Grid, slot: int) -> None:
    """Decode the state numbered `slot` into `workspace.before`, from which turns are played."""
    load_slot(index, grid, slot, workspace.before[0], workspace.before[1])


@inlined
def choices_of(pair: int) -> tuple[int, int]:
    """The two seats' choices in a pair: `divmod(pair, N_MOVES)`, done on its bits."""
    return pair >> 2, pair & 3


@inlined
def plain_choice(me: Fighter, choice: int) -> int:
    """The move that `choice` really becomes, or 0 if a stun or a taunt makes all choices alike."""
    return 0 if is_forced(me) else real_move(me, choice)


def plain_choices(fighters: Records) -> Ints:
    """`[state, move]`: the plain choice for each move of seat 0, from `[state, seat]` fighters."""
    choices = np.empty((len(fighters), N_MOVES), np.int64)
    _write_plain_choices(fighters, choices)
    return choices


@kernel
def _write_plain_choices(fighters: Records, choices: Ints) -> None:
    for state in range(len(fighters)):
        for choice in range(N_MOVES):
            choices[state, choice] = plain_choice(fighters[state, 0], choice)


@helper
def list_outcomes(workspace: Workspace, choice_a: int, choice_b: int) -> int:
    """Fill `workspace.outcomes` for one pair of choices from `workspace.before`, and count them."""
    a = workspace.after[0]
    b = workspace.after[1]
    dice = workspace.dice[0]
    count = 0
    first_outcome(dice)
    while count < len(workspace.outcomes):
        workspace.after[0] = workspace.before[0]
        workspace.after[1] = workspace.before[1]
        outcome = workspace.outcomes[count]
        outcome.result = play_turn(a, b, choice_a, choice_b, dice)
        outcome.probability = dice.probability
        outcome.status, outcome.lives = key_of(a, b)
        outcome.cell = cell_of(a, b)
        count += int(dice.probability > 0)  # The next outcome overwrites an impossible one.
        if not next_outcome(dice):
            return count
    raise MemoryError("a turn has more outcomes than the solver has room for")


@inlined
def outcomes_on(grid: Grid, workspace: Workspace, choice_a: int, choice_b: int) -> tuple[int, int]:
    """List a turn's outcomes at the points of a grid, and return their start and end.

    Those are positions in `workspace.outcomes`. On a coarse grid, an outcome's probability is split
    among the points around it. These shares are written after the raw outcomes, so they start at
    `count`.
    """
    count = list_outcomes(workspace, choice_a, choice_b)
    if grid.is_complete:
        return 0, count
    return count, share_outcomes(grid, workspace.outcomes, count)
