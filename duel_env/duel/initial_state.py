"""Pairings as the arrays that the kernels read."""

import copy
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np

from duel_env.common.arrays import Floats, Observations
from duel_env.duel.engine.clauses import CLAUSE, NO_PLAYBOOK
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import SHEET_SIZE, write_all_sheets
from duel_env.duel.engine.opening import start_fights
from duel_env.duel.hero import STATS
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move
from duel_env.duel.playbooks.playbook import Playbook, clauses_of


class InitialStates:
    """How each pairing starts.

    `starts[pairing, seat]` is a fighter after the opening powers, and
    `chains[pairing, seat, copied]` its distribution before and after `strategist` fires.
    `playbooks[pairing, seat]` is where the playbook that plays it starts in `clauses`, and its key
    in `tables`.
    """

    def __init__(self, pairings: Sequence[Pairing]) -> None:
        heroes = [hero for pairing in pairings for hero in (pairing.hero, pairing.opponent)]
        self.starts = np.zeros((len(pairings), 2), FIGHTER)
        for stat in STATS:
            self.starts[stat].flat[:] = [getattr(hero, stat) for hero in heroes]
        self.starts["powers"].flat[:] = [sum(power.bit for power in hero.powers) for hero in heroes]
        for rules, rows in groupby(range(len(pairings)), lambda row: pairings[row].rules):
            self.starts["rules"][list(rows)] = rules.record
        self.chains = np.zeros((len(pairings), 2, 2, len(Move)))
        self.chains[:, :, 0].flat[:] = [hero.behaviour.distribution for hero in heroes]
        self.as_written = self.starts.view(np.uint8).copy().view(FIGHTER)
        start_fights(self.starts, self.chains)
        self.playbooks = np.full((len(pairings), 2), NO_PLAYBOOK)
        self.tables = {NO_PLAYBOOK: np.empty(0, CLAUSE)}
        firsts = {}
        size = 0
        for place, policy in enumerate(each for p in pairings for each in p.policies):
            if isinstance(policy, Playbook):
                if id(policy) not in firsts:
                    self.tables[size] = clauses_of(policy)
                    firsts[id(policy)] = size
                    size = size + len(self.tables[size])
                self.playbooks.flat[place] = firsts[id(policy)]
        self.clauses = np.concatenate([*self.tables.values()], dtype=CLAUSE)

    def with_chains(self, distributions: Floats) -> Self:
        """Each pairing in turn, once with each of `distributions` on the hero's sheet."""
        other = copy.copy(self)
        rows = np.arange(len(self.starts)).repeat(len(distributions))
        vars(other).pop("sheets", None)
        other.as_written, other.starts = (self.as_written.take(rows, axis=0) for _ in range(2))
        other.chains = self.chains[rows]
        other.playbooks = self.playbooks[rows]
        other.chains[:, 0, 0] = np.tile(distributions, (len(self.starts), 1))
        start_fights(other.starts, other.chains)
        return other

    @cached_property
    def sheets(self) -> Observations:
        """`[pairing, seat]`: the part of the `full` observation that never changes."""
        sheets = np.empty((len(self.starts), 2, 2 * SHEET_SIZE), np.float32)
        write_all_sheets(self.as_written, self.chains, sheets)
        return sheets
