"""What an algorithm is given in a sweep, and the algorithms that a name stands for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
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
from duel_training.learning.wrapping import Wrapper, wrap
from duel_training.problems.duel import DuelProblem
from duel_training.problems.levels import LevelProblem
from duel_training.problems.self_play import LevelSelfPlay
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.vec_env import make_sb3_env

_REPORT_GROWTH = 1.2  # Built-in algorithms report each time their steps have grown by this.


@dataclass(frozen=True)
class Task:
    """One training run of a benchmark, as your own algorithm sees it.

    Your algorithm is a function that takes a task and returns an agent, which is anything that
    `duel_agents.evaluate` takes. One of `matchup`, `levels` and `teams` says what is to be learned,
    and the other two are None.

    Attributes:
        scenario: The name of what is to be learned.
        matchup: The duel's heroes.
        observation: What the agent sees.
        steps: About how many environment steps to train for.
        seed: The seed for all the randomness of the training.
        settings: The hyperparameters that the user gave.
        report: Call `report(steps_so_far, agent)` now and then, for the learning curve.
        budget: Limits on the work of scores and searches.
        levels: The levels, with their `difficulty`, `start_level` and `num_levels`.
        teams: A skirmish's teams.
        device: Where PyTorch should learn.
        self_play: Whether the environments have two seats. The agent is then measured by its
            discounted exploitability.
        wrapper: The benchmark's wrapper, if it has one. `make_sb3_env` applies it.
    """

    scenario: str
    matchup: Any
    observation: str
    steps: int
    seed: int
    settings: Mapping[str, Any]
    report: Callable[[int, AgentLike], None]
    budget: Budget = DEFAULT_BUDGET
    levels: Levels | None = None
    teams: Teams | None = None
    device: str = "cpu"
    self_play: bool = False
    wrapper: Wrapper | None = None

    def make_env(self) -> Any:
        """Make a single environment for the task. Seed its first `reset` with `seed`.

        Returns:
            A Gymnasium environment, or in self-play a PettingZoo Parallel one.

        Raises:
            InputError: If the benchmark has a wrapper, which only `make_sb3_env` can apply.
        """
        self._refuse_wrapper()
        if self.self_play and self.levels is not None:
            return parallel_env(**self.levels.arguments(), observation=self.observation)
        return gymnasium.make(self.problem.env_id, **self.problem.env_arguments())

    def make_vec_env(
        self, num_envs: int = 64, **more: Any
    ) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
        """Make a Gymnasium vector environment for the task.

        Args:
            num_envs: The number of rows in each batch.
            **more: More arguments of the environment, such as `autoreset_mode`.

        Returns:
            The environment. Seed its first `reset` with `seed`.

        Raises:
            InputError: If the benchmark has a wrapper, which only `make_sb3_env` can apply.
        """
        self._refuse_wrapper()
        arguments = self.problem.env_arguments() | more
        return gymnasium.make_vec(self.problem.env_id, num_envs, **arguments)

    def make_sb3_env(self, n_envs: int = 64) -> VecEnv:
        """Make a vector environment for Stable-Baselines3.

        Args:
            n_envs: The number of rows in each batch.

        Returns:
            The environment, seeded, and inside the benchmark's wrapper if there is one.
        """
        arguments = self.problem.env_arguments()
        env = make_sb3_env(n_envs, seed=self.seed, env_id=self.problem.env_id, **arguments)
        return env if self.wrapper is None else wrap(env, self.wrapper)

    def _refuse_wrapper(self) -> None:
        """A cell must not bear the name of a wrapper that its algorithm never went through."""
        if self.wrapper is not None:
            raise InputError("this benchmark's wrapper is for an SB3 VecEnv: use task.make_sb3_env")

    @cached_property
    def problem(self) -> Problem:
        """The task as the built-in algorithms take it."""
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
        wrapper=task.wrapper,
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
