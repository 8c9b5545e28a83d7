"""Drawing heroes. The ranges, and the order of the rolls, are frozen with `DuelLevels-v0`."""

from typing import Annotated

import numpy as np

from duel_env.common.arrays import Ints, Records
from duel_env.duel.moves import Move
from duel_env.duel.powers import Power
from duel_env.jit.compiling import helper, inlined, kernel
from duel_env.jit.dice import RandomDice, roll, seed_fight
from duel_env.jit.records import Int32, record_dtype

_POWERS, _MOVES = len(Power), len(Move)

# The least and the most of each: hp, attack, damage, armour, max_mana, mana_speed, the number of
# powers, the number of links, and a link's percentage.
_USUAL = (16, 32), (3, 10), (2, 4), (2, 4), (6, 12), (3, 8), (0, 2), (4, 4), (5, 70)
_STRONG = (24, 40), (5, 12), (3, 6), (2, 4), (8, 14), (5, 10), (1, 3), (4, 4), (5, 70)
_VARIED = (10, 50), (1, 14), (1, 7), (1, 5), (3, 24), (1, 12), (0, 4), (1, 4), (5, 95)
_POWER_COUNT, _LINK_COUNT, _PERCENT = range(6, 9)

# A tier gives the ranges of both seats, and has dice of its own. VARIED is not a difficulty: it
# shows the generalist heroes that no level has.
EASY, HARD, NAMED, VARIED = range(4)
_RANGES = np.array([(_USUAL, _USUAL), (_USUAL, _STRONG), (_USUAL, _USUAL), (_VARIED, _VARIED)])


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


SHEET = record_dtype(Sheet)


@kernel
def draw_sheets(tier: int, number: int, all_dice: Records, sheets: Records) -> None:
    draw_level(tier, number, all_dice[0], sheets)


@helper
def draw_level(tier: int, number: int, dice: RandomDice, sheets: Records) -> None:
    """Fill in both `sheets`. `dice` are left as they were."""
    state = dice.state
    seed_fight(dice, tier, number)
    for seat in range(2):
        _draw_sheet(sheets[seat], _RANGES[tier, seat], dice)
    dice.state = state


@inlined
def _draw_sheet(sheet: Sheet, ranges: Ints, dice: RandomDice) -> None:
    sheet.hp = _within(ranges[0], dice)
    sheet.attack = _within(ranges[1], dice)
    sheet.damage = _within(ranges[2], dice)
    sheet.armour = _within(ranges[3], dice)
    sheet.max_mana = _within(ranges[4], dice)
    sheet.mana_speed = _within(ranges[5], dice)
    sheet.powers = 0
    for _ in range(_within(ranges[_POWER_COUNT], dice)):
        sheet.powers |= 1 << _another(_POWERS, sheet.powers, dice)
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
