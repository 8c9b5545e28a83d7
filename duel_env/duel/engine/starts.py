"""How a fight of a batch begins: on a pairing of a pool, or on a level that is made then."""

from typing import Annotated, Any

import numpy as np

from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.duel.engine.fighter import RULESET, Fighter, Ruleset
from duel_env.duel.engine.generator import TIER, Sheet, Tier, draw_level
from duel_env.duel.engine.observations import write_sheets
from duel_env.duel.engine.opening import start_fight
from duel_env.duel.engine.turn import begin_turn
from duel_env.jit.compiling import helper, inlined
from duel_env.jit.dice import RandomDice, roll, uniform
from duel_env.jit.records import Int8, Int32, Int64, record_dtype
from duel_env.jit.tally import ONGOING

DRAWN = -1  # In place of a pairing's row or a level's number: draw one.


class Fight:
    pairing: Int32  # The fight's row of `chains` and of `sheets`.
    players: Int32  # Its row of the playbooks and policies.
    turns: Int32
    result: Int8
    lines: Annotated[Ints, (np.int8, (2,))]  # Of each seat's playbook, last turn: from 1, or 0.


class Span:
    """`count` levels in a row, from which a fight may draw its own, and who plays them."""

    tier: Annotated[Tier, TIER]
    rules: Annotated[Ruleset, RULESET]
    first: Int64
    count: Int64
    players: Int64
    opponent_chain: Annotated[Floats, (np.float64, (4,))]  # All 0 to keep the level's own.


class Level:
    number: Int64
    sheets: Annotated[Records, (record_dtype(Sheet), (2,))]


FIGHT, SPAN, LEVEL = record_dtype(Fight), record_dtype(Span), record_dtype(Level)


@inlined
def begin_fight(
    pair: Records,
    fight: Fight,
    dice: RandomDice,
    starts: Any,
    spans: Any,
    thresholds: Floats,
    chains: Floats,
    sheets: Observations,
    levels: Any,
    asked: int,
) -> None:
    """A pool has `starts`, the fighters of each pairing. Levels have `spans` and `levels`.

    The others are None, and Numba compiles no branch for them.
    """
    if starts is not None:
        row = _draw_place(thresholds, dice) if asked == DRAWN else asked
        fight.pairing = fight.players = row
        pair[0], pair[1] = starts[row, 0], starts[row, 1]
    if spans is not None:
        row, span = fight.pairing, spans[_draw_place(thresholds, dice)]
        fight.players = span.players
        _make_level(pair, dice, levels[row], chains[row], sheets[row], span, asked)
    fight.turns, fight.result = 0, ONGOING


@inlined
def context_of(fight: Fight, levels: Any) -> int:
    """The fight's level, or else its pairing."""
    if levels is not None:
        return levels[fight.pairing].number  # type: ignore[no-any-return]
    return fight.pairing


@inlined
def _draw_place(thresholds: Floats, dice: RandomDice) -> int:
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


@helper
def _make_level(
    pair: Records,
    dice: RandomDice,
    level: Level,
    chains: Floats,
    sheets: Observations,
    span: Span,
    number: int,
) -> None:
    level.number = span.first + roll(dice, span.count) - 1 if number == DRAWN else number
    draw_level(span.tier, level.number, dice, level.sheets)
    for seat in range(2):
        _enter(level.sheets[seat], pair[seat], chains[seat, 0])
        pair[seat].rules = span.rules
    given = span.opponent_chain
    if given[0] + given[1] + given[2] + given[3] > 0:
        for move in range(len(given)):
            chains[1, 0, move] = given[move]
    for seat in range(len(sheets) if sheets.shape[1] else 0):
        write_sheets(pair, chains, seat, sheets[seat])
    start_fight(pair, chains)


@inlined
def _enter(sheet: Sheet, me: Fighter, probabilities: Floats) -> None:
    me.hp, me.attack, me.damage, me.armour = sheet.hp, sheet.attack, sheet.damage, sheet.armour
    me.max_mana, me.mana_speed, me.powers = sheet.max_mana, sheet.mana_speed, sheet.powers
    begin_turn(me, 0)  # Wipes the last fight's last turn.
    reached = 1.0
    for link in range(len(probabilities)):
        probabilities[sheet.moves[link]] = reached * (sheet.percents[link] / 100)
        reached *= 1 - sheet.percents[link] / 100
    total = probabilities[0] + probabilities[1] + probabilities[2] + probabilities[3]
    for move in range(len(probabilities)):
        probabilities[move] /= total
