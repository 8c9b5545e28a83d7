"""Self-play: one network learns both seats, of a matchup or of levels.

A seat is one of the two sides of a fight. A matchup is a hero and its opponents. A level is a
numbered, procedurally generated duel between two heroes. A problem is what the training loop is
given: an environment, default hyperparameters (recipes) and a quick evaluation.

There are two methods. In one the network plays both seats of each fight at once, and a
`Regulariser` keeps it from cycling. In the other it plays one seat, against a pool of its past
selves and of exploiters: the solver's best responses to those. Exploitability is how far a best
response holds a policy below the equilibrium's score.
"""

from dataclasses import replace
from typing import Any, ClassVar

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.exploitability import Exploitability
from duel_agents.evaluation.levels.sets import choose_levels
from duel_agents.policies.duel import as_mixed_player
from duel_agents.scores import Score
from duel_env import InputError, Matchup
from duel_training.baselines.equilibria import Equilibria
from duel_training.learning.problem import Hooks, Problem
from duel_training.learning.recipes import (
    DUEL_SELF_PLAY_RECIPES,
    EXPLOITER_RECIPES,
    LEVEL_SELF_PLAY_RECIPES,
    RECIPES,
    Recipe,
)
from duel_training.learning.self_play import Regulariser
from duel_training.problems.duel import DuelProblem
from duel_training.problems.exploiters import ExploiterPool
from duel_training.problems.levels import LevelProblem
from duel_training.runs.description import DuelPlan, LevelPlan
from duel_training.runs.logs import LogRow

CURVE_LEVELS = 6  # The first of the validation set: those behind a point of a learning curve.
EQUILIBRIUM_SCORE = 0.5  # As a mean over both seats, since the game is zero-sum.

_USUAL_LENGTHS = 4  # Training against a pool truncates a fight at this many times its usual length.


class _SelfPlay(Problem):
    """What self-play changes in a problem. List it before the problem's own class."""

    seats: ClassVar[int] = 2

    def env_arguments(self) -> dict[str, Any]:
        return super().env_arguments() | {"seats": self.seats}  # type: ignore[safe-super]

    def new_hooks(self) -> Hooks:
        return Regulariser()

    def recipe(self, algo: str) -> Recipe:
        if algo in RECIPES and algo not in self.recipes:
            raise InputError("self-play needs an agent that can mix its moves by state: ppo or a2c")
        return Problem.recipe(self, algo)  # Skips `DuelProblem`'s tuning for scripted opponents.

    def as_policy(self, agent: Any) -> Any:
        return as_mixed_player(agent, observation=self.observation)


class DuelSelfPlay(_SelfPlay, DuelProblem):
    """Both seats of a matchup at once. The opponents' chains are only scored against."""

    recipes = DUEL_SELF_PLAY_RECIPES

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        super().__init__(plan, matchup, budget)
        self.is_solvable = plan.solvable
        self.equilibria = Equilibria(matchup, self.budget)

    def measure(self, model: Any, seed: int, *, is_last: bool) -> LogRow:
        row = super().measure(model, seed, is_last=is_last)
        if self.is_solvable:
            row["eval/exploitability"] = self.equilibria.exploitability(self.as_policy(model))
        return row


class ExploiterSelfPlay(DuelSelfPlay):
    """One seat at a time, against an `ExploiterPool`. On one matchup that does far better."""

    recipes = EXPLOITER_RECIPES
    seats = 1

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        super().__init__(plan, matchup, budget)
        # Two good players can wait for each other for ever, which teaches nothing.
        self._max_episode = min(plan.max_turns, int(_USUAL_LENGTHS * self.fight_length()) + 1)

    def env_arguments(self) -> dict[str, Any]:
        return super().env_arguments() | {"max_turns": self._max_episode}

    def new_hooks(self) -> Hooks:
        return ExploiterPool(self.matchup, self.observation, self.budget)


class LevelSelfPlay(_SelfPlay, LevelProblem):
    """Both seats of levels. A score is a worst case, so that a regret is an exploitability."""

    recipes = LEVEL_SELF_PLAY_RECIPES
    score_spacing = 1.5

    def __init__(self, plan: LevelPlan, budget: Budget) -> None:
        if plan.observation == "hidden":
            raise InputError(
                "the `hidden` observation shows the last moves, so an agent on it has no exact"
                " discounted exploitability: choose another observation for self-play on levels"
            )
        super().__init__(plan, budget)
        self.title = f"Self-play on {self.title}"

    def estimate(self, policy: Any, seed: int, *, plays_out: bool = False) -> Score:
        small = choose_levels(self.levels.difficulty, split="validation", small=True)
        first_few = list(small.games.values())[:CURVE_LEVELS]
        return worst_case_score(self.held_out.exploitability(policy, only=first_few))

    def _gap_figure(self, score: float) -> LogRow:
        return {"eval/mean_exploitability": EQUILIBRIUM_SCORE - score}


def worst_case_score(found: Exploitability) -> Score:
    """An agent's mean score against its best responses, with the interval over the levels."""
    mean = found.mean_exploitability
    least, most = found.ci95 or (mean, mean)
    score = EQUILIBRIUM_SCORE - mean
    ci95 = (EQUILIBRIUM_SCORE - most, EQUILIBRIUM_SCORE - least)
    return replace(Score.exact(score, 1 - score), ci95=ci95)
