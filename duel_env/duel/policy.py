"""What an environment needs from whoever plays a hero."""

from typing import Protocol, runtime_checkable

import numpy as np

from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import InputError
from duel_env.duel.moves import Move

OBSERVATION_KINDS = ("basic", "full")


@runtime_checkable
class Policy(Protocol):
    """Anything that turns a batch of observations into chances for the four moves."""

    @property
    def observation(self) -> str:
        """The kind of observation it takes: "basic" or "full"."""

    def probabilities(self, observations: Observations) -> Floats:
        """From `[n, d]` observations, each with its own hero first, to `[n, 4]` chances."""


def ask(policy: Policy, observations: Observations) -> Floats:
    """A policy's answer, checked: compiled code would take any numbers on trust."""
    chances = np.asarray(policy.probabilities(observations), dtype=np.float64)
    expected = (len(observations), len(Move))
    if chances.shape != expected:
        raise InputError(f"a policy gave probabilities of shape {chances.shape}, not {expected}")
    totals = chances @ np.ones(len(Move))
    if len(chances) and not (chances.min() >= 0 and np.abs(totals - 1).max() < 1e-3):
        raise InputError("a policy gave probabilities that are negative or do not sum to 1")
    return np.ascontiguousarray(chances / totals[:, None])
