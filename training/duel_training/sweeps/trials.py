"""The two jobs of a sweep: a trial of one algorithm with one seed, and a problem's reference."""

from typing import ClassVar

from pydantic import BaseModel

from duel_agents.policies.global_state import seed_globals
from duel_env.common.seeds import derive_seed
from duel_training.learning.devices import find_device
from duel_training.problems.plans import problem_of
from duel_training.runs.description import Plan
from duel_training.sweeps.jobs import Job
from duel_training.sweeps.results import Cell, Entrant, Reference
from duel_training.sweeps.scorers import scorer_of
from duel_training.sweeps.stopwatch import Stopwatch
from duel_training.sweeps.tasks import Task, find_plug_in, is_plug_in, run_built_in


class ReferenceJob(Job, frozen=True):
    """Finding a scenario's optimum, and the scores of its baselines."""

    answer: ClassVar[type[BaseModel]] = Reference
    scenario: str
    plan: Plan

    def work(self) -> Reference:
        found = scorer_of(problem_of(self.plan, self.budget)).reference()
        return found.model_copy(update={"scenario": self.scenario})


class Trial(Job, frozen=True):
    """Training one entrant on one scenario with one seed, and scoring its agent."""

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
        scorer = scorer_of(problem)
        optimum = scorer.optimum()
        watch = Stopwatch(scorer, self.seed)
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
            matchup=getattr(problem, "matchup", None),
            levels=getattr(problem, "levels", None),
            teams=getattr(problem, "teams", None),
        )
        seed_globals(derive_seed(self.seed), task.device)
        if is_plug_in(self.algo):
            agent = find_plug_in(self.algo)(task)
        else:
            agent = run_built_in(self.algo, task)
        seconds = watch.seconds
        if agent is None:
            raise TypeError(f"{self.algo} returned no agent")
        policy = problem.as_policy(agent)
        model = getattr(policy, "model", None)
        steps = getattr(model, "num_timesteps", self.steps)  # Only an SB3 model counts its own.
        outcome = scorer.assess(policy, seed=self.seed, steps=self.steps)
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
