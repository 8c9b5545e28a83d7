"""Training on the duel, against the matchup's opponents."""

from typing import Any

from gymnasium.vector import AutoresetMode

from duel_agents.budget import Budget
from duel_agents.policies.duel import ModelAgent
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_env import Chain, Matchup, Move
from duel_env.base.vector import ArenaVectorEnv
from duel_env.duel.chain import Link
from duel_env.duel.envs.vector import DuelVectorEnv
from duel_env.jit.tally import DEFAULT_MAX_TURNS
from duel_training.learning.problem import CURVE_FIGHTS, SURVEY_FIGHTS, Curriculum
from duel_training.learning.summary import curve_row
from duel_training.networks import ChainPolicy
from duel_training.runs.logs import LogRow

RANDOM_PLAY = Chain(tuple(Link(move, 100 / (len(Move) - move)) for move in Move))


def is_chain_policy(model: Any) -> bool:
    return isinstance(model.policy, ChainPolicy)


class DuelCurriculum(Curriculum):
    def __init__(self, matchup: Matchup, observation: str, budget: Budget) -> None:
        self._matchup, self._observation, self._budget = matchup, observation, budget
        self._max_turns = cut_off(matchup.pairings, budget, MOST_ASKED_TURNS)
        self._episodes = budget.but(max_turns=self._max_turns)
        if self._max_turns > DEFAULT_MAX_TURNS:
            self.steps_between_scores = self._max_turns

    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        return DuelVectorEnv(
            n_envs,
            scenario=self._matchup,
            observation=self._observation,
            max_turns=self._max_turns,
            autoreset_mode=AutoresetMode.SAME_STEP,
        )

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        played = self._matchup.played_by(ModelAgent(model))
        budget = self._budget if is_last else self._episodes
        return curve_row(estimate(played, budget.scaled(CURVE_FIGHTS), seed, budget))

    def fight_length(self) -> float:
        played = self._matchup.played_by(RANDOM_PLAY)
        return estimate(played, SURVEY_FIGHTS, 0, self._episodes).mean_turns or 0
