"""Training on the duel, against the matchup's opponents."""

from typing import Any

from gymnasium.vector import AutoresetMode

from duel_agents.budget import Budget
from duel_agents.players import ModelAgent
from duel_agents.simulation import simulate
from duel_env import Chain, Matchup, Move
from duel_env.base.vector import ArenaVectorEnv
from duel_env.duel.chain import Link
from duel_env.duel.vector import DuelVectorEnv
from duel_training.learning.curriculum import CURVE_FIGHTS, SURVEY_FIGHTS, Curriculum
from duel_training.learning.summary import curve_row
from duel_training.networks import ChainPolicy
from duel_training.runs.logs import LogRow

RANDOM_PLAY = Chain(tuple(Link(move, 100 / (len(Move) - move)) for move in Move))


def is_chain_policy(model: Any) -> bool:
    return isinstance(model.policy, ChainPolicy)


def scored_agent(model: Any) -> ModelAgent:
    """Greedy, but for a chain policy, whose greedy play would be a single move."""
    return ModelAgent(model, greedy=not is_chain_policy(model))


class DuelCurriculum(Curriculum):
    def __init__(self, matchup: Matchup, observation: str, budget: Budget) -> None:
        self._matchup, self._observation, self._budget = matchup, observation, budget

    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        return DuelVectorEnv(
            n_envs,
            scenario=self._matchup,
            observation=self._observation,
            max_turns=self._budget.cut_off,
            autoreset_mode=AutoresetMode.SAME_STEP,
        )

    def measure(self, model: Any, seed: int) -> LogRow:
        played = self._matchup.played_by(scored_agent(model))
        return curve_row(simulate(played, self._budget.scaled(CURVE_FIGHTS), seed, self._budget))

    def fight_length(self) -> float:
        played = self._matchup.played_by(RANDOM_PLAY)
        return simulate(played, SURVEY_FIGHTS, 0, self._budget).mean_turns or 0
