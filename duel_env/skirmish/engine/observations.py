"""What a side sees. docs/environments/skirmish.md describes each name."""

from duel_env.common.arrays import Observations
from duel_env.jit.compiling import helper, inlined
from duel_env.jit.tally import ONGOING
from duel_env.skirmish.engine.actions import (
    CHARACTERS,
    KIND_NAMES,
    MAGIC,
    PHYSICAL,
    ROLL_KINDS,
    SLOTS,
    SPIRIT_NAMES,
)
from duel_env.skirmish.engine.state import NOBODY, Fight, Unit, index_of, is_pet

_UNIT = (
    *("present", "acting", "life", "stunned", "guarding", "guarded", "buffed", "debuffed"),
    *(f"charge_{kind}" for kind in KIND_NAMES[:ROLL_KINDS]),
    *SPIRIT_NAMES,
)
_CHARACTER = (
    *("wait", "stealth", "can_hide", "shield_physical", "shield_magic", "can_shield"),
    *("control_cooldown", "heal_cooldown", "heavy", "wrecked", "fleeing", "fled"),
)
_GUARDED, _CHARGES, _SPIRITS = (_UNIT.index(name) for name in ("guarded", "charge_attack", "earth"))
_WAIT, _FLED = (len(_UNIT) + _CHARACTER.index(name) for name in ("wait", "fled"))
_PET_SIZE, _CHARACTER_SIZE = len(_UNIT), len(_UNIT) + len(_CHARACTER)
_SIDE_SIZE = CHARACTERS * (_CHARACTER_SIZE + _PET_SIZE)

OBSERVATION_NAMES = (
    *(
        f"{side}_{slot}_{name}"
        for side in ("ally", "enemy")
        for slot in range(SLOTS)
        for name in (_UNIT + _CHARACTER if slot < CHARACTERS else _UNIT)
    ),
    "round",
    "swapped",
)


@helper
def observe(fight: Fight, side: int, out: Observations) -> None:
    """Write the view of `side`, its own units first. Units that are out are all zeros."""
    battle = fight.battle
    for index in range(len(out)):
        out[index] = 0
    for unit in fight.units:
        if unit.present:
            _write_unit(fight, unit, out[_offset(unit.side != side, unit.slot) :])
            guarded = (
                unit.guarding != NOBODY and fight.units[unit.side * SLOTS + unit.guarding].present
            )
            if guarded and not unit.stunned and unit.stealth == 0:
                out[_offset(unit.side != side, unit.guarding) + _GUARDED] = 1
    for place in range(battle.order_size):
        unit = fight.units[battle.order[place]]
        at = _offset(unit.side != side, unit.slot)
        wait = place - battle.position + (battle.order_size if place < battle.position else 0)
        out[at + _WAIT] = wait / SLOTS if unit.present else 0.0
        out[at + _FLED] = unit.fled
    out[2 * _SIDE_SIZE] = min(1.0, battle.round / battle.max_rounds)
    out[2 * _SIDE_SIZE + 1] = battle.swapped


@inlined
def _offset(is_enemy: bool, slot: int) -> int:
    pets_before = max(0, slot - CHARACTERS)
    return is_enemy * _SIDE_SIZE + (slot - pets_before) * _CHARACTER_SIZE + pets_before * _PET_SIZE


@inlined
def _squash(amount: int, half: int) -> float:
    """Map an amount from 0 up onto 0..1, with `half` at the middle."""
    return amount / (amount + half) if amount > 0 else 0.0


@inlined
def _write_unit(fight: Fight, unit: Unit, out: Observations) -> None:
    battle = fight.battle
    out[0] = 1
    out[1] = battle.actor == index_of(unit) and battle.result == ONGOING
    out[2] = 0.0 if unit.wrecked else unit.life / unit.max_life
    out[3] = unit.stunned
    out[4] = (unit.guarding + 1) / SLOTS
    out[6], out[7] = _squash(unit.boost, 20), _squash(-unit.boost, 20)
    out[_CHARGES + unit.charge_kind] = _squash(unit.charge, 20)
    if is_pet(unit):
        out[_SPIRITS + unit.spirit] = 1
        return
    if unit.spirits:
        for spirit in range(len(SPIRIT_NAMES)):
            out[_SPIRITS + spirit] = unit.spirits >> spirit & 1
    out[_WAIT + 1], out[_WAIT + 2] = unit.stealth / 2, unit.stealth_length > 0
    out[_WAIT + 3], out[_WAIT + 4] = unit.shield == PHYSICAL, unit.shield == MAGIC
    out[_WAIT + 5] = unit.shields != 0
    out[_WAIT + 6] = _squash(unit.control_from - battle.round, 2)
    out[_WAIT + 7] = _squash(unit.heal_from - battle.round, 2)
    out[_WAIT + 8], out[_WAIT + 9], out[_WAIT + 10] = unit.heavy, unit.wrecked, unit.fleeing
