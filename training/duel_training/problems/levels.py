"""Learning to play any hero, on levels, with the test levels behind every score."""

from typing import Any, ClassVar, Self

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.baselines import best_single_move
from duel_agents.evaluation.levels.optima import solve_levels, stored_optima
from duel_agents.evaluation.levels.regret import LevelScores, fights_for, score_levels
from duel_agents.policies.duel import as_player
from duel_agents.policies.generalist import generalist
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Score
from duel_env import InputError
from duel_env.common.errors import require_choice
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.vector import LevelsVectorEnv
from duel_env.duel.levels import Levels
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.learning.problem import CURVE_FIGHTS, Outcome, Problem, Reference
from duel_training.learning.recipes import LEVEL_RECIPES
from duel_training.learning.summary import describe_run
from duel_training.runs.description import LevelPlan, Plan
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import LogRow
from duel_training.runs.results import Finished, LevelResults

SCORED_TRAINING_LEVELS = 100  # The first ones stand for all.

_USUAL_FIGHT = 25  # Turns.


class LevelProblem(Problem):
    env_id, vector_env = "duel_env:DuelLevels-v0", LevelsVectorEnv
    recipes, has_sparse_inputs = LEVEL_RECIPES, True
    results_type: ClassVar[type[Finished]] = LevelResults

    def __init__(self, plan: LevelPlan, budget: Budget) -> None:
        if budget.max_turns is not None:
            raise InputError("levels keep their cut-off at 500 turns: leave out `max_turns=`")
        super().__init__(str(plan.levels), Plan(levels=plan), plan.observation, budget)
        self.levels = plan.levels
        self._optima = stored_optima(plan.levels.difficulty)

    @classmethod
    def of(cls, levels: Levels, observation: str, budget: Budget) -> Self:
        require_choice("observation", observation, OBSERVATION_KINDS)
        return cls(
            LevelPlan(levels=levels, observation=observation, self_play=cls.seats == 2), budget
        )

    def env_arguments(self) -> dict[str, Any]:
        return self.levels.arguments() | {"observation": self.observation}

    def fight_length(self) -> float:
        return _USUAL_FIGHT

    def as_policy(self, agent: Any) -> Any:
        return as_player(agent, observation=self.observation)

    def estimate(self, policy: Any, seed: int, plays_out: bool = False) -> Score:
        fights = max(1, self.budget.scaled(CURVE_FIGHTS) // len(self._optima))
        difficulty = self.levels.difficulty
        return score_levels(policy, difficulty, self._optima, fights, seed, self.budget).result

    def score(self, policy: Any, seed: int) -> Score:
        return self._test(policy, derive_seed(seed, "test")).result

    def optimum(self) -> float:
        return sum(self._optima.values()) / len(self._optima)

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        row = super().measure(model, seed, is_last)
        return row | {"eval/regret": self.optimum() - row["eval/score"]}

    def reference(self) -> Reference:
        """The baselines, and the optima of the training levels if there is a limit to them."""
        scores = self._baselines(0) | {"generalist": self._test(generalist(), 0)}
        numbers = self.levels.numbers[: min(self.levels.num_levels, SCORED_TRAINING_LEVELS)]
        return Reference(
            optimum=self.optimum(),
            baselines={name: _outcome(each) for name, each in scores.items()},
            training_optima=dict(solve_levels(numbers, self.levels.difficulty, self.budget)),
        )

    def assess(self, policy: Any, seed: int, steps: int) -> Outcome:
        dice, fights = derive_seed(seed, "test"), fights_for(policy, self.budget)
        seen = dict.fromkeys(self.levels.numbers[:SCORED_TRAINING_LEVELS], 0.0)
        training = score_levels(policy, self.levels.difficulty, seen, fights, dice, self.budget)
        scores = {each.level: each.score for each in training.levels}
        return _outcome(self._test(policy, dice), training_scores=scores)

    def finalise(self, folder: RunFolder, model: Any, seed: int) -> Finished:
        with isolated():
            test = self._test(self.as_policy(model), dice := derive_seed(seed, "test"))
        sheet, single_move = (each.result for each in self._baselines(dice).values())
        about = describe_run(folder, self.title, model, list(test.report().warnings))
        return LevelResults(**about, test=test, sheet=sheet, single_move=single_move)

    def _test(self, policy: Any, seed: int) -> LevelScores:
        fights = fights_for(policy, self.budget)
        return score_levels(policy, self.levels.difficulty, self._optima, fights, seed, self.budget)

    def _baselines(self, seed: int) -> dict[str, LevelScores]:
        fights = fights_for(None, self.budget)
        one_move = best_single_move(self.levels.difficulty, self._optima, fights, seed, self.budget)
        return {"sheet's chain": self._test(None, seed), "each level's best move": one_move}


def _outcome(scores: LevelScores, **more: Any) -> Outcome:
    return Outcome.of(scores.result, median_regret=scores.median_regret, notes=scores.notes, **more)
