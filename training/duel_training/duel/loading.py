"""A saved run as an agent."""

from dataclasses import dataclass, field
from pathlib import Path

from duel_agents.budget import DEFAULT_BUDGET
from duel_agents.players import ModelAgent
from duel_env import Matchup
from duel_env.common.writing import PathLike
from duel_training.duel.curriculum import DuelCurriculum
from duel_training.learning.resuming import load_model
from duel_training.runs.description import DuelPlan
from duel_training.runs.folder import RunFolder


@dataclass(frozen=True, eq=False)
class TrainedAgent(ModelAgent):
    """A run's agent: a Policy, with the SB3 `model` behind it."""

    plan: DuelPlan = field(kw_only=True, repr=False)

    @property
    def matchup(self) -> Matchup:
        """What it was trained on."""
        return self.plan.matchup


def load_agent(run: PathLike, *, greedy: bool | None = None) -> TrainedAgent:
    """A duel run's agent. No pickled code is run, and the global generators are left alone.

    By default it plays its best move. A chain policy or a self-play agent samples instead, since
    mixing its moves is what it learned.
    """
    return agent_of(RunFolder.open(run), greedy)


def agent_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedAgent:
    plan = folder.description.plan
    env = DuelCurriculum(plan.sheets, plan.observation, DEFAULT_BUDGET).make_env(1)
    return TrainedAgent(load_model(folder, env, weights), greedy, plan=plan)
