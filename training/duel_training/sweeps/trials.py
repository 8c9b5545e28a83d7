"""The jobs of a sweep: a scenario's reference, a user's chains, and one algorithm's trial."""

from typing import Any, ClassVar

from pydantic import BaseModel, Field

from duel_agents.policies.global_state import seed_globals
from duel_env.common.seeds import derive_seed
from duel_training.learning.devices import find_device
from duel_training.problems.plans import duel_problem, problem_of
from duel_training.runs.description import DuelPlan, Plan, StoredChain
from duel_training.sweeps.jobs import Job
from duel_training.sweeps.results import Cell, Entrant, Reference
from duel_training.sweeps.scorers import DuelScorer, scorer_of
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


class ChainsJob(Job, frozen=True):
    """Scoring a user's chains on a scenario. It is a job apart, so that adding one is quick."""

    answer: ClassVar[type[BaseModel]] = Reference
    scenario: str
    plan: DuelPlan
    chains: dict[str, StoredChain]

    def work(self) -> Reference:
        scorer = DuelScorer(duel_problem(self.plan, self.plan.matchup, self.budget))
        outcomes = {label: scorer.chain_outcome(chain) for label, chain in self.chains.items()}
        return Reference(optimum=None, baselines=outcomes)


class Trial(Job, frozen=True):
    """Training one entrant on one scenario with one seed, and scoring its agent."""

    answer: ClassVar[type[BaseModel]] = Cell
    scenario: str
    plan: Plan
    entrant: Entrant
    seed: int
    steps: int
    # The user's function, in SB3's `CloudpickleWrapper`. `release` tells one from another.
    wrapper: Any = Field(default=None, exclude=True)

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
            wrapper=None if self.wrapper is None else self.wrapper.var,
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
