"""The kernels of `DuelLevels-v0`. Each fight has a pairing of its own, made when it starts."""

from typing import Annotated

from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.engine.generator import Sheet, draw_level
from duel_env.duel.engine.observations import observe, write_sheets
from duel_env.duel.engine.opening import start_fight
from duel_env.duel.engine.step import BY_CHAIN, Fight, advance, draw_place, tell_step
from duel_env.duel.engine.turn import begin_turn
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import RandomDice, roll
from duel_env.jit.records import Int64, record_dtype
from duel_env.jit.tally import ONGOING

DRAWN = -1  # In place of a level's number: draw one.


class Span:
    """`count` levels in a row, from which a fight may draw its own."""

    tier: Int64
    first: Int64
    count: Int64


class Level:
    tier: Int64
    number: Int64
    sheets: Annotated[Records, (record_dtype(Sheet), (2,))]


SPAN, LEVEL = record_dtype(Span), record_dtype(Level)


@helper
def _restart(
    pair: Records,
    fight: Fight,
    dice: RandomDice,
    level: Level,
    chains: Floats,
    sheets: Observations,
    span: Span,
    number: int,
) -> None:
    level.tier = span.tier
    level.number = span.first + roll(dice, span.count) - 1 if number == DRAWN else number
    draw_level(level.tier, level.number, dice, level.sheets)
    for seat in range(2):
        _enter(level.sheets[seat], pair[seat], chains[seat, 0])
    if len(sheets):
        write_sheets(pair, chains, 0, sheets)
    start_fight(pair, chains)
    fight.turns, fight.result = 0, ONGOING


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


@kernel
def restart_levels(
    fighters: Records,
    fights: Records,
    all_dice: Records,
    levels: Records,
    chains: Floats,
    sheets: Observations,
    spans: Records,
    thresholds: Floats,
    chosen: Ints,
    numbers: Ints,
) -> None:
    """Fight `i` gets level `numbers[i]`, which may be DRAWN."""
    for i in chosen:
        dice = all_dice[i]
        span = spans[draw_place(thresholds, dice)]
        _restart(fighters[i], fights[i], dice, levels[i], chains[i], sheets[i, 0], span, numbers[i])


@kernel
def step_levels(
    fighters: Records,
    fights: Records,
    all_dice: Records,
    levels: Records,
    chains: Floats,
    sheets: Observations,
    spans: Records,
    thresholds: Floats,
    actions: Ints,
    max_turns: int,
    restart_at_once: bool,
    kind: int,
    observations: Observations,
    final_observations: Observations,
    rewards: Floats,
    ended: Bools,
    report: Ints,
) -> None:
    """As `step_fights`, with the level in place of the pairing."""
    for i in range(len(fights)):
        pair, fight, dice, level = fighters[i], fights[i], all_dice[i], levels[i]
        a, b, own_chains, own_sheets = pair[0], pair[1], chains[i], sheets[i, 0]
        if fight.result == ONGOING:
            advance(a, b, fight, dice, chains, actions[i], BY_CHAIN, max_turns)
        else:
            span = spans[draw_place(thresholds, dice)]
            _restart(pair, fight, dice, level, own_chains, own_sheets, span, DRAWN)
        tell_step(a, b, fight, level.number, i, rewards, ended, report)
        if restart_at_once and fight.result != ONGOING:
            observe(a, b, kind, own_sheets, own_chains[1], final_observations[i])
            span = spans[draw_place(thresholds, dice)]
            _restart(pair, fight, dice, level, own_chains, own_sheets, span, DRAWN)
        observe(a, b, kind, own_sheets, own_chains[1], observations[i])
