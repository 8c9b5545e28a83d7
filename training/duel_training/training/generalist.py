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
from duel_env.duel.engine.level_step import SPAN
from duel_env.duel.levels import FIRST_TEST_LEVEL, Levels
from duel_training.problems.levels import LevelCurriculum, new_level_learner

STEPS = 300_000_000
SETTINGS: dict[str, Any] = {"trunk": [256, 256, 128], "bfloat16": True}
SETTINGS |= {"n_envs": 4096, "batch_size": 4096, "learning_rate": 1.5e-3, "gamma": 0.997}
SETTINGS |= {"ent_coef": 0.04, "final_ent_coef": 0.0}

_SHARES = {HARD: 0.65, EASY: 0.15, VARIED: 0.2}


class _AllKinds(LevelCurriculum):
    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        env: Any = super().make_env(n_envs)
        spans = np.array([(tier, 0, FIRST_TEST_LEVEL) for tier in _SHARES], SPAN)
        env.arena.draw_from(spans, np.array(list(_SHARES.values())))
        return env  # type: ignore[no-any-return]


def train_generalist(steps: int = STEPS, settings: dict[str, Any] = SETTINGS) -> Any:
    """With no run folder, nothing is scored on the test levels along the way."""
    learner = new_level_learner(
        Levels(), "ppo", "relative", steps, 0, settings, DEFAULT_BUDGET, _AllKinds
    )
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
