"""Who plays the allies, when their chains do not."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np

from duel_agents.policies.models import ModelPlayer, Predictor, is_predictor
from duel_env.base.policy import predicted_probabilities
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError
from duel_env.common.text import quote
from duel_env.skirmish.engine.actions import ACTION_COUNT
from duel_env.skirmish.engine.observations import OBSERVATION_NAMES


@runtime_checkable
class SkirmishPolicy(Protocol):
    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        """`[n, 76]` probabilities, for `[n, d]` observations and their masks."""


@dataclass(frozen=True, eq=False)
class MaskableAgent(ModelPlayer):
    """An SB3 model trained on `Skirmish-v0`, with the arguments of a `ModelAgent`.

    Only a model that takes masks is given them: another's illegal action is a wait, as in training.
    """

    _GAME, _SIZES, _ACTIONS, _DTYPE = "skirmish", (len(OBSERVATION_NAMES),), ACTION_COUNT, "float32"

    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        return self._answer(observations, masks)

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools, action_masks: Bools
    ) -> tuple[Floats, Any]:
        """The chance of each action, and the state for the next call."""
        return self._play(observation, state, episode_start, action_masks)


@dataclass(frozen=True, eq=False)
class Function:
    """A user's function of an observation, and its mask if it takes one, as a policy."""

    function: Callable[..., Any]

    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        rows = map(self.function, *(observations, masks)[: 1 + self._takes_mask])
        answers = [np.array(each) for each in rows]
        return predicted_probabilities((answers, None), (len(masks), ACTION_COUNT))[0]

    @cached_property
    def _takes_mask(self) -> bool:
        parameters = inspect.signature(self.function).parameters.values()
        second = [each for each in parameters if each.kind <= each.VAR_POSITIONAL][1:2]
        return any(
            each.default is each.empty or "mask" in each.name or each.default is None
            for each in second
        )


def as_policy(agent: Any, greedy: bool | None = None, vec_normalize: Any = None) -> Any:
    if model := MaskableAgent.of(agent, SkirmishPolicy, greedy, vec_normalize):
        return model
    if agent is None or isinstance(agent, SkirmishPolicy | Predictor):
        return agent
    if is_predictor(agent):
        return Predictor(agent, greedy is not False)
    if callable(agent) and not isinstance(agent, type):
        return Function(agent)
    raise InputError(f"{quote(agent)} is not a policy, an SB3 model or a function")
