"""The kernels behind every duel environment: many fights, one turn at a time."""

from typing import Any

from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.duel.engine.choices import chain_in_force, draw_move
from duel_env.duel.engine.clauses import NO_PLAYBOOK, find_play
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.engine.observations import VITALS_SIZE, observe, recall, recall_vitals
from duel_env.duel.engine.opening import swap_stats
from duel_env.duel.engine.starts import DRAWN, Fight, begin_fight, context_of
from duel_env.duel.engine.turn import is_forced, play_turn, real_move
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.dice import RandomDice
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN

BY_CHAIN = -1  # In place of a choice: draw it from the fighter's chain.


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
    first: int,
    last: int,
) -> None:
    """Play a turn of each fight from `first` up to `last`, or restart it if it was over.

    `ended` gets terminated and truncated, and `report` both real moves and the context. With
    `restart_at_once`, a fight that ends leaves its last view in `final_observations`. Unless
    `second_seat` is None, for which Numba compiles no branch, a fight has two rows in each.
    """
    source = starts, spans, thresholds, chains, sheets
    for i in range(max(first, 0), last):  # Numba then knows that no index counts from the end.
        a, b, fight, dice = fighters[i, 0], fighters[i, 1], fights[i], all_dice[i]
        if fight.result == ONGOING:
            advance(a, b, fight, dice, chains, choices[0, i], choices[1, i], max_turns)
        else:
            begin_fight(fighters[i], fight, dice, *source, levels, DRAWN)
        row, context = i if second_seat is None else 2 * i, context_of(fight, levels)
        _report_turn(a, b, fight, WIN, LOSS, context, row, rewards, ended, report)
        if second_seat is not None:
            _report_turn(b, a, fight, LOSS, WIN, context, row + 1, rewards, ended, report)
        if restart_at_once and fight.result != ONGOING:
            _observe_seats(a, b, fight, kind, sheets, chains, second_seat, final_observations, row)
            begin_fight(fighters[i], fight, dice, *source, levels, DRAWN)
        _observe_seats(a, b, fight, kind, sheets, chains, second_seat, observations, row)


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
    own = fight.pairing
    observe(a, b, kind, sheets[own, 0], chains[own, 1], out[row])
    if second_seat is not None:
        observe(b, a, kind, sheets[own, 1], chains[own, 0], out[row + 1])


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
