"""The two jobs of a sweep: a trial of one algorithm with one seed, and a problem's reference."""

from typing import Any, ClassVar

from pydantic import BaseModel

from duel_agents.policies.global_state import seed_globals
from duel_env.common.seeds import derive_seed
from duel_training.learning.devices import find_device
from duel_training.learning.problem import Reference
from duel_training.problems.plans import problem_of
from duel_training.runs.description import Plan
from duel_training.sweeps.jobs import Job
from duel_training.sweeps.results import Cell, Entrant
from duel_training.sweeps.stopwatch import Stopwatch
from duel_training.sweeps.tasks import Task, find_plug_in, is_plug_in, run_built_in


class ReferenceJob(Job, frozen=True):
    answer: ClassVar[type[BaseModel]] = Reference
    scenario: str
    plan: Plan

    def work(self) -> Reference:
        found = problem_of(self.plan, self.budget).reference()
        return found.model_copy(update={"scenario": self.scenario})


class Trial(Job, frozen=True):
    answer: ClassVar[type[BaseModel]] = Cell
    scenario: str
    plan: Plan
    entrant: Entrant
    seed: int
    steps: int

    @property
    def algo(self) -> str:
        return self.entrant.algo

    def work(self) -> Cell:
        problem = problem_of(self.plan, self.budget)
        optimum = problem.optimum()
        watch = Stopwatch(problem, self.seed)
        learned: dict[str, Any] = {
            n: getattr(problem, n, None) for n in ("matchup", "levels", "teams")
        }
        task = Task(
            scenario=self.scenario,
            observation=problem.observation,
            steps=self.steps,
            seed=self.seed,
            settings=self.entrant.settings,
            report=watch.check,
            budget=self.budget,
            device=find_device(self.entrant.device),
            self_play=self.plan.self_play,
            **learned,
        )
        seed_globals(derive_seed(self.seed), task.device)
        agent = (
            find_plug_in(self.algo)(task)
            if is_plug_in(self.algo)
            else run_built_in(self.algo, task)
        )
        seconds = watch.seconds
        if agent is None:
            raise TypeError(f"{self.algo} returned no agent")
        policy = problem.as_policy(agent)
        steps = getattr(getattr(policy, "model", None), "num_timesteps", self.steps)
        outcome = problem.assess(policy, self.seed, self.steps)
        watch.stop(steps, seconds, policy, outcome)
        steps_to_target, seconds_to_target = watch.reached or (None, None)
        return Cell(
            **dict(self.entrant),
            **dict(outcome),
            scenario=self.scenario,
            seed=self.seed,
            steps=steps,
            cpu_seconds=seconds,
            regret=None if optimum is None else optimum - outcome.agent_score,
            steps_to_target=steps_to_target,
            cpu_seconds_to_target=seconds_to_target,
            curve=watch.curve,
        )
