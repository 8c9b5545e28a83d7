"""What a seat sees. docs/environments/duel.md describes each index."""

import math
from typing import Any

import numpy as np

from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.duel.engine.choices import chain_in_force
from duel_env.duel.engine.fighter import (
    MOST_RISES,
    STUN_LIMIT,
    TAUNTED,
    TAUNTER,
    Fighter,
)
from duel_env.duel.engine.opening import full_life
from duel_env.duel.engine.ratios import RATIOS, share, write_ratios
from duel_env.duel.engine.traits import ONCE_A_FIGHT
from duel_env.duel.moves import MOVE_NAMES
from duel_env.duel.powers import Power
from duel_env.jit.compiling import helper, inlined, kernel

_POWERS = len(Power)
_VITALS = ("life", "mana", "stun_points", "stunned")
_CONDITION = (
    *("taunted", "taunter", "rises"),
    *(f"{power}_spent" for power in Power if power.bit in ONCE_A_FIGHT),
    *(f"has_{power}" for power in Power),
)
_FIRST_SPENT = _CONDITION.index("rises") + 1
_FIRST_HELD = _FIRST_SPENT + len(ONCE_A_FIGHT)
_CHAIN = ("chain_attack", "chain_defend", "chain_charge", "chain_fireball")
_LAST_MOVE = tuple(f"last_{move}" for move in MOVE_NAMES)
_SHEET = (
    *("sheet_hp", "sheet_attack", "sheet_damage", "sheet_armour"),
    *("sheet_max_mana", "sheet_mana_speed"),
    *_CHAIN,
    *(f"sheet_{power}" for power in Power),
)
VITALS_SIZE, CONDITION_SIZE, SHEET_SIZE = len(_VITALS), len(_CONDITION), len(_SHEET)
BASIC_SIZE = 2 * VITALS_SIZE
SHEETS_START = BASIC_SIZE + 2 * CONDITION_SIZE
FULL_SIZE = SHEETS_START + 2 * SHEET_SIZE

_RATIOS_SIZE, _LAST_MOVE_SIZE = len(RATIOS), len(_LAST_MOVE)
_RATIOS_END = SHEETS_START + 2 * _RATIOS_SIZE + 1
_STAT_SCALE = math.log1p(math.log1p(1_000_000))


