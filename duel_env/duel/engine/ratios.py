"""How a hero stands to its opponent, in numbers that mean the same for heroes of any size."""

import numpy as np

from duel_env.common.arrays import Observations
from duel_env.duel.engine.blows import attack_die
from duel_env.duel.engine.fighter import (
    CHARGE,
    DEEPEST_RAGE,
    FIREBALL,
    HEALING,
    Fighter,
    has,
)
from duel_env.duel.engine.turn import berserk_multiplier, real_move
from duel_env.duel.engine.wounds import healing_of, may_rise, rising_chance, through_armour
from duel_env.jit.compiling import helper, inlined
from duel_env.jit.dice import chance_higher

RATIOS = (
    *("hp_size", "life_size", "mana_size", "max_mana_size", "damage_size", "mana_speed_size"),
    *("healing_size", "blow_threat", "fireball_threat", "charged_threat"),
    *("guarded_blow_threat", "guarded_fireball_threat"),
    *("blow_kills", "fireball_kills", "guarded_fireball_kills"),
    *("blow_absorbed", "fireball_absorbed", "guard", "clash_chance", "rage", "rising_chance"),
    *("more_mana", "can_fireball", "can_charge"),
)


@helper
def write_ratios(me: Fighter, foe: Fighter, out: Observations) -> None:
    """`RATIOS`, for the turn that is about to be played."""
    rage, foes_rage = berserk_multiplier(me), berserk_multiplier(foe)
    blow, speed, armour = me.damage * rage, me.mana_speed * rage, foe.armour * foes_rage
    guarded_blow = through_armour(me, blow, armour)
    guarded_fireball = through_armour(me, me.mana, armour)
    both = me.hp + foe.hp
    out[0] = np.float32(me.hp) / np.float32(both)
    out[1] = np.float32(me.life) / np.float32(both)
    out[2] = share(2 * me.mana, both)
    out[3] = share(2 * me.max_mana, both)
    out[4] = share(2 * blow, both)
    out[5] = share(2 * speed, both)
    out[6] = share(2 * healing_of(me) * has(me, HEALING), both)
    out[7] = share(blow, foe.life)
    out[8] = share(me.mana, foe.life)
    out[9] = share(min(me.mana + speed, me.max_mana), foe.life)
    out[10] = share(guarded_blow, foe.life)
    out[11] = share(guarded_fireball, foe.life)
    out[12] = blow >= foe.life
    out[13] = me.mana >= foe.life
    out[14] = guarded_fireball >= foe.life
    out[15] = guarded_blow == 0
    out[16] = guarded_fireball == 0
    out[17] = 1 - share(1, me.armour * rage - 1)
    out[18] = chance_higher(attack_die(me, rage), attack_die(foe, foes_rage))
    out[19] = (rage - 1) / (DEEPEST_RAGE - 1)
    out[20] = rising_chance(me) if may_rise(me, foe) else 0.0
    out[21] = me.mana > foe.mana
    out[22] = real_move(me, FIREBALL) == FIREBALL
    out[23] = real_move(me, CHARGE) == CHARGE


@inlined
def share(part: int, rest: int) -> np.float32:
    """`part / rest` on a scale from 0 to 1, where equal amounts give a half."""
    return np.float32(part) / np.float32(max(1, part + rest))
