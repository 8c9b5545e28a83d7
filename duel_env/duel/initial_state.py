"""The start of each fight, as the arrays that the compiled kernels read.

A *pairing* is two heroes and their players, and a *seat* is one side of it: 0 for the hero, and 1
for the opponent. A player is the hero's own *chain*, a fixed distribution over the moves, or a
*playbook* of if/else rules, which the kernels read as a table of *clauses*. The *opening powers*
are those that act before the first turn.
"""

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
    """How each of a list of pairings starts.

    Attributes:
        as_written: `[pairing, seat]` fighters, before the opening powers.
        starts: `[pairing, seat]` fighters, after the opening powers.
        chains: `[pairing, seat, copied, move]` probabilities. `copied` is 0 for the hero's own
            chain, and 1 for the one that it changes to if the power Strategist fires.
        clauses: The clauses of all the playbooks, end to end.
        playbooks: `[pairing, seat]`: where the seat's playbook starts in `clauses`, or
            `NO_PLAYBOOK`.
        tables: Each playbook's own clauses, by that same offset.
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
        # Copied as bytes, since NumPy copies records field by field.
        self.as_written = self.starts.view(np.uint8).copy().view(FIGHTER)
        start_fights(self.starts, self.chains)
        self._lay_out_playbooks(pairings)

    def _lay_out_playbooks(self, pairings: Sequence[Pairing]) -> None:
        """Put the clauses of each distinct playbook end to end, and note where each starts."""
        self.playbooks = np.full((len(pairings), 2), NO_PLAYBOOK)
        self.tables = {NO_PLAYBOOK: np.empty(0, CLAUSE)}
        offset_by_id = {}
        offset = 0
        policies = (policy for pairing in pairings for policy in pairing.policies)
        for place, policy in enumerate(policies):
            if isinstance(policy, Playbook):
                if id(policy) not in offset_by_id:
                    self.tables[offset] = clauses_of(policy)
                    offset_by_id[id(policy)] = offset
                    offset += len(self.tables[offset])
                self.playbooks.flat[place] = offset_by_id[id(policy)]
        self.clauses = np.concatenate(list(self.tables.values()), dtype=CLAUSE)

    def with_chains(self, distributions: Floats) -> Self:
        """A copy with each pairing once for each of the hero's `[chain, move]` distributions."""
        other = copy.copy(self)
        rows = np.arange(len(self.starts)).repeat(len(distributions))
        vars(other).pop("sheets", None)  # The cached sheets show the old chains.
        other.as_written = self.as_written.take(rows, axis=0)
        other.starts = self.as_written.take(rows, axis=0)
        other.chains = self.chains[rows]
        other.playbooks = self.playbooks[rows]
        other.chains[:, 0, 0] = np.tile(distributions, (len(self.starts), 1))
        start_fights(other.starts, other.chains)
        return other

    @cached_property
    def sheets(self) -> Observations:
        """`[pairing, seat, feature]`: the part of the `full` observation that never changes."""
        sheets = np.empty((len(self.starts), 2, 2 * SHEET_SIZE), np.float32)
        write_all_sheets(self.as_written, self.chains, sheets)
        return sheets
