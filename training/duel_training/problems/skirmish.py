"""Learning to play the allies of a skirmish, against the enemies' chains.

The skirmish is the second game, in which a team of allies fights a team of enemies. A chain is a
unit's script: a list of actions, each with the chance that it is tried. One step of the environment
is one action of an ally. A problem is what the training loop is given: an environment, default
hyperparameters (recipes) and a quick evaluation.
"""

from dataclasses import replace
from typing import Any

import torch

from duel_agents.budget import Budget
from duel_agents.scores import Score
from duel_agents.skirmish.evaluation import estimate
from duel_agents.skirmish.players import as_policy
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.engine.actions import ACTIONS, AIM, AREA, ATTACK
from duel_env.skirmish.teams import DEFAULT_MAX_ROUNDS, TEAMS_FORMAT, Teams
from duel_env.skirmish.vector import SkirmishVectorEnv
from duel_training.learning.problem import CURVE_FIGHTS, SURVEY_FIGHTS, Hooks, Problem
from duel_training.learning.recipes import SKIRMISH_RECIPES, Settings
from duel_training.runs.description import Plan

_ATTACK_HEAD_START = 3.5  # Added to each attack's logit in a new model.


class SkirmishProblem(Problem):
    """The allies of `teams`. `episodes` are the same teams, with the round limit of training."""

    env_id = "duel_env:Skirmish-v0"
    vector_env = SkirmishVectorEnv
    recipes = SKIRMISH_RECIPES

    def __init__(self, teams: Teams, budget: Budget) -> None:
        super().__init__(
            title=str(teams),
            plan=Plan(skirmish={"format": TEAMS_FORMAT} | teams.to_mapping()),
            observation="skirmish",
            budget=budget,
        )
        self.teams = teams
        self.episodes = replace(teams, max_rounds=teams.horizon)
        self.limit_is_draw = teams.max_rounds is not None
        if teams.horizon > DEFAULT_MAX_ROUNDS:
            self.steps_between_scores = teams.horizon * len(teams.allies)

    def env_arguments(self) -> dict[str, Any]:
        return {"teams": self.teams}

    def new_hooks(self) -> Hooks:
        return _AttackAtFirst()

    def fight_length(self) -> float:
        """About how many actions the allies take in a fight, if they only attack."""
        all_out = self.episodes.with_chains([ALL_OUT])
        actions = estimate(all_out, None, SURVEY_FIGHTS, seed=0, budget=self.budget).mean_turns
        return (actions or 0) / 2  # The other half are the enemies'.

    def as_policy(self, agent: Any) -> Any:
        return as_policy(agent)

    def estimate(self, policy: Any, seed: int, *, plays_out: bool = False) -> Score:
        teams = self.teams if plays_out else self.episodes
        return estimate(teams, policy, self.budget.scaled(CURVE_FIGHTS), seed, self.budget)


class _AttackAtFirst(Hooks):
    """A new model starts out mostly attacking: against a boss, uniform play never sees a win."""

    def attach(self, model: Any, arena: Any, settings: Settings) -> None:
        attacks = [action.verb in (AIM, AREA) and action.kind == ATTACK for action in ACTIONS]
        with torch.no_grad():
            model.policy.action_net.bias += _ATTACK_HEAD_START * torch.tensor(attacks)
