"""Training on levels, with the test set behind the learning curve."""

from collections.abc import Mapping
from typing import Any

from gymnasium.vector import AutoresetMode

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.optima import stored_optima
from duel_agents.evaluation.levels.regret import LevelScores, score_levels
from duel_agents.policies.duel import ModelAgent
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import require_choice
from duel_env.duel.envs.level_envs import LevelsVectorEnv
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import Player
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.learning.learner import Learner
from duel_training.learning.problem import CURVE_FIGHTS, Curriculum
from duel_training.learning.recipes import LEVEL_RECIPES
from duel_training.learning.summary import curve_row
from duel_training.runs.description import LevelPlan
from duel_training.runs.logs import LogRow

_USUAL_FIGHT = 25  # Turns.


class LevelCurriculum(Curriculum):
    def __init__(self, plan: LevelPlan, budget: Budget) -> None:
        self._plan, self._budget = plan, budget

    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        return LevelsVectorEnv(
            n_envs,
            **self._plan.levels.arguments(),
            observation=self._plan.observation,
            autoreset_mode=AutoresetMode.SAME_STEP,
        )

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        scores = glance(ModelAgent(model), self._plan.levels.difficulty, seed, self._budget)
        return curve_row(scores.result) | {"eval/regret": scores.mean_regret}

    def fight_length(self) -> float:
        return _USUAL_FIGHT


def glance(player: Player, difficulty: str, seed: int, budget: Budget) -> LevelScores:
    """For a point of a curve."""
    optima = stored_optima(difficulty)
    fights = max(1, budget.scaled(CURVE_FIGHTS) // len(optima))
    return score_levels(player, difficulty, optima, fights, seed, budget)


def new_level_learner(
    levels: Levels,
    algo: str,
    observation: str,
    steps: int | None,
    seed: int,
    settings: Mapping[str, Any] | None,
    budget: Budget,
    curriculum: type[LevelCurriculum] = LevelCurriculum,
) -> Learner:
    require_choice("observation", observation, OBSERVATION_KINDS)
    require_choice("algorithm for levels", algo, LEVEL_RECIPES)
    plan = LevelPlan(levels=levels, observation=observation)
    steps = LEVEL_RECIPES[algo].steps if steps is None else steps
    return Learner.new(curriculum(plan, budget), algo, steps, seed, settings, levels=plan)
