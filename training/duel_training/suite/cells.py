"""The units of a sweep. Each is plain data in and plain data out, so it can run anywhere."""

import hashlib
import threading
import traceback
from dataclasses import replace
from typing import Any, TypeAlias, cast

from pydantic import BaseModel, Field

from duel_agents.budget import DEFAULT_LINES, Budget
from duel_agents.evaluation import Evaluator
from duel_agents.optimal.best_response import solve_best_response
from duel_agents.playbooks.best_playbook import find_playbooks
from duel_agents.playbooks.distillation import imitate
from duel_agents.players import as_player
from duel_agents.scores import Score
from duel_agents.search.best_chain import find_chain
from duel_agents.solver.policy_evaluation import exact_score
from duel_env import Chain, Matchup
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import limited_threads
from duel_env.duel.matchup import AnyPolicy
from duel_env.duel.playbook import always
from duel_training.duel.export import after_training, export_policy
from duel_training.learning.global_state import isolated, seed_globals
from duel_training.learning.recipes import DUEL_ALGORITHMS
from duel_training.runs.description import StoredHero
from duel_training.suite.tasks import Stopwatch, Task, final_score, find_plug_in, run_built_in

# Cells seed the global generators and read the process's clock, so a process runs one at a time.
_ONE_AT_A_TIME = threading.Lock()


class Reference(BaseModel, frozen=True):
    """A scenario's exact scores, which its cells are measured against."""

    scenario: str
    sheet: float
    best_chain: float
    best_chain_text: str
    best_response: float
    best_playbook: float | None = None  # None in what an earlier release stored.
    best_playbook_text: str | None = None


class Outcome(BaseModel, frozen=True):
    """A cell's agent, chain and playbook, scored. The costs are None if it missed the target."""

    steps: int
    cpu_seconds: float
    agent_score: float
    chain: str
    chain_score: float
    steps_to_target: int | None
    cpu_seconds_to_target: float | None
    simulated: Score | None = None  # For an agent with memory, or one that answers in two ways.
    playbook: str | None = None  # None in what an earlier release stored.
    playbook_score: float | None = None


class Failure(BaseModel, frozen=True):
    error: str
    details: str = ""


class Job(BaseModel, frozen=True):
    """Solving a scenario. `release` keeps results apart that other code produced."""

    scenario: str
    hero: StoredHero
    opponents: list[StoredHero]
    release: str
    budget: Budget = Field(exclude=True)

    @property
    def matchup(self) -> Matchup:
        return Matchup.of(self.hero, self.opponents)

    @property
    def file_name(self) -> str:
        """A hash of all that can change the result. The default budget adds nothing to it."""
        sizes = replace(self.budget, memory_mb=Budget.memory_mb, workers=None)
        identity = self.model_dump_json() + ("" if sizes == Budget() else repr(sizes))
        return f"{hashlib.sha256(identity.encode()).hexdigest()[:20]}.json"

    def work(self) -> Reference | Outcome:
        matchup, budget = self.matchup, self.budget
        best = solve_best_response(matchup, budget).score
        judge = Evaluator.for_job(matchup, "exact", 1, 0, budget)
        chain, found = find_chain(judge, matchup)
        searched = find_playbooks(judge, matchup, DEFAULT_LINES)[-1]
        return Reference(
            scenario=self.scenario,
            sheet=exact_score(matchup, budget).score,
            best_chain=found.score,
            best_chain_text=str(chain),
            best_response=best,
            best_playbook=searched.score,
            best_playbook_text=str(searched.playbook),
        )


class Cell(Job, frozen=True):
    """Training one algorithm on a scenario with one seed."""

    algo: str
    seed: int
    steps: int
    observation: str
    settings: dict[str, Any]

    def work(self) -> Outcome:
        matchup, budget = self.matchup, self.budget
        best = solve_best_response(matchup, budget).score
        watch = Stopwatch(matchup, self.observation, best, budget)
        how = self.observation, self.steps, self.seed, self.settings
        task = Task(self.scenario, matchup, *how, watch.check, budget)
        seed_globals(derive_seed(self.seed))
        built_in = self.algo in DUEL_ALGORITHMS
        trained = run_built_in(self.algo, task) if built_in else find_plug_in(self.algo)(task)
        seconds = watch.seconds
        if trained is None:
            raise TypeError(f"{self.algo} returned no agent")
        agent = as_player(trained, observation=self.observation)
        steps = getattr(getattr(agent, "model", None), "num_timesteps", self.steps)
        watch.check(steps, agent)
        if isinstance(agent, Chain):
            chain, playbook = agent, always(agent)
        else:
            effort = after_training(budget, self.steps)
            chain = export_policy(matchup, cast(AnyPolicy, agent), self.seed, effort).chain
            playbook = imitate(matchup.played_by(agent), DEFAULT_LINES, self.seed, budget)
        result = final_score(matchup.played_by(agent), budget)
        return Outcome(
            steps=steps,
            cpu_seconds=seconds,
            agent_score=result.score,
            simulated=result if result.method == "simulate" else None,
            chain=str(chain),
            chain_score=exact_score(matchup.played_by(chain), budget).score,
            playbook=str(playbook),
            playbook_score=exact_score(matchup.played_by(playbook), budget).score,
            steps_to_target=watch.reached and watch.reached[0],
            cpu_seconds_to_target=watch.reached and watch.reached[1],
        )


Answer: TypeAlias = Reference | Outcome | Failure


def run_job(job: Job) -> Answer:
    """Do a job on one core. A failure comes back as text, which any machine can read."""
    with _ONE_AT_A_TIME, isolated(), limited_threads(1):
        try:
            return job.work()
        except (Exception, SystemExit) as error:
            return Failure(error=f"{type(error).__name__}: {error}", details=traceback.format_exc())
