"""Turning a user's agent into a policy for the skirmish, the game between two teams.

An agent plays the first team, the allies, and chooses an action for whichever of its units is to
act. Without an agent they play their chains, the scripted policies that the enemies always play.
"""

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
        """Give the probability of each action, in each of `n` fights.

        Args:
            observations: Of shape `[n, d]`.
            masks: Of shape `[n, 76]`, and true where an action is legal.

        Returns:
            The probabilities, of shape `[n, 76]`.
        """


@dataclass(frozen=True, eq=False)
class MaskableAgent(ModelPlayer):
    """A Stable-Baselines3 (SB3) or sb3-contrib model trained on `Skirmish-v0`, as a policy.

    Only a model that takes masks is given them: another's illegal action is a wait, as in training.

    Attributes:
        model: The model, or its bare policy.
        greedy: Whether it plays its likeliest action, or samples.
        vec_normalize: The `VecNormalize` that it was trained under, the file that this saved, or
            False to do without. By default, a live model's own.
        padding: What fills stacked frames at the start of a fight, as for `ModelAgent`.

    Raises:
        InputError: The model was not made for the skirmish, or its weights are not finite.
    """

    # The base class checks the model's spaces against these. Its `_play` preprocesses observations
    # and calls the network, and its `_answer` does the same for a model with no memory.
    _GAME = "skirmish"
    _SIZES = (len(OBSERVATION_NAMES),)
    _ACTIONS = ACTION_COUNT
    _DTYPE = "float32"

    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        """Ask a model that has no memory.

        Args:
            observations: Of shape `[n, d]`.
            masks: Of shape `[n, 76]`, and true where an action is legal.

        Returns:
            The probability of each action, of shape `[n, 76]`.

        Raises:
            InputError: The model has memory, such as an LSTM or stacked frames. Use `predict`.
        """
        return self._answer(observations, masks)

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools, action_masks: Bools
    ) -> tuple[Floats, Any]:
        """Ask a model that may have memory.

        Args:
            observation: Of shape `[n, d]`.
            state: What the last call returned, or None at first.
            episode_start: Of shape `[n]`, and true where a new fight begins.
            action_masks: Of shape `[n, 76]`, and true where an action is legal.

        Returns:
            The `[n, 76]` probabilities, where SB3 gives actions, and the state for the next call.
        """
        return self._play(observation, state, episode_start, action_masks)


@dataclass(frozen=True, eq=False)
class Function:
    """A user's function of an observation, and its mask if it takes one, as a policy."""

    function: Callable[..., Any]

    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        """Call the function on each row, and turn its answers into `[n, 76]` probabilities."""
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
        An object with `probabilities` or `predict` for a batch of fights, or None for the chains.

    Raises:
        InputError: If `agent` is none of those.
    """
    # `of` wraps an SB3 model, and gives None for anything else.
    if model := MaskableAgent.of(agent, SkirmishPolicy, greedy, vec_normalize):
        return model
    if agent is None or isinstance(agent, SkirmishPolicy | Predictor):
        return agent
    if is_predictor(agent):
        return Predictor(agent, greedy is not False)  # The default, None, counts as greedy.
    if callable(agent) and not isinstance(agent, type):
        return Function(agent)
    raise InputError(f"{quote(agent)} is not a policy, an SB3 model or a function")
