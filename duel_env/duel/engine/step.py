"""The kernels behind every duel environment: many fights, one turn at a time."""

from typing import Annotated

import numpy as np

from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.duel.engine.choices import chain_in_force, draw_move
from duel_env.duel.engine.clauses import NO_PLAYBOOK, find_play
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.engine.observations import VITALS_SIZE, observe, recall_vitals
from duel_env.duel.engine.turn import is_forced, play_turn, real_move
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.dice import RandomDice, uniform
from duel_env.jit.records import Int8, Int32, record_dtype
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN

BY_CHAIN = -1  # In place of a choice: draw it from the fighter's chain.


class Fight:
    pairing: Int32
    turns: Int32
    result: Int8
    lines: Annotated[Ints, (np.int8, (2,))]  # Of each seat's playbook, last turn: from 1, or 0.


FIGHT = record_dtype(Fight)


@inlined
def draw_place(thresholds: Floats, dice: RandomDice) -> int:
    """The first of the rising `thresholds` that is above a draw. One alone needs no draw."""
    low, high = 0, len(thresholds) - 1
    draw = uniform(dice) if high else 0.0
    while low < high:
        middle = (low + high) // 2
        if draw < thresholds[middle]:
            high = middle
        else:
            low = middle + 1
    return low


@inlined
def _restart(pair: Records, fight: Fight, starts: Records, row: int) -> None:
    fight.pairing, fight.turns, fight.result = row, 0, ONGOING
    pair[0], pair[1] = starts[row, 0], starts[row, 1]


@inlined
def tell_step(
    a: Fighter,
    b: Fighter,
    fight: Fight,
    context: int,
    i: int,
    rewards: Floats,
    ended: Bools,
    report: Ints,
) -> None:
    """`ended` gets terminated and truncated; `report`, both real moves and the `context`."""
    report[0, i], report[1, i], report[2, i] = a.move, b.move, context
    rewards[i] = int(fight.result == WIN) - int(fight.result == LOSS)
    ended[0, i] = (fight.result != ONGOING) & (fight.result != CUT_OFF)
    ended[1, i] = fight.result == CUT_OFF


@inlined
def advance(
    a: Fighter,
    b: Fighter,
    fight: Fight,
    dice: RandomDice,
    chains: Floats,
    choice_a: int,
    choice_b: int,
    max_turns: int,
) -> None:
    if choice_a == BY_CHAIN:
        choice_a = draw_move(chains[fight.pairing, 0, chain_in_force(a)], dice)
    if choice_b == BY_CHAIN:
        choice_b = draw_move(chains[fight.pairing, 1, chain_in_force(b)], dice)
    result = play_turn(a, b, choice_a, choice_b, dice)
    fight.turns += 1
    fight.result = CUT_OFF if result == ONGOING and fight.turns >= max_turns else result


@kernel
def restart_fights(
    fighters: Records,
    fights: Records,
    dice: Records,
    starts: Records,
    thresholds: Floats,
    chosen: Ints,
) -> None:
    for i in chosen:
        _restart(fighters[i], fights[i], starts, draw_place(thresholds, dice[i]))


@kernel
def restart_pairings(
    fighters: Records, fights: Records, starts: Records, chosen: Ints, rows: Ints
) -> None:
    for place, i in enumerate(chosen):
        _restart(fighters[i], fights[i], starts, rows[place])


@kernel
def step_fights(
    fighters: Records,
    fights: Records,
    all_dice: Records,
    starts: Records,
    thresholds: Floats,
    chains: Floats,
    sheets: Observations,
    choices: Ints,
    max_turns: int,
    restart_at_once: bool,
    kind: int,
    observations: Observations,
    final_observations: Observations,
    rewards: Floats,
    ended: Bools,
    report: Ints,
) -> None:
    """Play a turn of each fight, or restart it if it was over.

    With `restart_at_once`, a fight that ends leaves its last view in `final_observations`.
    """
    for i in range(len(fights)):
        a, b, fight, dice = fighters[i, 0], fighters[i, 1], fights[i], all_dice[i]
        if fight.result == ONGOING:
            advance(a, b, fight, dice, chains, choices[0, i], choices[1, i], max_turns)
        else:
            _restart(fighters[i], fight, starts, draw_place(thresholds, dice))
        row = fight.pairing
        tell_step(a, b, fight, row, i, rewards, ended, report)
        if restart_at_once and fight.result != ONGOING:
            observe(a, b, kind, sheets[row, 0], chains[row, 1], final_observations[i])
            row = draw_place(thresholds, dice)
            _restart(fighters[i], fight, starts, row)
        observe(a, b, kind, sheets[row, 0], chains[row, 1], observations[i])