def _of_both(*groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(seat + name for group in groups for seat in ("", "opponent_") for name in group)


_RATIO_NAMES = (*_of_both(_VITALS, _CONDITION, RATIOS), "mana_lead")
# A model's kind is told by its size, frames stacked or not: the last two sizes are odd for that.
OBSERVATION_NAMES = {
    "basic": _of_both(_VITALS),
    "full": _of_both(_VITALS, _CONDITION, _SHEET),
    "relative": (*_RATIO_NAMES, *(f"opponent_{name}" for name in _CHAIN)),
    "hidden": (*_RATIO_NAMES, *_of_both(_LAST_MOVE)),
}
KINDS = {name: number for number, name in enumerate(OBSERVATION_NAMES)}
BASIC, FULL, RELATIVE, HIDDEN = KINDS.values()


@helper
def _scale_stat(stat: int) -> float:
    """0..1,000,000 onto 0..1, with half of the range for the ordinary values, up to 15."""
    return math.log1p(math.log1p(stat)) / _STAT_SCALE


def unscale_stats(scaled: Observations) -> Ints:
    """Undo `_scale_stat`, as far as 32 bits allow."""
    logs = scaled.astype(np.float64) * _STAT_SCALE
    return np.asarray(np.rint(np.expm1(np.expm1(logs))), np.int64)


@inlined
def observe(
    me: Fighter,
    foe: Fighter,
    kind: int,
    sheets: Observations,
    foes_chains: Floats,
    out: Observations,
) -> None:
    """Write `me`'s observation of that `kind`, for which `out` must have room."""
    _write_vitals(me, out, 0)
    _write_vitals(foe, out, VITALS_SIZE)
    if kind != BASIC:
        _write_condition(me, out, BASIC_SIZE)
        _write_condition(foe, out, BASIC_SIZE + CONDITION_SIZE)
        if kind == FULL:
            for index in range(2 * SHEET_SIZE):
                out[SHEETS_START + index] = sheets[index]
        else:
            _write_relative(me, foe, kind, foes_chains, out)


@helper
def _write_relative(
    me: Fighter, foe: Fighter, kind: int, foes_chains: Floats, out: Observations
) -> None:
    write_ratios(me, foe, out[SHEETS_START:])
    write_ratios(foe, me, out[SHEETS_START + _RATIOS_SIZE :])
    lead = 2 * (me.mana - foe.mana)
    out[_RATIOS_END - 1] = 0.5 + 0.5 * np.sign(lead) * share(abs(lead), me.hp + foe.hp)
    if kind == RELATIVE:
        for move in range(4):
            out[_RATIOS_END + move] = foes_chains[chain_in_force(foe), move]
    else:
        for move in range(_LAST_MOVE_SIZE):
            out[_RATIOS_END + move] = me.move == move
            out[_RATIOS_END + _LAST_MOVE_SIZE + move] = foe.move == move


@kernel
def write_all_sheets(fighters: Records, chains: Floats, out: Observations) -> None:
    for row in range(len(fighters)):
        for seat in range(2):
            write_sheets(fighters[row], chains[row], seat, out[row, seat])


@helper
def write_sheets(pair: Records, chains: Floats, seat: int, out: Observations) -> None:
    """The part of `full` that never changes, from a pair before its opening powers."""
    for at, whose in ((0, seat), (SHEET_SIZE, 1 - seat)):
        me = pair[whose]
        hp: Any = np.int32(
            full_life(me, pair[1 - whose])
        )  # That of which life is shown as a share.
        stats = hp, me.attack, me.damage, me.armour, me.max_mana, me.mana_speed
        for index, stat in enumerate(stats):
            out[at + index] = _scale_stat(stat)
        for move in range(4):
            out[at + len(stats) + move] = chains[whose, 0, move]
        for power in range(_POWERS):
            out[at + len(stats) + 4 + power] = (me.powers >> power) & 1


@inlined
def _write_vitals(me: Fighter, out: Observations, at: int) -> None:
    out[at] = np.float32(me.life) / np.float32(me.hp)
    out[at + 1] = np.float32(me.mana) / np.float32(me.max_mana)
    out[at + 2] = me.stun_points / (STUN_LIMIT - 1)
    out[at + 3] = me.stunned


@inlined
def _write_condition(me: Fighter, out: Observations, at: int) -> None:
    out[at] = me.taunt_role == TAUNTED
    out[at + 1] = me.taunt_role == TAUNTER
    out[at + 2] = me.rises / MOST_RISES
    for flag, bit in enumerate(ONCE_A_FIGHT):
        out[at + _FIRST_SPENT + flag] = me.spent & bit != 0
    for power in range(_POWERS):
        out[at + _FIRST_HELD + power] = (me.powers >> power) & 1


@inlined
def recall(me: Fighter, seat: int, seen: Observations) -> None:
    """Undo `observe`: set the state of `me`, whose stats are known, from a full observation."""
    recall_vitals(me, seat * VITALS_SIZE, seen)
    at = BASIC_SIZE + seat * CONDITION_SIZE
    me.taunt_role = TAUNTED * (seen[at] > 0) + TAUNTER * (seen[at + 1] > 0)
    me.rises = int(seen[at + 2] * MOST_RISES + 0.5)
    me.spent = 0
    for flag, bit in enumerate(ONCE_A_FIGHT):
        me.spent |= bit * (seen[at + _FIRST_SPENT + flag] > 0)
    me.powers = 0
    for power in range(_POWERS):
        me.powers |= int(seen[at + _FIRST_HELD + power] > 0) << power


@inlined
def recall_vitals(me: Fighter, at: int, seen: Observations) -> None:
    me.life = int(float(seen[at]) * me.hp + 0.5)
    me.mana = int(float(seen[at + 1]) * me.max_mana + 0.5)
    me.stun_points = int(seen[at + 2] * (STUN_LIMIT - 1) + 0.5)
    me.stunned = seen[at + 3] > 0
