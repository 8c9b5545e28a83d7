"""What an agent keeps of one duel that was solved exactly: what to play in each state.

A slot is a state's number, which `indexing` finds from a full observation. `grid_tables` has the
tables of a solve on a grid, and a `TableAgent` holds a table for each of its fights.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.solver.indexing import ABSENT, Index, find_slots
from duel_env import InputError
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing


def unreachable() -> InputError:
    """The error for an observation whose state is in no table."""
    return InputError("the agent was shown a state that its fight cannot reach")


@dataclass(frozen=True, eq=False)
class SeatTable:
    """One seat of a pairing, and the numbering of the states that were solved for it.

    Attributes:
        pairing: The two heroes and the rules, seated as they were in the solve.
        seat: Which of them the table plays: 0 for the hero, 1 for the opponent.
        index: Finds the slot of a state.
    """

    pairing: Pairing
    seat: int
    index: Index

    @cached_property
    def setups(self) -> InitialStates:
        """The pairing's starting fighters, sheets and chains, as arrays."""
        return InitialStates([self.pairing])


@dataclass(frozen=True, eq=False)
class PolicyTable(SeatTable):
    """What the seat plays in every state: `[slot]` moves or `[slot, 4]` probabilities."""

    slowness: ClassVar[int] = 1

    play: Records

    def slots(self, observations: Observations) -> Ints:
        """The slot of each of a batch of full observations."""
        slots = np.empty(len(observations), np.int64)
        find_slots(self.index, self.setups.starts[0].copy(), observations, self.seat, slots)
        if (slots == ABSENT).any():
            raise unreachable()
        return slots

    def probabilities(self, observations: Observations) -> Floats:
        """`[n, move]`, for a batch of full observations."""
        play = self.play[self.slots(observations)]
        return np.asarray(CERTAIN[play] if play.ndim == 1 else play)

    def move_scores(self, observations: Observations) -> Floats:
        raise InputError("this agent holds only its moves: ask a new `best_response` for scores")

    @property
    def arrays(self) -> dict[str, Any]:
        """What a saved agent holds of it."""
        return {"keys": self.index.keys, "play": self.play}
