"""Each algorithm's settings, and building an SB3 model from them.

Settings are plain JSON, so that a run can be rebuilt without unpickling anything.
"""

import inspect
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from duel_env.common.errors import Faults, InputError, require_choice
from duel_env.common.text import quote
from duel_training.inputs import Trunk
from duel_training.networks import ChainPolicy, DirectPolicy, MaskedPolicy
from duel_training.runs.description import RunDescription

Settings = dict[str, Any]

CHECKPOINTS = 20

_LONG_FIGHT = 40  # Steps.
_FIGHTS_A_CHECKPOINT = 4  # Each environment gets the steps for so many long fights between two.
# A rollout is cut into at least so many minibatches, unless they would be smaller than the least.
_MINIBATCHES = 8
_LEAST_BATCH = 16
_ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
# Ours, beside the algorithm's own arguments.
_OWN: Settings = {
    "least_chance": 0.0,
    "n_envs": 1024,
    "ramps": 0,
    "trunk": [],
    "net_arch": [],
    "activation": "relu",
    "final_learning_rate": 0.0,
}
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


@dataclass(frozen=True)
class Recipe:
    """An algorithm with its default hyperparameters."""

    algorithm: type[BaseAlgorithm]
    policy: Any
    steps: int
    settings: Settings
    stops_early: bool = False  # Whether a run that is given no steps may take fewer than these.
    may_take_help: bool = False  # Whether an agent that ends below the best chain is then taught.

    def but(self, *, steps: int | None = None, settings: Settings | None = None) -> "Recipe":
        """A copy with other steps, or with some of its settings replaced."""
        return replace(self, steps=steps or self.steps, settings=self.settings | (settings or {}))


_NETWORK: Settings = {"ramps": 8, "trunk": [64, 64]}
_ROLLOUT: Settings = {"n_steps": 16, "batch_size": 2048, "n_epochs": 1}
_ACTOR_CRITIC: Settings = {
    "gamma": 1.0,
    "gae_lambda": 0.9,
    "ent_coef": 0.03,
    "final_ent_coef": 0.0,
    "learning_rate": 5e-3,
    "bfloat16": False,
    **_NETWORK,
}
# `shaping.py` explains these, and why a plain discount misleads an agent of large heroes.
NO_SHAPING: Settings = {"win_discount": 1.0, "damage_bonus": 0.0, "turn_cost": 0.0}
_SHAPING: Settings = NO_SHAPING | {"win_discount": 0.996, "damage_bonus": 1.0}
# Large heroes can wait almost for free, and a policy that has settled on that never tries more.
LARGE_HERO_SETTINGS: Settings = {"ent_coef": 0.1, "damage_bonus": 1.0}
# A hero that can hold out for ever has no loss to put off, and a discount leads it to that draw.
STALEMATE_SETTINGS: Settings = {"gamma": 0.995, **NO_SHAPING}

_PPO = _ROLLOUT | _ACTOR_CRITIC
# A2C is unstable without a discount. On short fights a turn cost would only make it hasty.
_A2C: Settings = {
    **_ACTOR_CRITIC,
    "n_envs": 512,
    "n_steps": 8,
    "gamma": 0.995,
    "gae_lambda": 0.8,
    "normalize_advantage": True,
    "use_rms_prop": False,
}
_DQN: Settings = {
    "n_envs": 256,
    "train_freq": 2,
    "gradient_steps": 1,
    "batch_size": 512,
    "buffer_size": 50_000,
    "learning_starts": 5_000,
    "target_update_interval": 10_000,
    "exploration_fraction": 0.3,
    "exploration_final_eps": 0.05,
    # Q-learning overrates waiting unless it is discounted. The cost makes up for that in a loss.
    "gamma": 0.995,
    "turn_cost": 0.005,
    "learning_rate": 3e-3,
    **_NETWORK,
}
_CHAIN_PPO: Settings = {
    **_ROLLOUT,
    "gamma": 1.0,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "learning_rate": 0.04,
    "net_arch": {"pi": [], "vf": [32, 32]},
}
_MASKABLE_PPO: Settings = {
    **_PPO,
    "n_envs": 512,
    "n_steps": 32,
    "ent_coef": 0.01,
    "learning_rate": 2e-3,
    "ramps": 0,
    "trunk": [128, 128],
}

RECIPES = {
    "ppo": Recipe(PPO, DirectPolicy, steps=5_000_000, settings=_PPO | _SHAPING),
    "a2c": Recipe(A2C, DirectPolicy, steps=5_000_000, settings=_A2C | NO_SHAPING),
    "dqn": Recipe(DQN, "MlpPolicy", steps=2_000_000, settings=_DQN),
    "chain-ppo": Recipe(PPO, ChainPolicy, steps=2_000_000, settings=_CHAIN_PPO),
    "maskable-ppo": Recipe(MaskablePPO, MaskedPolicy, steps=6_000_000, settings=_MASKABLE_PPO),
}
DUEL_RECIPES = {algo: RECIPES[algo] for algo in ("ppo", "dqn", "a2c", "chain-ppo")}
DUEL_RECIPES["ppo"] = replace(RECIPES["ppo"], stops_early=True, may_take_help=True)
SKIRMISH_RECIPES = {"maskable-ppo": RECIPES["maskable-ppo"]}

