"""What an algorithm is given in a cell of the benchmark, and how one is plugged in."""

import hashlib
import importlib
import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
from stable_baselines3.common.vec_env import VecEnv

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.cut_off import MOST_ASKED_TURNS, cut_off
from duel_agents.evaluation import Evaluator
from duel_agents.players import AgentLike, ModelAgent, as_player
from duel_agents.scores import Score
from duel_agents.simulation import estimate
from duel_env import InputError, Matchup
from duel_env.common.text import quote
from duel_training.agent_names import import_named
from duel_training.duel.planning import new_learner
from duel_training.vec_env import make_sb3_env

TARGET_REGRET = 0.05

_GLANCE_FIGHTS = 1_000
_REPORT_GROWTH = 1.2  # Built-in algorithms report each time their steps have grown by this.


def final_score(played: Matchup, budget: Budget) -> Score:
    """Exact, however long that takes, but for an agent that has no exact score."""
    return Evaluator(0, budget, "auto").score(played)


class Stopwatch:
    """Notes when an algorithm first reaches the target. Its own checks are off the clock."""

    def __init__(self, matchup: Matchup, observation: str, best_score: float, budget: Budget):
        self.reached: tuple[int, float] | None = None
        self._matchup, self._observation, self._budget = matchup, observation, budget
        self._needed = best_score - TARGET_REGRET
        self._started = time.process_time()

    @property
    def seconds(self) -> float:
        return time.process_time() - self._started

    def check(self, steps: int, agent: AgentLike) -> None:
        if self.reached is not None:
            return
        seconds = self.seconds
        played = self._matchup.played_by(as_player(agent, observation=self._observation))
        # A quick simulation rules out most agents; only a full score rules one in.
        glance = estimate(played, _GLANCE_FIGHTS, 0, self._budget)
        hopeful = glance.stalls or (glance.ci95 or (0, 1))[1] + 0.01 >= self._needed
        if hopeful and final_score(played, self._budget).score >= self._needed:
            self.reached = steps, seconds
        self._started = time.process_time() - seconds


@dataclass(frozen=True)
class Task:
    """One cell, as an algorithm `function(task) -> agent` sees it.

    The agent is anything that `evaluate` takes. Train for about `steps` environment steps, seed
    from `seed`, and call `report(steps_so_far, agent)` now and then to be timed to the target.
    """

    scenario: str
    matchup: Matchup
    observation: str
    steps: int
    seed: int
    settings: Mapping[str, Any]
    report: Callable[[int, AgentLike], None]
    budget: Budget = DEFAULT_BUDGET

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """A Gymnasium environment. Seed it in its first `reset`."""
        return gymnasium.make("duel_env:Duel-v0", **self._arguments())

    def make_sb3_env(self, n_envs: int = 64) -> VecEnv:
        return make_sb3_env(n_envs, seed=self.seed, **self._arguments())

    def _arguments(self) -> dict[str, Any]:
        turns = cut_off(self.matchup.pairings, self.budget, MOST_ASKED_TURNS)
        return {"scenario": self.matchup, "observation": self.observation, "max_turns": turns}


def run_built_in(algo: str, task: Task) -> ModelAgent:
    how = task.observation, task.steps, task.seed, task.settings, task.budget
    learner = new_learner(task.matchup, algo, *how)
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


def plug_in_digest(name: str) -> str:
    """Changes with the plug-in's file, so that an edited algorithm is run again."""
    find_plug_in(name)
    path = plug_in_file(name)
    return "" if path is None else hashlib.sha256(path.read_bytes()).hexdigest()
