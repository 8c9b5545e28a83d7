"""Every use of a private attribute of Stable-Baselines3 (SB3). No other module touches any.

Python would let us set an attribute that a new version of SB3 has dropped, and training would then
go wrong in silence. So each access here first checks that the attribute exists.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import stable_baselines3
from stable_baselines3.common.vec_env import VecEnv

from duel_env.common.arrays import Observations

_COUNTERS = ("num_timesteps", "_n_updates", "_episode_num", "_current_progress_remaining")
_DQN_COUNTERS = ("_n_calls", "exploration_rate")


class SB3ChangedError(Exception):
    """The installed Stable-Baselines3 lacks something that we rely on."""


class SavesArguments:
    """A mixin for a policy with arguments of its own, which `policy.save` would leave out."""

    own_arguments: tuple[str, ...]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        stock: dict[str, Any] = _get(super(), "_get_constructor_parameters")()
        return stock | {name: getattr(self, name) for name in self.own_arguments}


def get_counters(model: Any) -> dict[str, Any]:
    """How far a model has got, which its parameters do not tell."""
    is_dqn = isinstance(model, stable_baselines3.DQN)
    names = _COUNTERS + _DQN_COUNTERS if is_dqn else _COUNTERS
    return {name: _get(model, name) for name in names}


def set_counters(model: Any, counters: dict[str, Any]) -> None:
    """Restore what `get_counters` gave, as when a run resumes."""
    _set(model, **{name: counters[name] for name in get_counters(model)})


def start_episodes(model: Any, observations: Observations) -> None:
    """Tell a model that all its environments have been reset."""
    _set(model, _last_obs=observations, _last_episode_starts=np.ones(len(observations), np.bool_))


@contextmanager
def without_episode_statistics(model: Any) -> Iterator[None]:
    """Spare a model its search of every `info` for a monitor's figures: a tenth of a step."""
    _set(model, _update_info_buffer=lambda *_: None)
    try:
        yield
    finally:
        delattr(model, "_update_info_buffer")


def take_reset_arguments(env: VecEnv) -> tuple[list[int | None], list[dict[str, Any]]]:
    """Take and clear the seeds and options that `seed` and `set_options` queued for a reset."""
    seeds = _get(env, "_seeds")
    options = _get(env, "_options")
    _get(env, "_reset_seeds")()
    _get(env, "_reset_options")()
    return seeds, options


def steps_of_last_learning(model: Any) -> int:
    """The environment steps that a model took in its last call of `learn`."""
    return int(model.num_timesteps - _get(model, "_num_timesteps_at_start"))


def kept_scaled_observation(model: Any) -> bool:
    """Whether the last observation that a model kept is not one that our environments give."""
    last = _get(model, "_last_obs")
    original = _get(model, "_last_original_obs")
    if last is None:
        return False
    # ARS keeps its very first, which fresh statistics scale to about 0.
    if hasattr(model, "n_delta") and original is not None:
        return not np.array_equal(last, original)
    return not 0 <= np.min(last) <= np.max(last) <= 1  # Ours are all from 0 to 1.


def saw_scaled_observations(model: Any) -> bool:
    """Whether a model trained on observations that a wrapper such as VecNormalize had changed."""
    if _get(model, "_last_obs") is not None:
        return kept_scaled_observation(model)
    # Loading with an environment drops `_last_obs`. An original observation then shows a wrapper,
    # except in an off-policy algorithm, which keeps one in any case.
    return _get(model, "_last_original_obs") is not None and not hasattr(model, "buffer_size")


def _get(owner: object, name: str) -> Any:
    if not hasattr(owner, name):
        raise SB3ChangedError(
            f"{type(owner).__name__} has no {name} in stable-baselines3"
            f" {stable_baselines3.__version__}: install the version in duel-env's constraints.txt"
        )
    return getattr(owner, name)


def _set(owner: object, **values: object) -> None:
    for name, value in values.items():
        _get(owner, name)
        setattr(owner, name, value)