# Any hero is much more to learn than one. A chain, which ignores the heroes, has no place here.
_WIDE: Settings = {"ramps": 0, "trunk": [256, 128, 128], "learning_rate": 2e-3}
LEVEL_RECIPES = {
    "ppo": RECIPES["ppo"].but(steps=20_000_000, settings=_WIDE | {"n_envs": 2048}),
    "a2c": RECIPES["a2c"].but(steps=20_000_000, settings=_WIDE),
    "dqn": RECIPES["dqn"].but(steps=5_000_000, settings=_WIDE | {"learning_rate": 1e-3}),
}

# Plain self-play circles round a mixed equilibrium. A steady entropy bonus, and a pull towards a
# magnet that follows the policy, make it settle.
_TWO_SEATS: Settings = {
    "kl_coef": 0.5,
    "magnet_interval": 10,
    "restart_chance": 0.03,
    "masks": True,
}
# Most of a return is luck, so advantages lean on the value, and the value gets more weight.
_SELF_PLAY: Settings = {
    **_TWO_SEATS,
    "gamma": 0.99,
    "gae_lambda": 0.3,
    "vf_coef": 2.0,
    "ent_coef": 0.1,
    "final_ent_coef": 0.1,
    **NO_SHAPING,
}
# On one matchup a patient opponent waits for any long shot that a softmax leaves in.
_WITH_EXPLOITERS: Settings = {
    "least_chance": 0.05,
    "ent_coef": 0.02,
    "final_ent_coef": 0.002,
    "gamma": 0.999,
    "gae_lambda": 0.5,
    "learning_rate": 3e-3,
    **NO_SHAPING,
}
_ALONE: Settings = {
    **_SELF_PLAY,
    "least_chance": 0.1,
    "gamma": 0.997,
    "kl_coef": 1.0,
    "trunk": [128, 64],
    "ent_coef": 0.2,
    "final_ent_coef": 0.05,
    "learning_rate": 3e-3,
}
EXPLOITER_RECIPES = {
    algo: RECIPES[algo].but(steps=8_000_000, settings=_WITH_EXPLOITERS) for algo in ("ppo", "a2c")
}
DUEL_SELF_PLAY_RECIPES = {
    algo: RECIPES[algo].but(steps=20_000_000, settings=_ALONE) for algo in ("ppo", "a2c")
}
LEVEL_SELF_PLAY_RECIPES = {
    "ppo": LEVEL_RECIPES["ppo"].but(steps=20_000_000, settings=_SELF_PLAY | {"batch_size": 1024}),
    "a2c": LEVEL_RECIPES["a2c"].but(steps=20_000_000, settings=_SELF_PLAY),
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
    settings = _OWN | recipe.settings | dict(overrides)
    if "ent_coef" in overrides and "final_ent_coef" not in overrides:
        settings.pop("final_ent_coef", None)  # Whoever sets only this expects it to stay.
    length_name = "train_freq" if "train_freq" in settings else "n_steps"
    if "n_envs" not in overrides:
        # A short run gets fewer environments, so that it still has an update for each checkpoint.
        settings["n_envs"] = _envs_within(settings["n_envs"], steps, settings[length_name])
        if fight_length > _LONG_FIGHT:  # Fights restart at checkpoints: they must end in between.
            fewer = _envs_within(settings["n_envs"], steps, _FIGHTS_A_CHECKPOINT * fight_length)
            if length_name not in overrides:
                settings[length_name] *= settings["n_envs"] // fewer
            settings["n_envs"] = fewer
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
    known |= _OWN | recipe.settings | (_TWO_SEATS if two_seats else {})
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


def build_model(run: RunDescription, env: VecEnv, device: str = "cpu") -> Any:
    """A fresh model. Its weights come from torch's global generator, which it does not seed."""
    settings = run.settings
    recipe = RECIPES[run.algo]
    own = {*_OWN, *_TWO_SEATS, *_SHAPING, "final_ent_coef", "bfloat16"}
    arguments = {name: value for name, value in settings.items() if name not in own}
    schedule = LinearSchedule(
        start=arguments.pop("learning_rate"), end=settings["final_learning_rate"], end_fraction=1
    )
    trunk = {"inputs": run.inputs, "ramps": settings["ramps"], "layers": settings["trunk"]}
    network = {
        "features_extractor_class": Trunk,
        "features_extractor_kwargs": trunk,
        "net_arch": settings["net_arch"],
        "activation_fn": _ACTIVATIONS[settings["activation"]],
    }
    if recipe.algorithm is not DQN:
        network["least_chance"] = settings["least_chance"]
        network["samples"] = run.self_play
        network["masks"] = settings.get("masks", False)
        network["bfloat16"] = settings.get("bfloat16", False)
    if not settings.get("use_rms_prop"):
        network["optimizer_kwargs"] = {"fused": True, "eps": 1e-5}
    try:
        model: Any = recipe.algorithm(
            recipe.policy, env, schedule, policy_kwargs=network, device=device, **arguments
        )
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{run.algo} refuses these settings: {error}") from None
    return model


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
