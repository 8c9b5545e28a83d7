"""Training the allies against the enemies' chains."""

from dataclasses import replace
from typing import Any

import torch
from gymnasium.vector import AutoresetMode

from duel_agents.budget import Budget
from duel_agents.skirmish.evaluation import estimate
from duel_agents.skirmish.players import MaskableAgent
from duel_env.base.vector import ArenaVectorEnv
from duel_env.skirmish.chain import ALL_OUT
from duel_env.skirmish.engine.actions import ACTIONS, AIM, AREA, ATTACK
from duel_env.skirmish.teams import DEFAULT_MAX_ROUNDS, Teams
from duel_env.skirmish.vector import SkirmishVectorEnv
from duel_training.learning.problem import CURVE_FIGHTS, SURVEY_FIGHTS, Curriculum
from duel_training.learning.summary import curve_row
from duel_training.runs.logs import LogRow

_ATTACK_HEAD_START = 3.5  # In logits.


class SkirmishCurriculum(Curriculum):
    def __init__(self, teams: Teams, budget: Budget) -> None:
        self._teams, self._budget = teams, budget
        self._episodes = replace(teams, max_rounds=teams.horizon)
        if teams.horizon > DEFAULT_MAX_ROUNDS:
            self.steps_between_scores = teams.horizon * len(teams.allies)

    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        return SkirmishVectorEnv(n_envs, self._teams, autoreset_mode=AutoresetMode.SAME_STEP)

    def enrol(self, model: Any) -> None:
        """Start out mostly attacking: against a boss, uniform play never sees a win."""
        attacks = [action.verb in (AIM, AREA) and action.kind == ATTACK for action in ACTIONS]
        with torch.no_grad():
            model.policy.action_net.bias += _ATTACK_HEAD_START * torch.tensor(attacks)

    def fight_length(self) -> float:
        all_out = self._episodes.with_chains([ALL_OUT])
        actions = estimate(all_out, None, SURVEY_FIGHTS, 0, self._budget).mean_turns
        return (actions or 0) / 2  # The other half are the enemies'.

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        fights = self._budget.scaled(CURVE_FIGHTS)
        teams = self._teams if is_last else self._episodes
        return curve_row(estimate(teams, MaskableAgent(model), fights, seed, self._budget))
