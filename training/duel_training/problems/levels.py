"""Learning on levels: watched on the validation set, and scored on the test set."""

from statistics import fmean
from typing import Any, ClassVar, Self

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.baselines import best_single_move
from duel_agents.evaluation.levels.regret import (
    LevelScores,
    fights_for,
    score_levels,
    seat_on_levels,
)
from duel_agents.evaluation.levels.sets import LevelSet, Name, Split, choose_levels
from duel_agents.policies.duel import as_player
from duel_agents.policies.generalist import generalist
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Score
from duel_agents.simulation.duel import play_together
from duel_env.common.errors import require_choice
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.vector import LevelsVectorEnv
from duel_env.duel.levels import Levels
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_env.jit.tally import DEFAULT_MAX_TURNS, TURNS
from duel_training.baselines.duel import RANDOM_PLAY
from duel_training.export.summary import describe_run
from duel_training.learning.problem import CURVE_FIGHTS, Outcome, Problem, Reference
from duel_training.learning.recipes import LEVEL_RECIPES
from duel_training.runs.description import LevelPlan, Plan
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import ON_VALIDATION, LogRow
from duel_training.runs.results import Finished, LevelResults

SCORED_TRAINING_LEVELS = 100  # The first ones stand for all.

_USUAL_FIGHT = 25  # Turns, on levels of the size of ours.
_SPLITS: tuple[Split, ...] = ("validation", "test")


class LevelProblem(Problem):
    env_id, vector_env = "duel_env:DuelLevels-v0", LevelsVectorEnv
    recipes, has_sparse_inputs = LEVEL_RECIPES, True
    curve_split = "validation"
    results_type: ClassVar[type[Finished]] = LevelResults

    def __init__(self, plan: LevelPlan, budget: Budget) -> None:
        super().__init__(str(plan.levels), Plan(levels=plan), plan.observation, budget)
        self.levels = plan.levels
        self._sets = {
            split: choose_levels(self.levels.difficulty, split=split, rules=self.levels.rules)
            for split in _SPLITS
        }
        self._sets["test"].require_cut_off(budget)
        self._max_turns = self._sets["test"].max_turns
        if self._max_turns > DEFAULT_MAX_TURNS:
            self.steps_between_scores = self._max_turns
        self._solved: dict[Split, dict[Name, float]] = {}
        if not isinstance(self.levels.difficulty, str):  # Now, and not when the learning has ended.
            for each in self._sets.values():
                each.require_memory(budget)

    @classmethod
    def of(cls, levels: Levels, observation: str, budget: Budget) -> Self:
        require_choice("observation", observation, OBSERVATION_KINDS)
        return cls(
            LevelPlan(levels=levels, observation=observation, self_play=cls.seats == 2), budget
        )

    def env_arguments(self) -> dict[str, Any]:
        own = {"observation": self.observation, "max_turns": self._max_turns}
        return self.levels.arguments() | own

    def fight_length(self) -> float:
        if self._max_turns == DEFAULT_MAX_TURNS:
            return _USUAL_FIGHT
        validation = self._sets["validation"]
        pairings = seat_on_levels(RANDOM_PLAY, validation, validation.games)
        episodes = self.budget.but(max_turns=self._max_turns)
        tallies = play_together(pairings, fights=1, seed=0, budget=episodes)
        return float(tallies[:, TURNS].mean())

    def as_policy(self, agent: Any) -> Any:
        return as_player(agent, observation=self.observation)

    def estimate(self, policy: Any, seed: int, plays_out: bool = False) -> Score:
        fights = max(1, self.budget.scaled(CURVE_FIGHTS) // len(self._optima("validation")))
        return self._scores(policy, "validation", seed, fights).result

    def score(self, policy: Any, seed: int) -> Score:
        return self._scores(policy, "validation", derive_seed(seed, "validation")).result

    def optimum(self) -> float:
        return fmean(self._optima("test").values())

    def curve_optimum(self) -> float:
        return fmean(self._optima("validation").values())

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        row = super().measure(model, seed, is_last)
        return row | {"eval/regret": self.curve_optimum() - row["eval/score"], ON_VALIDATION: 1}

    def reference(self) -> Reference:
        """The baselines, and the optima of the training levels if there is a limit to them."""
        scores = self._baselines(0) | {"generalist": self._scores(generalist(), "test", 0)}
        solved = self._first_levels().solved(self.budget) if self.levels.num_levels else {}
        return Reference(
            optimum=self.optimum(),
            baselines={name: _outcome(each) for name, each in scores.items()},
            training_optima={int(number): optimum for number, optimum in solved.items()},
        )

    def assess(self, policy: Any, seed: int, steps: int) -> Outcome:
        dice, fights = derive_seed(seed, "test"), fights_for(policy, self.budget)
        unsolved = dict.fromkeys((seen := self._first_levels()).games, 0.0)
        training = score_levels(policy, seen, unsolved, fights, dice, self.budget)
        scores = {each.level: each.score for each in training.levels}
        return _outcome(self._scores(policy, "test", dice), training_scores=scores)

    def finalise(self, folder: RunFolder, model: Any, seed: int) -> Finished:
        with isolated():
            test = self._scores(self.as_policy(model), "test", dice := derive_seed(seed, "test"))
        sheet, single_move = (each.result for each in self._baselines(dice).values())
        about = describe_run(folder, self.title, model, list(test.report().warnings))
        return LevelResults(**about, test=test, sheet=sheet, single_move=single_move)

    def _first_levels(self) -> LevelSet:
        numbers = self.levels.numbers[:SCORED_TRAINING_LEVELS]
        return choose_levels(self.levels.difficulty, numbers, rules=self.levels.rules)

    def _optima(self, split: Split) -> dict[Name, float]:
        if split not in self._solved:
            self._solved[split] = self._sets[split].optima(self.budget)
        return self._solved[split]

    def _scores(self, policy: Any, split: Split, seed: int, fights: int = 0) -> LevelScores:
        fights, optima = fights or fights_for(policy, self.budget), self._optima(split)
        return score_levels(policy, self._sets[split], optima, fights, seed, self.budget)

    def _baselines(self, seed: int) -> dict[str, LevelScores]:
        fights, optima = fights_for(None, self.budget), self._optima("test")
        one_move = best_single_move(self._sets["test"], optima, fights, seed, self.budget)
        sheet = self._scores(None, "test", seed)
        return {"sheet's chain": sheet, "each level's best move": one_move}


def _outcome(scores: LevelScores, **more: Any) -> Outcome:
    return Outcome.of(scores.result, median_regret=scores.median_regret, notes=scores.notes, **more)
