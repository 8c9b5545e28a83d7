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
    """Plays the allies in a batch of fights. A mask marks the actions that are legal."""

    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        """`[n, 76]` probabilities, for `[n, d]` observations and their masks."""


@dataclass(frozen=True, eq=False)
class MaskableAgent(ModelPlayer):
    """An SB3 model trained on `Skirmish-v0`, with the arguments of a `ModelAgent`.

    Only a model that takes masks is given them: another's illegal action is a wait, as in training.
    """

    _GAME = "skirmish"
    _SIZES = (len(OBSERVATION_NAMES),)
    _ACTIONS = ACTION_COUNT
    _DTYPE = "float32"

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
        if self._takes_mask:
            answers = map(self.function, observations, masks)
        else:
            answers = map(self.function, observations)
        # Each is copied at once, since a function may fill the same array again.
        copies = [np.array(answer) for answer in answers]
        probabilities, _ = predicted_probabilities((copies, None), (len(masks), ACTION_COUNT))
        return probabilities

    @cached_property
    def _takes_mask(self) -> bool:
        """Whether it has a second parameter, other than an option such as `epsilon=0.1`."""
        parameters = inspect.signature(self.function).parameters.values()
        positional = [each for each in parameters if each.kind <= each.VAR_POSITIONAL]
        if len(positional) < 2:
            return False
        second = positional[1]
        return second.default is second.empty or second.default is None or "mask" in second.name


def as_policy(agent: Any, greedy: bool | None = None, vec_normalize: Any = None) -> Any:
    """Make a player of the allies from what a user passed.

    Args:
        agent: A policy, an SB3 model, anything with its `predict`, or a function. None stands for
            the allies' chains.
        greedy: Whether a model plays its likeliest action.
        vec_normalize: A model's observation statistics.

    Returns:
        What an arena can seat, or None.

    Raises:
        InputError: If `agent` is none of those.
    """
    if model := MaskableAgent.of(agent, SkirmishPolicy, greedy, vec_normalize):
        return model
    if agent is None or isinstance(agent, SkirmishPolicy | Predictor):
        return agent
    if is_predictor(agent):
        return Predictor(agent, greedy is not False)
    if callable(agent) and not isinstance(agent, type):
        return Function(agent)
    raise InputError(f"{quote(agent)} is not a policy, an SB3 model or a function")
