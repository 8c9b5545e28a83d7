"""Who plays the allies, when their chains do not."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np

from duel_agents.policies.models import ModelPlayer, Predictor, is_predictor
from duel_env.base.arena import Step
from duel_env.base.policy import predicted_probabilities, remembers
from duel_env.common.arrays import Bools, Floats, Ints, Observations
from duel_env.common.errors import InputError
from duel_env.common.text import quote
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.engine.actions import ACTION_COUNT
from duel_env.skirmish.engine.observations import OBSERVATION_NAMES


@runtime_checkable
class SkirmishPolicy(Protocol):
    def probabilities(self, observations: Observations, masks: Bools) -> Floats:
        """From `[n, d]` observations and `[n, 76]` masks to `[n, 76]` probabilities."""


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
    """From one observation, and its mask if it takes one, to an action or to 76 probabilities."""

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


class Commander:
    """A policy that plays the allies of an arena, with its memory of each fight."""

    def __init__(self, policy: Any, arena: SkirmishArena, generator: np.random.Generator) -> None:
        self._policy, self._arena, self._generator = policy, arena, generator
        self._observations, self._memory = arena.observe(), None
        self._starts = np.ones(arena.size, np.bool_)

    def choose(self, masks: Bools) -> Ints:
        shape = len(masks), ACTION_COUNT
        if remembers(self._policy):
            told = self._policy.predict(self._observations, self._memory, self._starts, masks)
            probabilities, self._memory = predicted_probabilities(told, shape)
        else:
            probabilities = np.asarray(self._policy.probabilities(self._observations, masks))
        if probabilities.shape != shape or not probabilities.min() >= 0:
            raise InputError(f"a policy must give probabilities of shape {shape}")
        totals = probabilities.cumsum(axis=1)
        if not 0 < totals[:, -1].min() <= totals[:, -1].max() < np.inf:
            raise InputError("a policy gave probabilities that are all 0, or not finite")
        draws = (1 - self._generator.random((len(totals), 1))) * totals[:, -1:]
        return np.asarray((totals >= draws).argmax(axis=1))

    def step(self, actions: Ints | None = None) -> Step:
        """Play `actions`, or those that the policy chooses."""
        step = self._arena.step(self.choose(self._arena.masks()) if actions is None else actions)
        self._observations, self._starts = step.observations, ~step.played
        return step
