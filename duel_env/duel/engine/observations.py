"""What a seat sees. docs/environments.md describes each index."""

import math

import numpy as np

from duel_env.common.arrays import Ints, Observations
from duel_env.duel.engine.fighter import (
    HYPNOTIST,
    MOST_RISES,
    PADAWAN,
    STRATEGIST,
    STUN_LIMIT,
    TAUNTED,
    TAUNTER,
    Fighter,
)
from duel_env.duel.powers import Power
from duel_env.jit.compiling import inlined

_POWERS = len(Power)
_VITALS = ("life", "mana", "stun_points", "stunned")
_CONDITION = (
    *("taunted", "taunter", "rises", "strategist_spent", "hypnotist_spent", "padawan_spent"),
    *(f"has_{power}" for power in Power),
)
_SHEET = (
    *("sheet_hp", "sheet_attack", "sheet_damage", "sheet_armour"),
    *("sheet_max_mana", "sheet_mana_speed"),
    *("chain_attack", "chain_defend", "chain_charge", "chain_fireball"),
    *(f"sheet_{power}" for power in Power),
)
VITALS_SIZE, CONDITION_SIZE, SHEET_SIZE = len(_VITALS), len(_CONDITION), len(_SHEET)
BASIC_SIZE = 2 * VITALS_SIZE
SHEETS_START = BASIC_SIZE + 2 * CONDITION_SIZE
FULL_SIZE = SHEETS_START + 2 * SHEET_SIZE

_FULL_NAMES = tuple(
    f"{prefix}{name}"
    for group in (_VITALS, _CONDITION, _SHEET)
    for prefix in ("", "opponent_")
    for name in group
)
OBSERVATION_NAMES = {"basic": _FULL_NAMES[:BASIC_SIZE], "full": _FULL_NAMES}


def scale_stat(stat: int) -> float:
    """0..1,000,000 onto 0..1, with half of the range for the ordinary values, up to 15."""
    return math.log1p(math.log1p(stat)) / math.log1p(math.log1p(1_000_000))


def unscale_stats(scaled: Observations) -> Ints:
    """Undo `scale_stat`, as far as 32 bits allow."""
    logs = scaled.astype(np.float64) * math.log1p(math.log1p(1_000_000))
    return np.asarray(np.rint(np.expm1(np.expm1(logs))), np.int64)


@inlined
def observe(me: Fighter, foe: Fighter, sheets: Observations, out: Observations) -> None:
    """Write `me`'s observation, of the kind that `out` has room for."""
    _write_vitals(me, out, 0)
    _write_vitals(foe, out, VITALS_SIZE)
    if len(out) > BASIC_SIZE:
        _write_condition(me, out, BASIC_SIZE)
        _write_condition(foe, out, BASIC_SIZE + CONDITION_SIZE)
        for index in range(2 * SHEET_SIZE):
            out[SHEETS_START + index] = sheets[index]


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
    out[at + 3] = me.spent & STRATEGIST != 0
    out[at + 4] = me.spent & HYPNOTIST != 0
    out[at + 5] = me.spent & PADAWAN != 0
    for power in range(_POWERS):
        out[at + 6 + power] = (me.powers >> power) & 1


@inlined
def recall(me: Fighter, seat: int, seen: Observations) -> None:
    """Undo `observe`: set the state of `me`, whose stats are known, from a full observation."""
    recall_vitals(me, seat * VITALS_SIZE, seen)
    at = BASIC_SIZE + seat * CONDITION_SIZE
    me.taunt_role = TAUNTED * (seen[at] > 0) + TAUNTER * (seen[at + 1] > 0)
    me.rises = int(seen[at + 2] * MOST_RISES + 0.5)
    me.spent = STRATEGIST * (seen[at + 3] > 0) + HYPNOTIST * (seen[at + 4] > 0)
    me.spent += PADAWAN * (seen[at + 5] > 0)
    me.powers = 0
    for power in range(_POWERS):
        me.powers |= int(seen[at + 6 + power] > 0) << power


@inlined
def recall_vitals(me: Fighter, at: int, seen: Observations) -> None:
    me.life = int(float(seen[at]) * me.hp + 0.5)
    me.mana = int(float(seen[at + 1]) * me.max_mana + 0.5)
    me.stun_points = int(seen[at + 2] * (STUN_LIMIT - 1) + 0.5)
    me.stunned = seen[at + 3] > 0
