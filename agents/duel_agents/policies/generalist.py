"""The generalist: one trained network that plays any hero, with NumPy alone."""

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
        seen = np.asarray(observations, np.float32)
        size = len(OBSERVATION_NAMES[self.observation])
        if seen.ndim != 2 or seen.shape[1] != size:
            raise InputError(
                f"the generalist takes [n, {size}] observations, not {list(seen.shape)}:"
                ' make the environment with observation="relative"'
            )
        return np.asarray(np.eye(len(Move)).take(self.network(seen).argmax(axis=1), axis=0))

    def __repr__(self) -> str:
        return "generalist()"


@cache
def generalist() -> Generalist:
    """The trained agent that comes with the package: a Policy for any hero, against any chain.

    It reads the chain on the opponent's sheet, so it is weaker against any other player.
    """
    return Generalist(Network.load(WEIGHTS))
