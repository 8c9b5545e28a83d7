"""Learning to play the allies of a skirmish, against the enemies' chains."""

from dataclasses import replace
from typing import Any

import torch

from duel_agents.budget import DEFAULT_FIGHTS, Budget
from duel_agents.scores import Score
from duel_agents.skirmish.evaluation import estimate
from duel_agents.skirmish.players import as_policy
from duel_agents.skirmish.search import improve_chains
from duel_env.common.seeds import derive_seed
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.engine.actions import ACTIONS, AIM, AREA, ATTACK
from duel_env.skirmish.teams import DEFAULT_MAX_ROUNDS, TEAMS_FORMAT, Teams
from duel_env.skirmish.vector import SkirmishVectorEnv
from duel_training.export.skirmish_run import AGENT_FIGHTS, finish
from duel_training.learning.problem import (
    CURVE_FIGHTS,
    SURVEY_FIGHTS,
    Hooks,
    Outcome,
    Problem,
    Reference,
)
from duel_training.learning.recipes import SKIRMISH_RECIPES, Settings
from duel_training.runs.description import Plan
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import Finished, SkirmishResults

_ATTACK_HEAD_START = 3.5  # In logits.


class SkirmishProblem(Problem):
    """A skirmish to learn. It has no optimum: the game is too large to solve."""

    env_id, vector_env = "duel_env:Skirmish-v0", SkirmishVectorEnv
    recipes, results_type = SKIRMISH_RECIPES, SkirmishResults

    def __init__(self, teams: Teams, budget: Budget) -> None:
        plan = Plan(skirmish={"format": TEAMS_FORMAT} | teams.to_mapping())
        super().__init__(str(teams), plan, "skirmish", budget)
        self.teams, self.episodes = teams, replace(teams, max_rounds=teams.horizon)
        self.limit_is_draw = teams.max_rounds is not None
        if teams.horizon > DEFAULT_MAX_ROUNDS:
            self.steps_between_scores = teams.horizon * len(teams.allies)

    def env_arguments(self) -> dict[str, Any]:
        return {"teams": self.teams}

    def enrol(self, model: Any, arena: Any, settings: Settings) -> Hooks:
        """Start out mostly attacking: against a boss, uniform play never sees a win."""
        attacks = [action.verb in (AIM, AREA) and action.kind == ATTACK for action in ACTIONS]
        with torch.no_grad():
            model.policy.action_net.bias += _ATTACK_HEAD_START * torch.tensor(attacks)
        return Hooks()

    def fight_length(self) -> float:
        all_out = self.episodes.with_chains([ALL_OUT])
        actions = estimate(all_out, None, SURVEY_FIGHTS, 0, self.budget).mean_turns
        return (actions or 0) / 2  # The other half are the enemies'.

    def as_policy(self, agent: Any) -> Any:
        return as_policy(agent)

    def estimate(self, policy: Any, seed: int, plays_out: bool = False) -> Score:
        teams = self.teams if plays_out else self.episodes
        return estimate(teams, policy, self.budget.scaled(CURVE_FIGHTS), seed, self.budget)

    def score(self, policy: Any, seed: int) -> Score:
        fights = self.budget.scaled(AGENT_FIGHTS)
        return estimate(self.teams, policy, fights, derive_seed(seed, "test"), self.budget)

    def optimum(self) -> None:
        return None

    def reference(self) -> Reference:
        lineups = {
            "sheets' chains": self.teams,
            "all out": self.teams.with_chains([ALL_OUT]),
            "best chains found": improve_chains(self.teams, budget=self.budget),
        }
        fights, seed = self.budget.scaled(DEFAULT_FIGHTS), derive_seed(0, "test")
        baselines = {
            name: Outcome.of(estimate(teams, None, fights, seed, self.budget))
            for name, teams in lineups.items()
        }
        return Reference(optimum=None, baselines=baselines)

    def assess(self, policy: Any, seed: int, steps: int) -> Outcome:
        return Outcome.of(self.score(policy, seed))

    def finalise(self, folder: RunFolder, model: Any, seed: int) -> Finished:
        return finish(folder, model, self.teams, seed, self.budget)
