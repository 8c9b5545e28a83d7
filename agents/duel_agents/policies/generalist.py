"""The generalist: a trained agent that comes with the package, and plays any hero.

Its network runs on NumPy alone, so it needs neither torch nor Stable-Baselines3.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from duel_agents.policies.network import Network
from duel_env import InputError, Move
from duel_env.common.arrays import Floats, Observations
from duel_env.duel.engine.observations import OBSERVATION_NAMES

WEIGHTS = Path(__file__).with_name("generalist.npz")


@dataclass(frozen=True, eq=False, repr=False)
class Generalist:
    """A Policy that plays the move that its network rates highest."""

    network: Network

    name = "generalist"
    observation = "relative"
    is_deterministic = True

    def probabilities(self, observations: Observations) -> Floats:
        """`[n, move]`, with 1 for the chosen move, for a batch of "relative" observations."""
        seen = np.asarray(observations, np.float32)
        size = len(OBSERVATION_NAMES[self.observation])
        if seen.ndim != 2 or seen.shape[1] != size:
            raise InputError(
                f"the generalist takes [n, {size}] observations, not {list(seen.shape)}:"
                ' make the environment with observation="relative"'
            )
        moves = self.network(seen).argmax(axis=1)
        return np.asarray(np.eye(len(Move)).take(moves, axis=0))

    def __repr__(self) -> str:
        return "generalist()"


@cache
def generalist() -> Generalist:
    """Load the package's trained agent, which plays any hero against any chain.

    It reads the chain on the opponent's sheet, so it is weaker against any other kind of policy.

    Returns:
        The agent, which takes the "relative" observation. Every call returns the same one.
    """
    return Generalist(Network.load(WEIGHTS, name="generalist"))
