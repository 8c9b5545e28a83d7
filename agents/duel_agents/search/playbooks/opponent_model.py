"""A tabular model of an opponent that compiled code cannot ask, such as a neural network.

The playbook search plays its fights in compiled code, which can run only scripts: chains (fixed
move probabilities) and playbooks (if-then lines). Any other opponent is first watched in real
fights. Its mean move probabilities are kept for each bucket of states, and the search draws its
moves from that table. A pairing is the hero against one opponent.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.simulation.visits import watch
from duel_env import Matchup, Move, Playbook
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.common.seeds import derive_seed
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.matchup import is_script
from duel_env.jit.compiling import inlined, kernel

NOT_MODELLED = -1  # An opponent on a chain or a playbook, which compiled code plays itself.

_LEVELS = 16  # Into which each life and each mana is cut. A bucket is one level of all four.
_PRIOR_TURNS = 0.5  # The weight, in turns, of the coarser mean that smooths a bucket.


class OpponentModel:
    """Each such opponent's mean probabilities by both lives and manas, as far as it was watched.

    It only guides a search: no score that is shown comes from it.

    Args:
        matchup: Has the opponents.

    Attributes:
        model_of: For each pairing, the number of its opponent's model, or `NOT_MODELLED`.
        probabilities: By `[model, bucket, choice]`. `learn` changes them in place.
    """

    def __init__(self, matchup: Matchup) -> None:
        modelled = [
            index
            for index, pairing in enumerate(matchup.pairings)
            if not is_script(pairing.opponent_policy)
        ]
        self._pairings = [matchup.pairings[index] for index in modelled]
        self.model_of = np.full(len(matchup.pairings), NOT_MODELLED)
        self.model_of[modelled] = range(len(modelled))
        self.probabilities = np.ones((len(modelled), _LEVELS**4, len(Move)), np.float32)
        self._counts = np.zeros_like(self.probabilities)

    def learn(self, playbooks: Sequence[Playbook], turns: int, seed: int, budget: Budget) -> None:
        """Watch the real opponents against `playbooks`, for about `turns` in all."""
        for model, pairing in enumerate(self._pairings):
            # Swapped, since it is the first seat that is watched.
            facing = tuple(replace(pairing, policy=each).swapped() for each in playbooks)
            own_turns = turns // len(self._pairings) + 1
            visits = watch(Matchup(facing), own_turns, derive_seed(seed, model), budget)
            buckets = np.empty(len(visits.fighters), np.int64)
            _write_buckets(visits.fighters, buckets)
            np.add.at(self._counts[model], buckets, visits.probabilities)
            self.probabilities[model] = _smoothed(self._counts[model])


def _smoothed(counts: Floats) -> Floats:
    """Probabilities from `[bucket, choice]` counts.

    Each bucket is shrunk towards the mean for its manas, and that towards the mean of all turns.
    """
    by_lives_and_manas = counts.reshape(_LEVELS**2, _LEVELS**2, len(Move))
    by_manas = by_lives_and_manas.sum(axis=0)
    overall = by_lives_and_manas.sum(axis=(0, 1))
    mean = np.full(len(Move), 1 / len(Move))
    for finer in (overall, by_manas, by_lives_and_manas):
        mean = (finer + _PRIOR_TURNS * mean) / (finer.sum(axis=-1, keepdims=True) + _PRIOR_TURNS)
    return mean.reshape(-1, len(Move))


@inlined
def bucket_of(me: Fighter, foe: Fighter) -> int:
    """The bucket of a state, as the modelled fighter `me` sees it."""
    lives = _level(me.life, me.hp) * _LEVELS + _level(foe.life, foe.hp)
    manas = _level(me.mana, me.max_mana) * _LEVELS + _level(foe.mana, foe.max_mana)
    return lives * _LEVELS**2 + manas


@inlined
def _level(value: int, most: int) -> int:
    return value * _LEVELS // (most + 1)


@kernel
def _write_buckets(fighters: Records, buckets: Ints) -> None:
    for i in range(len(fighters)):
        buckets[i] = bucket_of(fighters[i, 0], fighters[i, 1])
