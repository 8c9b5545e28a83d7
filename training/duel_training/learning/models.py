"""Building an SB3 model from a run's description.

The description is the content of `run.json`: the algorithm's name, its hyperparameters (`settings`)
and the entries of the observation to feed. `RECIPES` gives the SB3 classes for that name, and
`Trunk` is our features extractor.
"""

from typing import Any

from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from duel_env.common.errors import InputError
from duel_training.buffers import LeanRolloutBuffer
from duel_training.inputs import Trunk
from duel_training.learning.recipes import COMMON_SETTINGS, NO_SHAPING, RECIPES, TWO_SEAT_SETTINGS
from duel_training.optimisers import LeanAdam
from duel_training.runs.description import RunDescription

_ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
# The settings that our own policy and training loop read.
_NOT_FOR_SB3 = {*COMMON_SETTINGS, *TWO_SEAT_SETTINGS, *NO_SHAPING, "final_ent_coef", "bfloat16"}


def build_model(run: RunDescription, env: VecEnv, device: str = "cpu") -> Any:
    """A fresh model. Its weights come from torch's global generator, which it does not seed."""
    settings = run.settings
    recipe = RECIPES[run.algo]
    arguments = {name: value for name, value in settings.items() if name not in _NOT_FOR_SB3}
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
    if recipe.algorithm in (PPO, A2C):
        arguments["rollout_buffer_class"] = LeanRolloutBuffer
    if not settings.get("use_rms_prop"):
        network["optimizer_class"] = LeanAdam
        network["optimizer_kwargs"] = {"fused": True, "eps": 1e-5}
    try:
        model: Any = recipe.algorithm(
            recipe.policy, env, schedule, policy_kwargs=network, device=device, **arguments
        )
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{run.algo} refuses these settings: {error}") from None
    return model
