"""Training the generalist. Run as a module, it replaces the one in the package."""

import io
import time
from typing import Any

import numpy as np
import torch

from duel_agents.budget import DEFAULT_BUDGET
from duel_agents.policies.generalist import WEIGHTS
from duel_env import show_progress
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.writing import FORMAT, PathLike, write_file
from duel_env.duel.engine.generator import EASY, HARD, VARIED
from duel_env.duel.envs.sources import spans_of
from duel_env.duel.levels import Levels
from duel_training.learning.learner import Learner
from duel_training.problems.levels import LevelProblem

STEPS = 300_000_000
SETTINGS: dict[str, Any] = {"trunk": [256, 256, 128], "bfloat16": True}
SETTINGS |= {"n_envs": 4096, "batch_size": 4096, "learning_rate": 1.5e-3, "gamma": 0.997}
SETTINGS |= {"ent_coef": 0.04, "final_ent_coef": 0.0}

_SHARES = {HARD: 0.65, EASY: 0.15, VARIED: 0.2}


class _AllKinds(LevelProblem):
    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        env: Any = super().make_env(n_envs)
        spans = spans_of(Levels()).repeat(len(_SHARES))
        spans["tier"], shares = list(_SHARES), np.array(list(_SHARES.values()))
        env.arena.source = env.arena.source.drawing_from(spans, shares)
        return env  # type: ignore[no-any-return]


def train_generalist(steps: int = STEPS, settings: dict[str, Any] = SETTINGS) -> Any:
    """Train the generalist's model. With no run folder, it is never scored on a test level."""
    problem = _AllKinds.of(Levels(), "relative", DEFAULT_BUDGET)
    learner = Learner.new(problem, "ppo", steps, 0, settings)
    learner.learn()
    return learner.agent


def save_generalist(model: Any, path: PathLike) -> None:
    """The actor alone, with the scaling of its inputs."""
    trunk = model.policy.pi_features_extractor
    linear = [each for each in trunk.layers if isinstance(each, torch.nn.Linear)]
    layers = (
        (layer.weight.detach().numpy().T, layer.bias.detach().numpy())
        for layer in (*linear, model.policy.action_net)
    )
    columns, scale, offset = (each.numpy() for each in (trunk.columns, trunk.scale, trunk.offset))
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "columns": columns,
        "scale": scale,
        "offset": offset,
    }
    for number, layer in enumerate(layers):
        arrays[f"weights{number}"], arrays[f"biases{number}"] = layer
    np.savez_compressed(content := io.BytesIO(), **arrays)
    write_file(path, content.getvalue())


if __name__ == "__main__":
    with show_progress():
        save_generalist(train_generalist(), WEIGHTS)
    print(f"{STEPS:,} steps in {time.process_time() / 60:.0f} CPU minutes: {WEIGHTS}")
