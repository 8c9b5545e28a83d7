"""The jobs of a sweep on levels."""

from typing import Any, ClassVar

from pydantic import BaseModel

from duel_agents.evaluation.levels.baselines import best_single_move
from duel_agents.evaluation.levels.optima import solve_levels, stored_optima
from duel_agents.evaluation.levels.regret import LevelScores, fights_for, score_levels
from duel_agents.policies.duel import AgentLike, as_player
from duel_agents.policies.generalist import generalist
from duel_env.common.seeds import derive_seed
from duel_env.duel.levels import Levels
from duel_training.problems.levels import glance
from duel_training.sweeps.curves import Recorder, RegretPoint
from duel_training.sweeps.jobs import Job
from duel_training.sweeps.tasks import Task, train_on

SCORED_TRAINING_LEVELS = 100  # The first ones stand for all.


class Regret(BaseModel, frozen=True):
    """On the test levels. The interval is that of the fights."""

    mean_regret: float
    ci95: tuple[float, float]
    median_regret: float
    score: float
    cut_off: float

    @classmethod
    def of(cls, scores: LevelScores) -> "Regret":
        own = {name: getattr(scores, name) for name in ("mean_regret", "ci95", "median_regret")}
        return cls(**own, score=scores.result.score, cut_off=scores.result.cut_off or 0)


class Baselines(BaseModel, frozen=True):
    optimum: float
    regrets: dict[str, Regret]


class Optima(BaseModel, frozen=True):
    """By level. None where the cut-off changes it, which leaves the level out."""

    optima: dict[int, float | None]


class LevelOutcome(BaseModel, frozen=True):
    steps: int
    cpu_seconds: float
    test: Regret
    training_scores: dict[int, float]
    curve: list[RegretPoint]
    notes: tuple[str, ...]


class BaselinesJob(Job, frozen=True):
    answer: ClassVar[type[BaseModel]] = Baselines
    difficulty: str

    def work(self) -> Baselines:
        test_set, budget = (self.difficulty, stored_optima(self.difficulty)), self.budget
        fights, agent = fights_for(None, budget), generalist()
        scores = {
            "sheet's chain": score_levels(None, *test_set, fights, 0, budget),
            "each level's best move": best_single_move(*test_set, fights, 0, budget),
            "generalist": score_levels(agent, *test_set, fights_for(agent, budget), 0, budget),
        }
        regrets = {name: Regret.of(each) for name, each in scores.items()}
        return Baselines(optimum=scores["generalist"].optimum, regrets=regrets)


class OptimaJob(Job, frozen=True):
    answer: ClassVar[type[BaseModel]] = Optima
    levels: Levels

    def work(self) -> Optima:
        solved = solve_levels(self.levels.numbers, self.levels.difficulty, self.budget)
        return Optima(optima=dict(solved))


class LevelCell(Job, frozen=True):
    """Training one algorithm on levels with one seed."""

    answer: ClassVar[type[BaseModel]] = LevelOutcome
    levels: Levels
    algo: str
    seed: int
    steps: int
    observation: str
    settings: dict[str, Any]

    def work(self) -> LevelOutcome:
        difficulty, budget, watch = self.levels.difficulty, self.budget, Recorder()
        dice = derive_seed(self.seed, "test")

        def report(steps: int, agent: AgentLike) -> None:
            if watch.is_due(steps):
                with watch.paused() as seconds:
                    player = as_player(agent, observation=self.observation)
                    scores = glance(player, difficulty, dice, budget)
                    watch.add(steps, seconds, scores.optimum, scores.result)

        how = self.observation, self.steps, self.seed, self.settings, report, budget, self.levels
        agent, steps, seconds = train_on(self.algo, Task(str(self.levels), None, *how), watch)
        seen = dict.fromkeys(self.levels.numbers[:SCORED_TRAINING_LEVELS], 0.0)
        test, training = (
            score_levels(agent, difficulty, optima, fights_for(agent, budget), dice, budget)
            for optima in (stored_optima(difficulty), seen)
        )
        watch.add(steps, seconds, test.optimum, test.result)
        return LevelOutcome(
            steps=steps,
            cpu_seconds=seconds,
            test=Regret.of(test),
            training_scores={each.level: each.score for each in training.levels},
            curve=watch.curve,
            notes=test.notes,
        )
