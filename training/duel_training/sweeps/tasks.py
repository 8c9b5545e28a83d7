"""What an algorithm is given in a cell of the benchmark, and how one is plugged in."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
from stable_baselines3.common.vec_env import VecEnv

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.duel import AgentLike, ModelAgent, as_player
from duel_agents.policies.global_state import seed_globals
from duel_agents.scores import Score
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_env import InputError, Matchup
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import Player
from duel_training.loading.names import import_named
from duel_training.problems.levels import new_level_learner
from duel_training.problems.planning import new_learner
from duel_training.sweeps.curves import Recorder
from duel_training.vec_env import make_sb3_env

TARGET_REGRET = 0.05

_GLANCE_FIGHTS = 1_000
_REPORT_GROWTH = 1.2  # Built-in algorithms report each time their steps have grown by this.


def final_score(played: Matchup, budget: Budget) -> Score:
    """Exact, however long that takes, but for an agent that has no exact score."""
    return Evaluator(0, budget, "auto").score(played)


class Stopwatch(Recorder):
    """Also notes when an algorithm first reaches the target on a scenario."""

    def __init__(self, matchup: Matchup, observation: str, best_score: float, budget: Budget):
        super().__init__()
        self.reached: tuple[int, float] | None = None
        self._matchup, self._observation, self._budget = matchup, observation, budget
        self._best = best_score

    def check(self, steps: int, agent: AgentLike) -> None:
        if not self.is_due(steps) and self.reached is not None:
            return
        with self.paused() as seconds:
            played = self._matchup.played_by(as_player(agent, observation=self._observation))
            episodes = self._budget.but(max_turns=cut_off(played.pairings, self._budget))
            glance = estimate(played, _GLANCE_FIGHTS, 0, episodes)
            if self.is_due(steps):
                self.add(steps, seconds, self._best, glance)
            # A quick simulation rules out most agents; only a full score rules one in.
            needed = self._best - TARGET_REGRET
            hopeful = glance.stalls or (glance.ci95 or (0, 1))[1] + 0.01 >= needed
            if hopeful and not self.reached and final_score(played, self._budget).score >= needed:
                self.reached = steps, seconds


@dataclass(frozen=True)
class Task:
    """One cell, as an algorithm `function(task) -> agent` sees it.

    The agent is anything that `evaluate` takes. Train for about `steps` environment steps, seed
    from `seed`, and call `report(steps_so_far, agent)` now and then, for the regret curve.
    """

    scenario: str
    matchup: Any  # A Matchup, or None on levels.
    observation: str
    steps: int
    seed: int
    settings: Mapping[str, Any]
    report: Callable[[int, AgentLike], None]
    budget: Budget = DEFAULT_BUDGET
    levels: Levels | None = None  # With `difficulty`, `start_level` and `num_levels`.

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """A Gymnasium environment. Seed it in its first `reset`."""
        return gymnasium.make(self._env_id, **self._arguments())

    def make_sb3_env(self, n_envs: int = 64) -> VecEnv:
        return make_sb3_env(n_envs, seed=self.seed, env_id=self._env_id, **self._arguments())

    @property
    def _env_id(self) -> str:
        return "duel_env:Duel-v0" if self.levels is None else "duel_env:DuelLevels-v0"

    def _arguments(self) -> dict[str, Any]:
        if self.levels is not None:
            return self.levels.arguments() | {"observation": self.observation}
        turns = cut_off(self.matchup.pairings, self.budget, MOST_ASKED_TURNS)
        return {"scenario": self.matchup, "observation": self.observation, "max_turns": turns}


def train_on(algo: str, task: Task, clock: Recorder) -> tuple[Player, int, float]:
    """The agent, and the steps and the seconds that it took."""
    seed_globals(derive_seed(task.seed))
    trained = find_plug_in(algo)(task) if ":" in algo else run_built_in(algo, task)
    seconds = clock.seconds
    if trained is None:
        raise TypeError(f"{algo} returned no agent")
    agent = as_player(trained, observation=task.observation)
    return agent, getattr(getattr(agent, "model", None), "num_timesteps", task.steps), seconds


def run_built_in(algo: str, task: Task) -> ModelAgent:
    how = algo, task.observation, task.steps, task.seed, task.settings, task.budget
    learner = (
        new_level_learner(task.levels, *how) if task.levels else new_learner(task.matchup, *how)
    )
    agent, due = ModelAgent(learner.agent), 0.0

    def watch(model: Any) -> None:
        nonlocal due
        if model.num_timesteps >= due:
            task.report(model.num_timesteps, agent)
            due = model.num_timesteps * _REPORT_GROWTH

    learner.learn(watch=watch)
    return agent


def find_plug_in(name: str) -> Callable[[Task], AgentLike]:
    function = import_named(name)
    if not callable(function):
        raise InputError(f"{quote(name)} is not a function")
    return function  # type: ignore[no-any-return]


def plug_in_file(name: str) -> Path | None:
    source = inspect.getsourcefile(importlib.import_module(name.partition(":")[0]))
    return None if source is None else Path(source)
