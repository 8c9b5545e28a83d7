"""Who plays the allies, when their chains do not."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from duel_agents.models import move_chances
from duel_env.common.arrays import Bools, Floats, Ints, Observations
from duel_env.common.errors import InputError
from duel_env.common.text import quote


@runtime_checkable
class SkirmishPolicy(Protocol):
    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        """From `[n, d]` observations and `[n, 76]` masks to `[n, 76]` chances."""


@dataclass(frozen=True, eq=False)
class MaskableAgent:
    """A MaskablePPO model. It plays its best legal action if `greedy`, else it samples."""

    model: Any
    greedy: bool = True

    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        return move_chances(self.model, observations, masks, self.greedy, "float32")


def as_policy(agent: Any) -> SkirmishPolicy:
    if isinstance(agent, SkirmishPolicy):
        return agent
    if hasattr(getattr(agent, "policy", None), "get_distribution"):
        return MaskableAgent(agent)
    raise InputError(f"{quote(agent)} is neither a SkirmishPolicy nor a MaskablePPO model")


def choose_actions(
    policy: SkirmishPolicy, observations: Observations, masks: Bools, generator: np.random.Generator
) -> Ints:
    chances = np.asarray(policy.probabilities(observations, masks))
    if chances.shape != masks.shape or not chances.min() >= 0:
        raise InputError(f"a policy must give probabilities of shape {masks.shape}")
    totals = chances.cumsum(axis=1)
    draws = (1 - generator.random((len(totals), 1))) * totals[:, -1:]
    return np.asarray((totals >= draws).argmax(axis=1))
