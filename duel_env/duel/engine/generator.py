"""Drawing heroes. The order of the rolls is frozen with `DuelLevels-v0`."""

from typing import Annotated

import numpy as np

from duel_env.common.arrays import Ints, Records
from duel_env.duel.moves import Move
from duel_env.duel.powers import Power
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import RandomDice, roll, seed_fight
from duel_env.jit.records import Int32, record_dtype

_POWERS, _MOVES = len(Power), len(Move)

# A seat's ranges are the least and the most of each stat, in the order of `Sheet`, and then of:
_POWER_COUNT, _LINK_COUNT, _PERCENT, _RANGES = range(6, 10)


class Tier:
    """What levels are drawn from."""

    seed: Int32  # Of its dice.
    without: Int32  # The powers that are never drawn.
    ranges: Annotated[Ints, (np.int32, (2, _RANGES, 2))]  # By seat.


class Sheet:
    hp: Int32
    attack: Int32
    damage: Int32
    armour: Int32
    max_mana: Int32
    mana_speed: Int32
    powers: Int32
    moves: Annotated[Ints, (np.int8, (_MOVES,))]  # The chain's links.
    percents: Annotated[Ints, (np.int8, (_MOVES,))]  # 0 past its last one.


TIER, SHEET = record_dtype(Tier), record_dtype(Sheet)


@kernel
def draw_sheets(tiers: Records, number: int, all_dice: Records, sheets: Records) -> None:
    draw_level(tiers[0], number, all_dice[0], sheets)


@helper
def draw_level(tier: Tier, number: int, dice: RandomDice, sheets: Records) -> None:
    """Fill in both `sheets`. `dice` are left as they were."""
    state = dice.state
    seed_fight(dice, tier.seed, number)
    for seat in range(2):
        _draw_sheet(sheets[seat], tier.ranges[seat], tier.without, dice)
    dice.state = state


@inlined
def _draw_sheet(sheet: Sheet, ranges: Ints, without: int, dice: RandomDice) -> None:
    sheet.hp = _within(ranges[0], dice)
    sheet.attack = _within(ranges[1], dice)
    sheet.damage = _within(ranges[2], dice)
    sheet.armour = _within(ranges[3], dice)
    sheet.max_mana = _within(ranges[4], dice)
    sheet.mana_speed = _within(ranges[5], dice)
    sheet.powers = 0
    for _ in range(_within(ranges[_POWER_COUNT], dice)):
        sheet.powers |= 1 << _another(_POWERS, sheet.powers | without, dice)
    links, played = _within(ranges[_LINK_COUNT], dice), 0
    for link in range(_MOVES):
        move = _another(_MOVES, played, dice)
        played |= 1 << move
        sheet.moves[link] = move
        sheet.percents[link] = _within(ranges[_PERCENT], dice) * (link < links)


@helper
def _within(ends: Ints, dice: RandomDice) -> int:
    return int(ends[0] + roll(dice, ends[1] - ends[0] + 1) - 1)


@helper
def _another(count: int, taken: int, dice: RandomDice) -> int:
    """A number below `count` whose bit is not in `taken`."""
    while True:
        number = roll(dice, count) - 1
        if not taken >> number & 1:
            return number
