"""Learning one matchup of the duel, against its opponents.

A matchup is a hero and its opponents. A problem is what the training loop is given: an environment,
default hyperparameters (recipes) and a quick evaluation. A plan is a problem as plain data, which a
run stores.

The recipe is adapted to the heroes. A few hundred trial fights tell whether fights are long, and
whether the hero can hold out for ever by defending, which is a stalemate.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from duel_agents.budget import Budget
from duel_agents.policies.duel import as_player
from duel_agents.scores import Score
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_env import Matchup, Move
from duel_env.common.errors import require_choice
from duel_env.duel.envs.vector import DuelVectorEnv
from duel_env.duel.matchup import Player
from duel_env.duel.playbooks.playbook import always
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_env.jit.tally import DEFAULT_MAX_TURNS
from duel_training.baselines.duel import RANDOM_PLAY
from duel_training.learning.problem import CURVE_FIGHTS, SURVEY_FIGHTS, Problem
from duel_training.learning.recipes import (
    DUEL_RECIPES,
    LARGE_HERO_SETTINGS,
    STALEMATE_SETTINGS,
    Recipe,
)
from duel_training.runs.description import DuelPlan, Plan

_RARELY = 0.05  # What happens in no more than this share of the fights is rare.
_SHORT_FIGHT = 20  # Turns of random play. The scenarios take 11 to 18.
# Seeing more than the basic observation, PPO has more to learn, most of all with a pool to tell
# apart.
_STEPS_SEEING_MORE = 14_000_000
_STEPS_SEEING_A_POOL = 26_000_000


class DuelProblem(Problem):
    """One hero against its opponents.

    Args:
        plan: What a run stores of the problem.
        matchup: The plan's, with any opponent's player that a plan cannot store.
        budget: Its `max_turns` is replaced by the limit that the user gave the plan, if any.
    """

    env_id = "duel_env:Duel-v0"
    vector_env = DuelVectorEnv
    recipes = DUEL_RECIPES

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        super().__init__(
            title=str(matchup),
            plan=Plan(duel=plan),
            observation=plan.observation,
            budget=replace(budget, max_turns=plan.user_horizon),
        )
        self.matchup = matchup
        self.max_turns = plan.max_turns  # Of an episode.
        self.limit_is_draw = plan.user_horizon is not None and not plan.self_play
        if plan.max_turns > DEFAULT_MAX_TURNS:
            self.steps_between_scores = plan.max_turns
        self._episode_budget = budget.but(max_turns=plan.max_turns)

    @classmethod
    def of(cls, matchup: Matchup, observation: str, budget: Budget) -> Self:
        """The problem of a new plan, with nothing held out or compared."""
        return cls(new_plan(matchup, observation, budget), matchup, budget)

    def env_arguments(self) -> dict[str, Any]:
        return {
            "scenario": self.matchup,
            "observation": self.observation,
            "max_turns": self.max_turns,
        }

    def recipe(self, algo: str) -> Recipe:
        """The defaults, adapted to stalemates, to long fights and to larger observations."""
        recipe = super().recipe(algo)
        if algo in ("ppo", "a2c"):
            if self._can_stalemate:
                recipe = recipe.but(settings=STALEMATE_SETTINGS)
            elif self.fight_length() > _SHORT_FIGHT:
                turn_cost = round(1 - recipe.settings["gamma"], 6)  # Cancels a discount on a loss.
                recipe = recipe.but(settings=LARGE_HERO_SETTINGS | {"turn_cost": turn_cost})
        if algo == "ppo" and self.observation != "basic":
            has_pool = len(self.matchup.pairings) > 1
            recipe = recipe.but(steps=_STEPS_SEEING_A_POOL if has_pool else _STEPS_SEEING_MORE)
        return recipe

    def fight_length(self) -> float:
        return self._survey(RANDOM_PLAY, self._episode_budget).mean_turns or 0

    def as_policy(self, agent: Any) -> Any:
        return as_player(agent, observation=self.observation)

    def estimate(self, policy: Any, seed: int, *, plays_out: bool = False) -> Score:
        budget = self.budget if plays_out else self._episode_budget
        return estimate(self.matchup.played_by(policy), budget.scaled(CURVE_FIGHTS), seed, budget)

    @cached_property
    def _can_stalemate(self) -> bool:
        """Whether a hero that only defends can outlast an episode, and hardly ever loses."""
        defending = always(SINGLE_MOVES[Move.DEFEND])
        episodes = self._survey(defending, self._episode_budget)
        if episodes.loss > _RARELY or (episodes.cut_off or 0) <= _RARELY:
            return False
        return self._survey(defending, self.budget).loss <= _RARELY

    def _survey(self, player: Player, budget: Budget) -> Score:
        """A rough score, from a few fights in which `player` plays the hero."""
        return estimate(self.matchup.played_by(player), SURVEY_FIGHTS, seed=0, budget=budget)


def new_plan(matchup: Matchup, observation: str, budget: Budget, **choices: Any) -> DuelPlan:
    """A plan whose episodes are long enough for the heroes. `choices` are its other fields."""
    require_choice("observation", observation, OBSERVATION_KINDS)
    return DuelPlan.of(
        matchup,
        observation=observation,
        max_turns=cut_off(matchup.pairings, budget, MOST_ASKED_TURNS),
        max_turns_given=budget.max_turns is not None,
        **choices,
    )
