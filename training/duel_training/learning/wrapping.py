"""A user's wrapper around the environment that a learner trains on, as for a shaped reward.

The wrapper sees the game's own rewards, and may replace them. The recipe's `Shaping` is added to
whatever it returns. Scores and logs never pass through it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.vector import VectorWrapper
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from duel_env.base.arena import Step
from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import InputError
from duel_env.common.text import quote
from duel_training.vec_env import LeanVecEnv

Wrapper: TypeAlias = Callable[[VecEnv], VecEnv]


class WrappedGame(LeanVecEnv):
    """The environment that a wrapper is given. It keeps what `OutsideWrapper` needs of a step.

    Attributes:
        shaping: What the recipe would have added to the last step's rewards.
        shown: A copy of the last observations, which a wrapper cannot change in place.
    """

    shaping: Floats
    shown: Observations

    def reset(self) -> Observations:
        """Only the learner restarts fights, so that a seed repeats a run. This shows them."""
        observations = self.catch_up()
        self.shown = observations.copy()
        return observations.copy()

    def _rewards(self, step: Step) -> Floats:
        self.shaping = super()._rewards(step) - step.rewards
        self.shown = step.observations.copy()
        return step.rewards


class OutsideWrapper(VecEnvWrapper):
    """What the algorithm steps: the user's wrapper, checked, with the recipe's shaping added."""

    def __init__(self, game: WrappedGame, wrapper: Wrapper) -> None:
        # SB3 is shown the game as what lies inside. If it found a `VecNormalize` there, it would go
        # round this class for its rewards, and would take the model to need those statistics.
        super().__init__(game)
        self._game = game
        self._wrapped = wrap(game, wrapper)

    def catch_up(self) -> Observations:
        """Have the wrapper start afresh, since fights have been restarted behind its back."""
        return self.reset()

    def reset(self) -> Observations:
        return self._unchanged(self._wrapped.reset())

    def step_async(self, actions: Any) -> None:
        self._wrapped.step_async(actions)

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self._wrapped.step_wait()
        if np.shape(rewards) != dones.shape or not np.isfinite(rewards).all():
            raise InputError("the wrapper must give one finite reward for each environment")
        shaped = (rewards + self._game.shaping).astype(np.float32)
        return self._unchanged(observations), shaped, dones, infos

    def _unchanged(self, observations: Any) -> Observations:
        if not np.array_equal(observations, self._game.shown):
            raise _changes_what_is_seen()
        return np.asarray(observations, np.float32)


def wrap(env: VecEnv, wrapper: Wrapper) -> VecEnv:
    """The wrapper's environment, unless that has other spaces than the game's."""
    wrapped = wrapper(env)
    if not isinstance(wrapped, VecEnv):
        raise InputError(f"a wrapper returns an SB3 VecEnv, and this one returned {quote(wrapped)}")
    for attribute in ("observation_space", "action_space", "num_envs"):
        if getattr(wrapped, attribute) != getattr(env, attribute):
            raise _changes_what_is_seen()
    return wrapped


def name_of(wrapper: Wrapper | None) -> str | None:
    """What a run or a sweep records of a wrapper, as in `Bonus(weight=0.1)`."""
    if wrapper is None:
        return None
    if not callable(wrapper):
        raise InputError(f"a wrapper is a function from a VecEnv to a VecEnv, not {quote(wrapper)}")
    if isinstance(wrapper, type) and issubclass(wrapper, gymnasium.Wrapper | VectorWrapper):
        raise InputError(f"{wrapper.__name__} is a Gymnasium wrapper: write an SB3 VecEnvWrapper")
    if isinstance(wrapper, partial):
        arguments = [_shown(value) for value in wrapper.args]
        arguments += [f"{name}={_shown(value)}" for name, value in wrapper.keywords.items()]
        return f"{name_of(wrapper.func)}({', '.join(arguments)})"
    return str(getattr(wrapper, "__name__", type(wrapper).__name__))


def _shown(argument: object) -> str:
    """A function goes by its name, since its `repr` has an address that changes in each process."""
    return str(name_of(argument)) if callable(argument) else repr(argument)


def _changes_what_is_seen() -> InputError:
    return InputError(
        "the wrapper changes the observations or the actions, but the agent is scored without it,"
        " so it may change only the rewards. For VecNormalize, give it norm_obs=False"
    )
