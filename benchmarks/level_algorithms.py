"""Two algorithms to plug into `duel benchmark --algo`, for the manual's results on levels.

That page gives their commands. `with_memory` tests whether an agent gains by counting the
opponent's moves, when the `hidden` observation shows it only the last one.
"""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3 import PPO

from duel_env.base.arena import Step
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.arrays import Bools, Floats, Ints, Observations
from duel_env.duel.engine.observations import OBSERVATION_NAMES
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.sources import LevelSource
from duel_env.duel.levels import Levels
from duel_training import Task
from duel_training.learning.learner import Learner
from duel_training.problems.levels import LevelProblem

HIDDEN = OBSERVATION_NAMES["hidden"]
_LAST_MOVE = slice(HIDDEN.index("opponent_last_attack"), HIDDEN.index("opponent_last_idle"))
_MEMORY = ("seen_attack", "seen_defend", "seen_charge", "seen_fireball", "seen_turns")


def default_ppo(task: Task) -> PPO:
    """Stable-Baselines3's PPO as it comes, on one environment."""
    model = PPO("MlpPolicy", task.make_env(), seed=task.seed)
    while model.num_timesteps < task.steps:
        model.learn(max(2_048, model.num_timesteps // 4), reset_num_timesteps=False)
        task.report(model.num_timesteps, model)
    return model


def with_memory(task: Task) -> "Remembering":
    """Our recipe on `hidden`, with a count of the opponent's moves so far beside it."""
    assert task.levels is not None and task.observation == "hidden"
    problem = _CountingProblem.of(task.levels, "hidden", task.budget)
    learner = Learner.new(
        problem, algo="ppo", steps=task.steps, seed=task.seed, overrides=task.settings
    )
    agent = Remembering(learner.agent)
    learner.learn(watch=lambda model: task.report(model.num_timesteps, agent))
    return agent


def memory_of(counts: Floats) -> Floats:
    """`[fight, 5]` features from `[fight, move]` counts of the opponent's moves.

    They are each move's share, with Laplace smoothing, and the turns seen, squashed into 0..1.
    """
    turns = counts.sum(axis=1, keepdims=True)
    return np.hstack([(counts + 1) / (turns + 4), turns / (turns + 10)])


class Remembering:
    """A recurrent policy whose state is the counts, which it adds to the model's inputs."""

    observation = "hidden"

    def __init__(self, model: Any) -> None:
        self.model = model

    def predict(self, seen: Observations, state: Any, episode_start: Bools) -> tuple[Ints, Floats]:
        earlier = 0 if state is None else state * ~episode_start[:, None]  # 0 in a new fight.
        counts = seen[:, _LAST_MOVE] + earlier
        inputs = np.hstack([seen, memory_of(counts)], dtype=np.float32)
        actions, _ = self.model.predict(inputs, deterministic=True)
        return actions, counts


class _CountingArena(Arena):
    """The arena for training. The kernels fill in `hidden`, and we fill in the memory after it."""

    def __init__(self, levels: Levels, size: int) -> None:
        super().__init__(LevelSource(levels), size, "hidden")
        self.observation_names = (*HIDDEN, *_MEMORY)
        self._counts = np.zeros((size, 4), np.float32)

    def restart(self, chosen: Ints) -> None:
        super().restart(chosen)
        self._counts[chosen] = 0

    def observe(
        self, seat: int | None = None, kind: str | None = None, chosen: Ints | None = None
    ) -> Observations:
        seen = super().observe(seat, kind, chosen)
        if seat is not None:  # Only the learner's own rows have the memory.
            return seen
        return np.hstack([seen, memory_of(self._counts)], dtype=np.float32)

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        step = super().step(actions, restart_at_once)
        self._counts += step.report["opponent_move"][:, None] == np.arange(4)
        step.final_observations[:, len(HIDDEN) :] = memory_of(self._counts)
        self._counts[self.fights["turns"] == 0] = 0  # These fights have just restarted.
        step.observations[:, len(HIDDEN) :] = memory_of(self._counts)
        return step


class _CountingProblem(LevelProblem):
    """The usual problem on levels, in a `_CountingArena`."""

    def make_env(self, n_envs: int, **changes: Any) -> ArenaVectorEnv:
        arena = _CountingArena(self.levels, n_envs)
        return ArenaVectorEnv(arena, AutoresetMode.SAME_STEP, render_mode=None, num_threads=1)
