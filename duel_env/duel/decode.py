"""Decoding `full` observations back into the engine's records of the two heroes.

The `full` observation determines the state of a fight. So a player that needs life and mana in
points, such as a playbook, can still be used as a policy on observations.
"""

import numpy as np

from duel_env.common.arrays import Observations, Records
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import OBSERVATION_NAMES, unscale_stats
from duel_env.duel.engine.step import recall_states
from duel_env.duel.hero import STATS
from duel_env.duel.rules import DEFAULT_RULES, Rules

# For each stat, the observation's columns for the hero and for the opponent.
_COLUMNS = {
    stat: [OBSERVATION_NAMES["full"].index(f"{seat}sheet_{stat}") for seat in ("", "opponent_")]
    for stat in STATS
}


def recall_fighters(observations: Observations, rules: Rules = DEFAULT_RULES) -> Records:
    """`[n, seat]` fighters, in the state that `full` observations show."""
    fighters = np.zeros((len(observations), 2), FIGHTER)
    fighters["rules"] = rules.record
    for stat, columns in _COLUMNS.items():
        fighters[stat] = unscale_stats(observations[:, columns])
    recall_states(observations, fighters)
    return fighters
