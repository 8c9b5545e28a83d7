"""Repeating in play what Stable-Baselines3's wrappers did to a model's observations in training.

Two steps are repeated. `VecNormalize` scales observations by their running mean and variance, which
we call its statistics. Frame stacking gives the model its last few observations at once.

A saved model does not hold its statistics, and would play badly without them, with no error. So
this module also looks for signs that they are missing.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_agents.policies.sb3_files import load_statistics
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError, require_choice

_PADDINGS = ("zero", "reset")


@dataclass(frozen=True)
class Preprocessing:
    """Turns a game's observations into a model's inputs.

    Attributes:
        size: The numbers in one observation.
        shape: The shape of the model's input, which is larger if it stacks frames.
        statistics: A `VecNormalize`, or None.
        padding: What fills the frames at a fight's start: "zero", or "reset" for its first
            observation.
    """

    size: int
    shape: tuple[int, ...]
    statistics: Any
    padding: str

    @classmethod
    def of(
        cls, model: Any, size: int, shape: tuple[int, ...], statistics: Any, padding: str | None
    ) -> "Preprocessing":
        """A model's preprocessing. If `padding` is None, its environment or its shape decides."""
        if padding is None and shape != (size,):
            # The environment may be absent, closed, or without Gymnasium's frame stack.
            with suppress(AttributeError, EOFError, OSError):
                if model.env.has_attr("stack_size"):
                    padding = model.env.get_attr("padding_type")[0]
        # VecFrameStack joins the frames end to end; Gymnasium's wrapper adds a dimension.
        padding = padding or ("zero" if len(shape) == 1 else "reset")
        require_choice("padding of stacked frames", padding, _PADDINGS)
        if statistics is not None and statistics.obs_rms.mean.shape not in (shape, (size,)):
            found = statistics.obs_rms.mean.shape
            raise InputError(f"the VecNormalize statistics are for a shape of {found}, not {shape}")
        return cls(size, shape, statistics, padding)

    @property
    def stacks(self) -> bool:
        """Whether the model's input is a stack of frames."""
        return self.shape != (self.size,)

    def apply(self, seen: Observations, frames: Any, starts: Bools | None) -> tuple[Floats, Any]:
        """Preprocess a batch of observations.

        Args:
            seen: `[n, size]` observations.
            frames: The `[n, frame, size]` stack that the last call returned, or None.
            starts: `[n]`: the rows in which a new fight begins.

        Returns:
            The model's inputs, and the frames to pass in next time.
        """
        inputs = self._normalised(seen)
        if not self.stacks:
            return inputs, None
        count = int(np.prod(self.shape)) // self.size
        newest = inputs[:, None]
        padding_frame = newest if self.padding == "reset" else newest * 0
        padded = np.repeat(padding_frame, count, axis=1)
        if frames is None:
            frames = padded
        elif starts is not None:
            frames = np.where(starts[:, None, None], padded, frames)
        frames = np.concatenate([frames[:, 1:], newest], axis=1)
        return self._normalised(frames.reshape(-1, *self.shape)), frames

    def _normalised(self, inputs: Floats) -> Floats:
        """Scale the inputs, if the statistics have their shape.

        That shape tells whether the statistics were taken before the stacking or after.
        """
        known = self.statistics
        if known is None or known.obs_rms.mean.shape != inputs.shape[1:]:
            return inputs
        scaled = (inputs - known.obs_rms.mean) / np.sqrt(known.obs_rms.var + known.epsilon)
        return np.asarray(np.clip(scaled, -known.clip_obs, known.clip_obs), np.float32)


def needs_statistics(model: Any) -> bool:
    """Whether a model shows signs of having been trained under `VecNormalize`."""
    return _lacks_statistics(model, wrapper=None, is_own=False)


def find_statistics(model: Any, given: Any) -> Any:
    """The `VecNormalize` that scales a model's observations, or None if they are not scaled.

    Args:
        model: An SB3 model, or its bare policy.
        given: A `VecNormalize`, its saved file, None for the model's own, or False for none.

    Raises:
        InputError: The model visibly lacks its statistics, or those given are not usable.
    """
    if given is False:
        return None
    is_own = given is None
    if isinstance(given, str | os.PathLike):
        given = load_statistics(given)
    elif is_own and hasattr(model, "get_vec_normalize_env"):
        given = model.get_vec_normalize_env()
    if _lacks_statistics(model, given, is_own):
        raise InputError(
            "the model was trained under VecNormalize, and lacks its statistics: give what"
            " VecNormalize.save wrote, with `vec_normalize=`. If its observations"
            " were not normalised, vec_normalize=False will do"
        )
    if given is None or not getattr(given, "norm_obs", True):
        return None
    try:
        finite = np.isfinite(given.obs_rms.mean + given.obs_rms.var + given.epsilon).all()
        finite &= given.clip_obs > 0
    except (AttributeError, TypeError, ValueError):
        raise InputError("vec_normalize takes a VecNormalize, or the file that it saved") from None
    if not finite:
        raise InputError("the VecNormalize statistics are not finite")
    return given


def _lacks_statistics(model: Any, wrapper: Any, is_own: bool) -> bool:
    """Whether `wrapper` is visibly not the VecNormalize under which `model` learned."""
    from duel_agents.policies import sb3_internals  # It loads torch.

    if not getattr(model, "num_timesteps", 0):  # A bare policy has no record of its training.
        return False
    if wrapper is None:
        return sb3_internals.saw_scaled_observations(model)
    if not getattr(wrapper, "norm_obs", True):
        return sb3_internals.kept_scaled_observation(model)
    seen = getattr(getattr(wrapper, "obs_rms", None), "count", np.inf)
    # A wrapper that was there in training has counted about one observation for each step.
    if is_own and wrapper.training and seen < sb3_internals.steps_of_last_learning(model) / 2:
        return True
    return bool(seen < getattr(wrapper, "num_envs", 0) + 1)  # New, or only reset.