@kernel
def restart_first_fight(
    fighters: Records,
    fights: Records,
    dice: Records,
    starts: Records,
    thresholds: Floats,
    chains: Floats,
    sheets: Observations,
    kind: int,
    observation: Observations,
) -> int:
    """All of a lone fight's reset in one call: returns its pairing."""
    row = draw_place(thresholds, dice[0])
    _restart(fighters[0], fights[0], starts, row)
    observe(fighters[0, 0], fighters[0, 1], kind, sheets[row, 0], chains[row, 1], observation)
    return row


@kernel
def step_first_fight(
    fighters: Records,
    fights: Records,
    all_dice: Records,
    chains: Floats,
    sheets: Observations,
    choice_a: int,
    choice_b: int,
    max_turns: int,
    kind: int,
    observation: Observations,
) -> tuple[int, int, int]:
    """One turn of a lone fight, whose cost is the call itself: the result and both moves."""
    a, b, fight = fighters[0, 0], fighters[0, 1], fights[0]
    advance(a, b, fight, all_dice[0], chains, choice_a, choice_b, max_turns)
    observe(a, b, kind, sheets[fight.pairing, 0], chains[fight.pairing, 1], observation)
    return fight.result, a.move, b.move


@kernel
def observe_fights(
    fighters: Records,
    fights: Records,
    chains: Floats,
    sheets: Observations,
    chosen: Ints,
    seat: int,
    kind: int,
    out: Observations,
) -> None:
    for place, i in enumerate(chosen):
        me, foe, row = fighters[i, seat], fighters[i, 1 - seat], fights[i].pairing
        observe(me, foe, kind, sheets[row, seat], chains[row, 1 - seat], out[place])


@kernel
def draw_choices(probabilities: Floats, dice: Records, chosen: Ints, choices: Ints) -> None:
    for row, i in enumerate(chosen):
        choices[i] = draw_move(probabilities[row], dice[i])


@kernel
def follow_playbooks(
    fighters: Records,
    fights: Records,
    dice: Records,
    clauses: Records,
    playbooks: Ints,
    seat: int,
    choices: Ints,
) -> None:
    """Draw the seat's choice wherever a playbook plays it, and note the line that fired."""
    for i in range(len(fights)):
        me, fight = fighters[i, seat], fights[i]
        fight.lines[seat], first = 0, playbooks[fight.pairing, seat]
        if first != NO_PLAYBOOK and fight.result == ONGOING:
            play = clauses[find_play(me, fighters[i, 1 - seat], clauses, first)]
            choices[i] = draw_move(play.probabilities, dice[i])
            fight.lines[seat] = 0 if is_forced(me) else play.line


@kernel
def write_masks(fighters: Records, seat: int, masks: Bools) -> None:
    for i in range(len(fighters)):
        me = fighters[i, seat]
        for move in range(4):
            masks[i, move] = is_forced(me) or real_move(me, move) == move


@kernel
def write_forced(fighters: Records, seat: int, forced: Bools) -> None:
    for i in range(len(fighters)):
        forced[i] = is_forced(fighters[i, seat])


@kernel
def write_real_moves(fighters: Records, fight: int, moves: Ints) -> None:
    for choice in range(len(moves)):
        moves[choice] = real_move(fighters[fight, 0], choice)


@kernel
def recall_fights(seen: Observations, fighters: Records) -> None:
    """For as many seats as `fighters` has."""
    for i in range(len(seen)):
        for seat in range(fighters.shape[1]):
            recall_vitals(fighters[i, seat], seat * VITALS_SIZE, seen[i])
