"""The jobs of a sweep on scenarios."""

from typing import Any, ClassVar, cast

from pydantic import BaseModel

from duel_agents.budget import DEFAULT_LINES
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.scores import Score
from duel_agents.search.chains.best_chain import find_chain
from duel_agents.search.playbooks.best_playbook import find_playbooks
from duel_agents.search.playbooks.distillation import imitate
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.policy_evaluation import exact_score
from duel_env import Chain, Matchup
from duel_env.duel.matchup import AnyPolicy
from duel_env.duel.playbooks.playbook import always
from duel_training.export.baselines import Baselines
from duel_training.export.chain import after_training, export_policy
from duel_training.runs.description import StoredHero
from duel_training.sweeps.curves import RegretPoint
from duel_training.sweeps.jobs import Job
from duel_training.sweeps.tasks import Stopwatch, Task, final_score, train_on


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
    curve: list[RegretPoint] = []


class ScenarioJob(Job, frozen=True):
    """Solving a scenario."""

    answer: ClassVar[type[BaseModel]] = Reference
    scenario: str
    hero: StoredHero
    opponents: list[StoredHero]

    @property
    def matchup(self) -> Matchup:
        return Matchup.of(self.hero, self.opponents)

    def work(self) -> Reference | Outcome:
        matchup, budget = self.matchup, self.budget
        best = solve_best_response(matchup, budget).score
        evaluator = Evaluator.for_job(matchup, "exact", 1, 0, budget)
        chain, found = find_chain(evaluator, matchup)
        searched = find_playbooks(evaluator, matchup, DEFAULT_LINES)[-1]
        return Reference(
            scenario=self.scenario,
            sheet=exact_score(matchup, budget).score,
            best_chain=found.score,
            best_chain_text=str(chain),
            best_response=best,
            best_playbook=searched.score,
            best_playbook_text=str(searched.playbook),
        )


class Cell(ScenarioJob, frozen=True):
    """Training one algorithm on a scenario with one seed."""

    answer: ClassVar[type[BaseModel]] = Outcome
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
        agent, steps, seconds = train_on(self.algo, task, watch)
        watch.check(steps, agent)
        if isinstance(agent, Chain):
            chain, playbook = agent, always(agent)
        else:
            effort = after_training(budget, self.steps)
            chain = export_policy(
                Baselines(matchup, self.seed, effort), cast(AnyPolicy, agent)
            ).chain
            playbook = imitate(matchup.played_by(agent), DEFAULT_LINES, self.seed, budget)
        result = final_score(matchup.played_by(agent), budget)
        watch.add(steps, seconds, best, result)
        return Outcome(
            curve=watch.curve,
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
