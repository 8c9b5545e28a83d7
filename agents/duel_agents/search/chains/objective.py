"""What a chain search maximises.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A pairing is the hero against one opponent. A plain search maximises the chain's weighted
mean score over the pairings. The search for the safest chain groups the pairings by opponent, one
for each chain that the opponent might answer with, and counts the worst of each group.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duel_env import Chain, Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.duel.matchup import Pairing, Player, is_script


@dataclass(frozen=True)
class Objective:
    """A chain's score: the weighted mean, over groups of pairings, of its worst score in each.

    Attributes:
        groups: The pairings, in groups. A plain search has one in each.
        weights: The weight of each group.
        played_as: Makes another kind of player of a chain, such as a playbook of one line. Without
            it, the chain replaces the hero's own, which an opponent's power may copy.
    """

    groups: Sequence[Sequence[Pairing]]
    weights: Sequence[float]
    played_as: Callable[[Chain], Player] | None = None

    @classmethod
    def of(
        cls, matchup: Matchup, played_as: Callable[[Chain], Player] | None = None
    ) -> "Objective":
        """The matchup's score. The order in which its opponents were named changes nothing."""
        pairings = sorted(matchup.pairings, key=_sorting_key)
        groups = [[pairing] for pairing in pairings]
        return cls(groups, [pairing.weight for pairing in pairings], played_as)

    @cached_property
    def pairings(self) -> list[Pairing]:
        """The pairings of all the groups, in order. A `column` is an index into these."""
        return [pairing for group in self.groups for pairing in group]

    @cached_property
    def pairing_weights(self) -> Floats:
        """The weight of each pairing's group."""
        return np.repeat(self.weights, [len(group) for group in self.groups])

    def seated(self, chain: Chain, column: int) -> Pairing:
        """The pairing of that number, with the chain playing its hero."""
        player = chain if self.played_as is None else self.played_as(chain)
        return self.pairings[column].played_by(player)

    def combine(self, scores: Floats) -> Floats:
        """Each chain's score, from its `[chain, pairing]` scores."""
        return np.asarray(np.minimum.reduceat(scores, self._firsts, axis=-1) @ self.weights)

    def error(self, errors: Floats) -> Floats:
        """The standard error of each chain's score, from its `[chain, pairing]` errors."""
        largest = np.maximum.reduceat(errors, self._firsts, axis=-1)
        return np.asarray(np.linalg.norm(largest * self.weights, axis=-1))

    def fights_for(self, error: float, deviations: Floats) -> Floats:
        """Each pairing's fights for that standard error of a score, by Neyman's allocation."""
        spread = np.maximum.reduceat(deviations, self._firsts) @ self.weights
        return np.asarray(self.pairing_weights * deviations * spread / error**2)

    @cached_property
    def _firsts(self) -> Ints:
        """Where each group starts among the pairings."""
        return np.cumsum([0, *map(len, self.groups)])[:-1]


def _sorting_key(pairing: Pairing) -> tuple[str, str, str]:
    playbook = pairing.opponent_policy if is_script(pairing.opponent_policy) else None
    return pairing.opponent.name, str(pairing.opponent.behaviour), str(playbook)
