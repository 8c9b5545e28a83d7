"""From observations back to the fighters that they show."""

import numpy as np

from duel_env.common.arrays import Observations, Records
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import OBSERVATION_NAMES, unscale_stats
from duel_env.duel.engine.step import recall_fights


def recall_fighters(observations: Observations) -> Records:
    """`[n, seat]` fighters with the life, mana and stun of `full` observations."""
    fighters = np.zeros((len(observations), 2), FIGHTER)
    for stat in ("hp", "max_mana"):
        names = (f"sheet_{stat}", f"opponent_sheet_{stat}")
        columns = [OBSERVATION_NAMES["full"].index(name) for name in names]
        fighters[stat] = unscale_stats(observations[:, columns])
    recall_fights(observations, fighters)
    return fighters
