"""The kernels behind every duel environment: many fights, one turn at a time."""

from typing import Any

import numpy as np

from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.duel.engine.choices import chain_in_force, draw_move
from duel_env.duel.engine.clauses import NO_PLAYBOOK, find_play
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.engine.observations import VITALS_SIZE, observe, recall, recall_vitals
from duel_env.duel.engine.opening import swap_stats
from duel_env.duel.engine.starts import DRAWN, Fight, begin_fight, context_of
from duel_env.duel.engine.turn import is_forced, play_turn, real_move
from duel_env.duel.moves import IDLE
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.dice import RandomDice
from duel_env.jit.records import Int8, Int32, record_dtype
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN

BY_CHAIN = -1  # In place of a choice: draw it from the fighter's chain.


# A step plays its fights in groups: one for each pair of real moves, and one for the restarts.
_REAL_MOVES = IDLE + 1
_RESTARTS = _REAL_MOVES**2
GROUPS = _RESTARTS + 1
_NO_FIGHT = -1
_FIGHTS_A_BLOCK = 256  # So many are grouped at a time, and stay in the cache meanwhile.


class Queued:
    """A fight's entry in the linked list of its group."""

    next: Int32
    choice_a: Int8
    choice_b: Int8


QUEUED = record_dtype(Queued)


@inlined
def _unsigned(index: int) -> Any:
    """Numba checks at every use whether a signed index counts from the end."""
    return np.uint64(index)


@inlined
def settled(choice: int, me: Fighter, chains: Floats, dice: RandomDice) -> int:
    """The choice itself, or for BY_CHAIN one that is drawn from the seat's `chains`."""
    if choice == BY_CHAIN:
        return draw_move(chains[chain_in_force(me)], dice)
    return choice


@inlined
def advance(
    a: Fighter,
    b: Fighter,
    fight: Fight,
    dice: RandomDice,
    choice_a: Any,
    choice_b: Any,
    max_turns: int,
) -> None:
    result = play_turn(a, b, choice_a, choice_b, dice)
    fight.turns += 1
    fight.result = CUT_OFF if result == ONGOING and fight.turns >= max_turns else result


@kernel
def restart_fights(
    fighters: Records,
    fights: Records,
    dice: Records,
    starts: Any,
    spans: Any,
    thresholds: Floats,
    chains: Floats,
    sheets: Observations,
    levels: Any,
    chosen: Ints,
    asked: Ints,
) -> None:
    """Each `chosen` fight gets the pairing or the level that is `asked`, which may be DRAWN."""
    source = starts, spans, thresholds, chains, sheets
    for place, i in enumerate(chosen):
        begin_fight(fighters[i], fights[i], dice[i], *source, levels, asked[place])


@kernel
def step_fights(
    fighters: Records,
    fights: Records,
    all_dice: Records,
    starts: Any,
    spans: Any,
    thresholds: Floats,
    chains: Floats,
    sheets: Observations,
    levels: Any,
    choices: Ints,
    max_turns: int,
    restart_at_once: bool,
    kind: int,
    second_seat: Any,
    observations: Observations,
    final_observations: Observations,
    rewards: Floats,
    ended: Bools,
    report: Ints,
    queue: Records,
    heads: Ints,
    first: int,
    last: int,
) -> None:
    """Play a turn of each fight from `first` up to `last`, or restart it if it was over.

    `ended` gets terminated and truncated, and `report` both real moves and the context. With
    `restart_at_once`, a fight that ends leaves its last view in `final_observations`. Unless
    `second_seat` is None, for which Numba compiles no branch, a fight has two rows in each.

    The rules branch on both moves, which a processor cannot foresee in a random order.
    So fights with the same moves are played one after another. Each has its own dice, and the order
    changes no result. `queue` and `heads` are room for the groups.
    """
    source = starts, spans, thresholds, chains, sheets
    for begin in range(first, last, _FIGHTS_A_BLOCK):
        end = min(begin + _FIGHTS_A_BLOCK, last)
        _group_by_moves(fighters, fights, all_dice, chains, choices, queue, heads, begin, end)
        for group in range(GROUPS):
            next_fight = heads[group]
            while next_fight != _NO_FIGHT:
                i = _unsigned(next_fight)
                pair, fight, dice, queued = fighters[i], fights[i], all_dice[i], queue[i]
                next_fight = queued.next
                if group == _RESTARTS:
                    begin_fight(pair, fight, dice, *source, levels, DRAWN)
                else:
                    choice_a, choice_b = np.int64(queued.choice_a), np.int64(queued.choice_b)
                    advance(pair[0], pair[1], fight, dice, choice_a, choice_b, max_turns)
        for i in range(_unsigned(begin), _unsigned(end)):
            a, b, fight = fighters[i, 0], fighters[i, 1], fights[i]
            row = i if second_seat is None else i + i
            context = context_of(fight, levels)
            _report_turn(a, b, fight, WIN, LOSS, context, row, rewards, ended, report)
            if second_seat is not None:
                _report_turn(
                    b, a, fight, LOSS, WIN, context, row + _unsigned(1), rewards, ended, report
                )
            if restart_at_once and fight.result != ONGOING:
                _observe_seats(
                    a, b, fight, kind, sheets, chains, second_seat, final_observations, row
                )
                begin_fight(fighters[i], fight, all_dice[i], *source, levels, DRAWN)
            _observe_seats(a, b, fight, kind, sheets, chains, second_seat, observations, row)


