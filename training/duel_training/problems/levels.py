"""Learning on levels, with a learning curve on the validation set.

A level is a numbered, procedurally generated duel between two heroes. Training never draws the
validation and test levels, which `HeldOutLevels` scores on. A problem is what the training loop is
given: an environment, default hyperparameters (recipes) and a quick evaluation. A plan is a problem
as plain data, which a run stores. Regret is the score of perfect play minus the player's.
"""

from typing import Any, Self

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.regret import seat_on_levels
from duel_agents.policies.duel import as_player
from duel_agents.scores import Score
from duel_agents.simulation.duel import play_together
from duel_env.common.errors import require_choice
from duel_env.duel.envs.vector import LevelsVectorEnv
from duel_env.duel.levels import Levels
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_env.jit.tally import DEFAULT_MAX_TURNS, TURNS
from duel_training.baselines.duel import RANDOM_PLAY
from duel_training.baselines.levels import HeldOutLevels
from duel_training.learning.problem import CURVE_FIGHTS, Problem
from duel_training.learning.recipes import LEVEL_RECIPES
from duel_training.runs.description import LevelPlan, Plan
from duel_training.runs.logs import ON_VALIDATION, LogRow

_USUAL_FIGHT = 25  # Turns, on levels of the size of ours.


class LevelProblem(Problem):
    """A new generated matchup for each episode."""

    env_id = "duel_env:DuelLevels-v0"
    vector_env = LevelsVectorEnv
    recipes = LEVEL_RECIPES
    has_sparse_inputs = True

    def __init__(self, plan: LevelPlan, budget: Budget) -> None:
        super().__init__(
            title=str(plan.levels),
            plan=Plan(levels=plan),
            observation=plan.observation,
            budget=budget,
        )
        self.levels = plan.levels
        self.held_out = HeldOutLevels(plan.levels, budget)
        test_set = self.held_out.sets["test"]
        test_set.require_cut_off(budget)
        self._max_turns = test_set.max_turns
        if self._max_turns > DEFAULT_MAX_TURNS:
            self.steps_between_scores = self._max_turns
        # The user's own ranges will have to be solved: refuse now, not when the learning has ended.
        if not isinstance(self.levels.difficulty, str):
            for each in self.held_out.sets.values():
                each.require_memory(budget)

    @classmethod
    def of(cls, levels: Levels, observation: str, budget: Budget) -> Self:
        """The problem of a new plan."""
        require_choice("observation", observation, OBSERVATION_KINDS)
        plan = LevelPlan(levels=levels, observation=observation, self_play=cls.seats == 2)
        return cls(plan, budget)

    def env_arguments(self) -> dict[str, Any]:
        own = {"observation": self.observation, "max_turns": self._max_turns}
        return self.levels.arguments() | own

    def fight_length(self) -> float:
        if self._max_turns == DEFAULT_MAX_TURNS:
            return _USUAL_FIGHT
        validation = self.held_out.sets["validation"]
        pairings = seat_on_levels(RANDOM_PLAY, validation, validation.games)
        episodes = self.budget.but(max_turns=self._max_turns)
        tallies = play_together(pairings, fights=1, seed=0, budget=episodes)
        return float(tallies[:, TURNS].mean())

    def as_policy(self, agent: Any) -> Any:
        return as_player(agent, observation=self.observation)

    def estimate(self, policy: Any, seed: int, *, plays_out: bool = False) -> Score:
        levels = len(self.held_out.optima("validation"))
        fights_each = max(1, self.budget.scaled(CURVE_FIGHTS) // levels)
        return self.held_out.scores(policy, "validation", seed=seed, fights=fights_each).result

    def measure(self, model: Any, seed: int, *, is_last: bool) -> LogRow:
        """The figures of a point of the curve, with the gap to perfect play."""
        row = super().measure(model, seed, is_last=is_last)
        return row | self._gap_figure(row["eval/score"]) | {ON_VALIDATION: 1}

    def _gap_figure(self, score: float) -> LogRow:
        """How far a score on the validation levels is from perfect play, under its name."""
        return {"eval/regret": self.held_out.mean_optimum("validation") - score}
