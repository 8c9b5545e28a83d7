"""A table that stands in, during a search, for an opponent that compiled code cannot ask."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.simulation.visits import watch
from duel_env import Matchup, Move, Playbook
from duel_env.common.arrays import Ints, Records
from duel_env.common.seeds import derive_seed
from duel_env.duel.engine.fighter import Fighter
from duel_env.duel.matchup import is_script
from duel_env.jit.compiling import inlined, kernel

_STEPS = 16  # Into which each life and mana is cut.
_PRIOR = 0.5  # The turns that a coarser mean counts for, in a cell that is seldom met.


class OpponentModel:
    """Each such opponent's mean probabilities by both lives and manas, as far as watched.

    No score that is shown comes from these.
    """

    def __init__(self, matchup: Matchup) -> None:
        asked = np.array([not is_script(p.opponent_policy) for p in matchup.pairings])
        self.table_of = np.where(asked, np.cumsum(asked) - 1, -1)
        self._pairings = [
            p for p, is_asked in zip(matchup.pairings, asked, strict=True) if is_asked
        ]
        self._seen = np.zeros((len(self._pairings), _STEPS**2, _STEPS**2, len(Move)), "f4")
        self.probabilities = np.ones((len(self._pairings), _STEPS**4, len(Move)), "f4")

    def learn(self, playbooks: Sequence[Playbook], turns: int, seed: int, budget: Budget) -> None:
        """Watch the real opponents against `playbooks`."""
        for table, (seen, pairing) in enumerate(zip(self._seen, self._pairings, strict=True)):
            facing = [replace(pairing, policy=each).swapped() for each in playbooks]
            share = turns // len(self._pairings) + 1
            visits = watch(Matchup(tuple(facing)), share, derive_seed(seed, table), budget)
            cells = np.empty(len(visits.fighters), np.int64)
            _find_habits(visits.fighters, cells)
            np.add.at(seen.reshape(-1, len(Move)), cells, visits.probabilities)
            mean = np.full(len(Move), 1 / len(Move))
            for counts in (seen.sum(axis=(0, 1)), seen.sum(axis=0), seen):
                mean = (counts + _PRIOR * mean) / (counts.sum(axis=-1, keepdims=True) + _PRIOR)
            self.probabilities[table] = mean.reshape(-1, len(Move))


@inlined
def habit_in(me: Fighter, foe: Fighter) -> int:
    lives = _step(me.life, me.hp) * _STEPS + _step(foe.life, foe.hp)
    manas = _step(me.mana, me.max_mana) * _STEPS + _step(foe.mana, foe.max_mana)
    return lives * _STEPS**2 + manas


@inlined
def _step(value: int, most: int) -> int:
    return value * _STEPS // (most + 1)


@kernel
def _find_habits(fighters: Records, cells: Ints) -> None:
    for i in range(len(fighters)):
        cells[i] = habit_in(fighters[i, 0], fighters[i, 1])
