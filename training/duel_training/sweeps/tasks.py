"""What an algorithm is given in a sweep, and the algorithms that a name stands for."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import gymnasium
from stable_baselines3.common.vec_env import VecEnv

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.duel import AgentLike
from duel_agents.policies.loading import import_named
from duel_env import InputError, parallel_env
from duel_env.common.text import quote
from duel_env.duel.levels import Levels
from duel_env.skirmish import Teams
from duel_training.learning.learner import Learner
from duel_training.learning.problem import Problem
from duel_training.problems.duel import DuelProblem
from duel_training.problems.levels import LevelProblem
from duel_training.problems.self_play import LevelSelfPlay
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.vec_env import make_sb3_env

_REPORT_GROWTH = 1.2  # Built-in algorithms report each time their steps have grown by this.


@dataclass(frozen=True)
class Task:
    """One cell, as an algorithm `function(task) -> agent` sees it.

    The agent is anything that `evaluate` takes. Train for about `steps` environment steps, seed
    from `seed`, and call `report(steps_so_far, agent)` now and then, for the curve. One of
    `matchup`, `levels` and `teams` says what is to be learned, and the other two are None. In
    `self_play` the environments have two seats, and the agent is measured by its exploitability.
    """

    scenario: str
    matchup: Any
    observation: str
    steps: int
    seed: int
    settings: Mapping[str, Any]
    report: Callable[[int, AgentLike], None]
    budget: Budget = DEFAULT_BUDGET
    levels: Levels | None = None  # With `difficulty`, `start_level` and `num_levels`.
    teams: Teams | None = None
    device: str = "cpu"  # For PyTorch.
    self_play: bool = False

    def make_env(self) -> Any:
        """A Gymnasium environment, or in self-play a PettingZoo one. Seed its first `reset`."""
        if self.self_play and self.levels is not None:
            return parallel_env(**self.levels.arguments(), observation=self.observation)
        return gymnasium.make(self.problem.env_id, **self.problem.env_arguments())

    def make_vec_env(
        self, num_envs: int = 64, **more: Any
    ) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
        """A Gymnasium vector environment. `more` may give its `autoreset_mode`."""
        arguments = self.problem.env_arguments() | more
        return gymnasium.make_vec(self.problem.env_id, num_envs, **arguments)

    def make_sb3_env(self, n_envs: int = 64) -> VecEnv:
        """A seeded vector environment for Stable-Baselines3."""
        arguments = self.problem.env_arguments()
        return make_sb3_env(n_envs, seed=self.seed, env_id=self.problem.env_id, **arguments)

    @cached_property
    def problem(self) -> Problem:
        if self.levels is not None:
            kind = LevelSelfPlay if self.self_play else LevelProblem
            return kind.of(self.levels, self.observation, self.budget)
        if self.teams is not None:
            return SkirmishProblem(self.teams, self.budget)
        return DuelProblem.of(self.matchup, self.observation, self.budget)


def is_plug_in(algo: str) -> bool:
    """Whether the name is a user's "module:function", and not one of our algorithms."""
    return ":" in algo


def run_built_in(algo: str, task: Task) -> Any:
    """Train one of our recipes, and return its model."""
    learner = Learner.new(
        task.problem,
        algo=algo,
        steps=task.steps,
        seed=task.seed,
        overrides=task.settings,
        device=task.device,
    )
    due = 0.0

    def watch(model: Any) -> None:
        nonlocal due
        if model.num_timesteps >= due:
            task.report(model.num_timesteps, model)
            due = model.num_timesteps * _REPORT_GROWTH

    learner.learn(watch=watch)
    return learner.agent


def find_plug_in(name: str) -> Callable[[Task], AgentLike]:
    function = import_named(name)
    if not callable(function):
        raise InputError(f"{quote(name)} is not a function")
    return function  # type: ignore[no-any-return]


def plug_in_file(name: str) -> Path | None:
    source = inspect.getsourcefile(importlib.import_module(name.partition(":")[0]))
    return None if source is None else Path(source)
