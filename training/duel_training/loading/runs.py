"""A saved run as an agent."""

from dataclasses import dataclass, field
from pathlib import Path

from gymnasium.vector import AutoresetMode

from duel_agents.policies.duel import ModelAgent
from duel_env import Matchup
from duel_env.common.writing import PathLike
from duel_env.duel.envs.vector import DuelVectorEnv
from duel_training.learning.resuming import load_model
from duel_training.runs.description import DuelPlan, LevelPlan
from duel_training.runs.folder import RunFolder


@dataclass(frozen=True, eq=False)
class TrainedAgent(ModelAgent):
    """A run's agent: a Policy, with the SB3 `model` behind it."""

    plan: DuelPlan | LevelPlan = field(kw_only=True, repr=False)

    @property
    def matchup(self) -> Matchup:
        """What it was trained on. An agent of levels has no such attribute."""
        if isinstance(self.plan, LevelPlan):
            raise AttributeError("this agent trained on levels, so it has no matchup")
        return self.plan.matchup


def load_agent(run: PathLike, *, greedy: bool | None = None) -> TrainedAgent:
    """The agent of a run on the duel or its levels. No pickled code is run.

    By default it plays its best move. A chain policy or a self-play agent samples instead, since
    mixing its moves is what it learned.
    """
    return agent_of(RunFolder.open(run), greedy)


def agent_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedAgent:
    plan = folder.description.levels or folder.description.plan
    env = DuelVectorEnv(observation=plan.observation, autoreset_mode=AutoresetMode.SAME_STEP)
    return TrainedAgent(load_model(folder, env, weights), greedy, plan=plan)
