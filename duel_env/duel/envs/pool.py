"""The pairings from which an arena draws its fights."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from duel_env.common.arrays import Bools, Floats, Ints
from duel_env.common.errors import InputError
from duel_env.duel.engine.clauses import NO_PLAYBOOK
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Matchup, Pairing, is_script


class Pool:
    """A matchup's pairings, then the `retired` ones of fights that began under an earlier pool.

    `places` has the number that `info` gives for each. Copies of an arena share it, so it is
    never changed.
    """

    def __init__(self, matchup: Matchup, retired: Sequence[tuple[Pairing, int]] = ()) -> None:
        self.matchup, self.has_retired = matchup, bool(retired)
        self.pairings = (*matchup.pairings, *(pairing for pairing, _ in retired))
        self.places: Ints = np.array([*range(len(matchup.pairings)), *(n for _, n in retired)])
        self.setups = InitialStates(self.pairings)
        self.weights = np.array([pairing.weight for pairing in matchup.pairings])
        self.thresholds = thresholds_of(self.weights)
        self.policies = [_policies_of_seat(self.pairings, seat) for seat in range(2)]
        self.has_playbook = (self.setups.playbooks != NO_PLAYBOOK).any(axis=0).tolist()
        self.has_opponent_player = bool(self.policies[1]) or self.has_playbook[1]

    def weighted(self, weights: object) -> Self:
        """A weight of 0 keeps its pairing's place."""
        twin = copy.copy(self)
        twin.weights = read_weights(weights, len(self.weights), "pairing of the pool")
        twin.thresholds = thresholds_of(twin.weights)
        return twin


def read_weights(given: Any, count: int, each: str) -> Floats:
    """Scaled to sum to 1."""
    try:
        weights = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        weights = np.empty(())
    if weights.shape != (count,):
        raise InputError(f"weights must be {count:,} numbers: one for each {each}")
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise InputError("weights must be finite, none negative and not all 0")
    return np.asarray(weights / weights.sum())


def thresholds_of(weights: Floats) -> Floats:
    """The last is exactly 1, so that no draw lands on a weight of 0."""
    totals = np.cumsum(weights)
    return np.asarray(totals / totals[-1])


def _policies_of_seat(pairings: Sequence[Pairing], seat: int) -> list[tuple[Any, Bools]]:
    """Each policy once, with the pairings it plays, so that it is asked in one batch."""
    players = [pairing.policies[seat] for pairing in pairings]
    distinct = {id(player): player for player in players if not is_script(player)}
    return [(each, np.array([player is each for player in players])) for each in distinct.values()]