@inlined
def _group_by_moves(
    fighters: Records,
    fights: Records,
    all_dice: Records,
    chains: Floats,
    choices: Ints,
    queue: Records,
    heads: Ints,
    begin: int,
    end: int,
) -> None:
    """Settle each fight's choices, and put it in the linked list of its group.

    `heads[group]` is the first fight of a list, and `queue[fight].next` the one after that fight.
    """
    for group in range(GROUPS):
        heads[group] = _NO_FIGHT
    for i in range(_unsigned(begin), _unsigned(end)):
        a, b, fight, dice = fighters[i, 0], fighters[i, 1], fights[i], all_dice[i]
        group = _RESTARTS
        if fight.result == ONGOING:
            both_chains = chains[_unsigned(fight.pairing)]
            choice_a = settled(choices[0, i], a, both_chains[0], dice)
            choice_b = settled(choices[1, i], b, both_chains[1], dice)
            queue[i].choice_a = choice_a
            queue[i].choice_b = choice_b
            group = real_move(a, choice_a) * _REAL_MOVES + real_move(b, choice_b)
        queue[i].next = heads[_unsigned(group)]
        heads[_unsigned(group)] = i


@inlined
def _report_turn(
    me: Fighter,
    foe: Fighter,
    fight: Fight,
    won: int,
    lost: int,
    context: int,
    row: int,
    rewards: Floats,
    ended: Bools,
    report: Ints,
) -> None:
    report[0, row], report[1, row], report[2, row] = me.move, foe.move, context
    rewards[row] = int(fight.result == won) - int(fight.result == lost)
    ended[0, row] = (fight.result != ONGOING) & (fight.result != CUT_OFF)
    ended[1, row] = fight.result == CUT_OFF


@inlined
def _observe_seats(
    a: Fighter,
    b: Fighter,
    fight: Fight,
    kind: int,
    sheets: Observations,
    chains: Floats,
    second_seat: Any,
    out: Observations,
    row: int,
) -> None:
    own = _unsigned(fight.pairing)
    observe(a, b, kind, sheets[own, 0], chains[own, 1], out[row])
    if second_seat is not None:
        observe(b, a, kind, sheets[own, 1], chains[own, 0], out[row + _unsigned(1)])


@kernel
def restart_first_fight(
    fighters: Records,
    fights: Records,
    dice: Records,
    starts: Any,
    spans: Any,
    thresholds: Floats,
    chains: Floats,
    sheets: Observations,
    levels: Any,
    kind: int,
    observation: Observations,
) -> int:
    """Reset a lone fight in one call, and return its context."""
    begin_fight(
        fighters[0], fights[0], dice[0], starts, spans, thresholds, chains, sheets, levels, DRAWN
    )
    row = fights[0].pairing
    observe(fighters[0, 0], fighters[0, 1], kind, sheets[row, 0], chains[row, 1], observation)
    return context_of(fights[0], levels)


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
    """Play one turn of a lone fight in one call, and return the result and both moves."""
    a, b, fight, dice = fighters[0, 0], fighters[0, 1], fights[0], all_dice[0]
    choice_a = settled(choice_a, a, chains[fight.pairing, 0], dice)
    choice_b = settled(choice_b, b, chains[fight.pairing, 1], dice)
    advance(a, b, fight, dice, choice_a, choice_b, max_turns)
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
        fight.lines[seat], first = 0, playbooks[fight.players, seat]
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
def write_real_moves(fighters: Records, moves: Ints) -> None:
    for i in range(len(fighters)):
        for choice in range(4):
            moves[i, choice] = real_move(fighters[i, 0], choice)


@kernel
def recall_fights(seen: Observations, fighters: Records) -> None:
    """Decode observations into life, mana and stun, for as many seats as `fighters` has."""
    for i in range(len(seen)):
        for seat in range(fighters.shape[1]):
            recall_vitals(fighters[i, seat], seat * VITALS_SIZE, seen[i])


@kernel
def recall_states(seen: Observations, fighters: Records) -> None:
    """Decode `full` observations into fighters that hold the stats of their sheets."""
    for i in range(len(seen)):
        recall(fighters[i, 0], 0, seen[i])
        recall(fighters[i, 1], 1, seen[i])
        swap_stats(fighters[i, 0], fighters[i, 1])
