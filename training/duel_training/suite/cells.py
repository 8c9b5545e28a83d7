"""The units of a sweep. Each is plain data in and plain data out, so it can run anywhere."""

import hashlib
import threading
import traceback
from typing import Any

from pydantic import BaseModel

from duel_agents.evaluation import evaluate
from duel_agents.optimal.best_response import best_response
from duel_agents.players import as_player
from duel_agents.search.best_chain import Judge
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import limited_threads
from duel_env.duel.chain import Chain
from duel_env.duel.matchup import Matchup
from duel_training.duel.export import chain_policy_steps, export_chain
from duel_training.learning.global_state import isolated, seed_globals
from duel_training.learning.recipes import DUEL_ALGORITHMS
from duel_training.runs.description import StoredHero
from duel_training.suite.tasks import Stopwatch, Task, find_plug_in, run_built_in

# Cells seed the global generators and read the process's clock, so a process runs one at a time.
_ONE_AT_A_TIME = threading.Lock()


class Reference(BaseModel, frozen=True):
    """A scenario's exact scores, which its cells are measured against."""

    scenario: str
    sheet: float
    best_chain: float
    best_chain_text: str
    best_response: float


class Outcome(BaseModel, frozen=True):
    """Exact scores of a cell's agent and chain. The costs are None if it missed the target."""

    steps: int
    cpu_seconds: float
    agent_score: float
    chain: str
    chain_score: float
    steps_to_target: int | None
    cpu_seconds_to_target: float | None


class Failure(BaseModel, frozen=True):
    error: str
    details: str = ""


class Job(BaseModel, frozen=True):
    """Solving a scenario. `release` keeps results apart that other code produced."""

    scenario: str
    hero: StoredHero
    opponents: list[StoredHero]
    release: str

    @property
    def matchup(self) -> Matchup:
        return Matchup.of(self.hero, self.opponents)

    @property
    def file_name(self) -> str:
        return f"{hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:20]}.json"

    def work(self) -> Reference | Outcome:
        best = best_response(scenario=self.matchup).score
        chain, found = Judge.for_job(self.matchup, "exact", 1, seed=0).best(self.matchup)
        return Reference(
            scenario=self.scenario,
            sheet=evaluate(method="exact", scenario=self.matchup).score,
            best_chain=found.score,
            best_chain_text=str(chain),
            best_response=best,
        )


class Cell(Job, frozen=True):
    """Training one algorithm on a scenario with one seed."""

    algo: str
    seed: int
    steps: int
    observation: str
    settings: dict[str, Any]

    def work(self) -> Outcome:
        matchup = self.matchup
        watch = Stopwatch(matchup, self.observation, best_response(scenario=matchup).score)
        task = Task(
            self.scenario,
            matchup,
            self.observation,
            self.steps,
            self.seed,
            self.settings,
            watch.check,
        )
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
            chain = agent
        else:
            effort = chain_policy_steps(self.steps)
            chain = export_chain(agent, steps=effort, seed=self.seed, scenario=matchup).chain
        return Outcome(
            steps=steps,
            cpu_seconds=seconds,
            agent_score=evaluate(agent, method="exact", scenario=matchup).score,
            chain=str(chain),
            chain_score=evaluate(chain, method="exact", scenario=matchup).score,
            steps_to_target=watch.reached and watch.reached[0],
            cpu_seconds_to_target=watch.reached and watch.reached[1],
        )


def run_job(job: Job) -> Reference | Outcome | Failure:
    """Do a job on one core. A failure comes back as text, which any machine can read."""
    with _ONE_AT_A_TIME, isolated(), limited_threads(1):
        try:
            return job.work()
        except (Exception, SystemExit) as error:
            return Failure(error=f"{type(error).__name__}: {error}", details=traceback.format_exc())
