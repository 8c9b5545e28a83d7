"""A run's hyperparameters: checking a user's, and fitting a recipe's to the length of the run.

A recipe is an algorithm's default hyperparameters, and "settings" is our word for hyperparameters.
A short run gets fewer parallel environments and smaller minibatches than its recipe has. A seat is
a side of a fight: the learner plays one, or both in self-play.
"""

import inspect
import json
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from duel_env.common.errors import Faults, require_choice
from duel_env.common.text import quote
from duel_training.learning.recipes import (
    CHECKPOINTS,
    COMMON_SETTINGS,
    RECIPES,
    TWO_SEAT_SETTINGS,
    Recipe,
    Settings,
)

_LONG_FIGHT = 40  # A fight of more steps than this is long.
_FIGHTS_A_CHECKPOINT = 4  # The long fights that each environment has time for between checkpoints.
# A rollout is cut into at least so many minibatches, unless they would be smaller than the least.
_MINIBATCHES = 8
_LEAST_BATCH = 16

# SB3's arguments that a user may not set.
_RESERVED = {
    *("self", "policy", "env", "seed", "device", "verbose", "tensorboard_log", "policy_kwargs"),
    *("rollout_buffer_class", "rollout_buffer_kwargs", "replay_buffer_class"),
    *("replay_buffer_kwargs", "optimize_memory_usage", "_init_setup_model"),
    *("use_sde", "sde_sample_freq"),
}
# Settings that are whole numbers from 1, and those that go from 0 to 1.
_COUNTS = {"n_envs", "n_steps", "batch_size", "n_epochs", "buffer_size", "train_freq"}
_COUNTS |= {"gradient_steps", "target_update_interval", "stats_window_size", "magnet_interval"}
_SHARES = {"gamma", "gae_lambda", "tau", "exploration_fraction", "least_chance", "restart_chance"}
_SHARES |= {"exploration_initial_eps", "exploration_final_eps", "win_discount"}
_LAYERS = list[Annotated[int, Field(ge=1, le=8192)]]
_KINDS: dict[str, Any] = {
    "activation": Literal["relu", "tanh"],
    "trunk": _LAYERS,
    "net_arch": _LAYERS | Annotated[dict[Literal["pi", "vf"], _LAYERS], Field(min_length=2)],
    "ramps": Annotated[int, Field(ge=0, le=1024)],
    "learning_starts": Annotated[int, Field(ge=0, le=10**8)],
}


def choose_settings(
    algo: str,
    recipe: Recipe,
    *,
    steps: int,
    overrides: Mapping[str, Any],
    fight_length: float = 0,
    seats: int = 1,
) -> Settings:
    """The recipe's settings with the user's `overrides`, checked, and fitted to the run.

    Args:
        algo: The recipe's name.
        recipe: The defaults.
        steps: Those of the run.
        overrides: They are never changed by the fitting.
        fight_length: About how many steps a fight takes.
        seats: How many rows of the environment each fight has.
    """
    check_settings(algo, overrides, two_seats=seats == 2)
    settings = COMMON_SETTINGS | recipe.settings | dict(overrides)
    if "ent_coef" in overrides and "final_ent_coef" not in overrides:
        settings.pop("final_ent_coef", None)  # Whoever sets only this expects it to stay.
    if "n_envs" not in overrides:
        _fit_envs(settings, steps=steps, fight_length=fight_length, fixed=overrides)
        settings["n_envs"] = max(seats, settings["n_envs"])
    if "n_epochs" in settings and "batch_size" not in overrides:
        rollout = settings["n_envs"] * settings["n_steps"]
        largest = max(rollout // _MINIBATCHES, min(rollout, _LEAST_BATCH))
        settings["batch_size"] = min(settings["batch_size"], largest)
    return settings


def check_settings(algo: str, settings: Mapping[str, Any], *, two_seats: bool) -> None:
    """Raise an `InputError` that lists each setting that is unknown, or out of its range."""
    recipe = RECIPES[algo]
    arguments = inspect.signature(recipe.algorithm.__init__).parameters
    known = {name: each.default for name, each in arguments.items() if name not in _RESERVED}
    known |= COMMON_SETTINGS | recipe.settings | (TWO_SEAT_SETTINGS if two_seats else {})
    faults = Faults()
    for name, value in settings.items():
        with faults.at():
            require_choice(f"{algo} setting", name, known)
            try:
                kind = TypeAdapter(_kind_of(name, known[name]))
                kind.validate_json(json.dumps(value, default=str), strict=True)
            except ValidationError as error:
                faults.add(f"{name} is {quote(value)}: {error.errors()[0]['msg'].lower()}")
    faults.raise_any()


def _fit_envs(
    settings: Settings, *, steps: int, fight_length: float, fixed: Mapping[str, Any]
) -> None:
    """Give a short run, or one of long fights, fewer environments. `fixed` settings stay."""
    rollout_length = "train_freq" if "train_freq" in settings else "n_steps"
    # There must be an update for each checkpoint.
    settings["n_envs"] = _envs_within(settings["n_envs"], steps, settings[rollout_length])
    if fight_length > _LONG_FIGHT:  # Fights restart at checkpoints, so they must end in between.
        fewer = _envs_within(settings["n_envs"], steps, _FIGHTS_A_CHECKPOINT * fight_length)
        if rollout_length not in fixed:  # A rollout keeps its size.
            settings[rollout_length] *= settings["n_envs"] // fewer
        settings["n_envs"] = fewer


def _envs_within(most: int, steps: int, steps_each: float) -> int:
    """Up to `most` environments, of which each takes `steps_each` between two checkpoints."""
    capacity = max(1, steps / (CHECKPOINTS * steps_each))
    power_of_two: int = 2 ** math.floor(math.log2(capacity))
    return min(most, power_of_two)


def _kind_of(name: str, default: Any) -> Any:
    """The type that a setting's value must have."""
    if name in _KINDS:
        return _KINDS[name]
    if isinstance(default, bool):
        return bool
    if name in _COUNTS:
        return Annotated[int, Field(ge=1, le=10**8)]
    number: Any = Annotated[float, Field(ge=0, le=1 if name in _SHARES else 1e9)]
    return number if default is not None else number | None
