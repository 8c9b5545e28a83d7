"""A saved run as an agent."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from duel_agents.players import ModelAgent
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import InputError, InputWarning, located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.matchup import Matchup
from duel_training.duel.curriculum import DuelCurriculum
from duel_training.learning.global_state import isolated
from duel_training.learning.recipes import build_model
from duel_training.runs.checkpoints import saved_tensors
from duel_training.runs.description import DuelPlan
from duel_training.runs.folder import RunFolder
from duel_training.vec_env import LeanVecEnv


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
    folder = RunFolder.open(run)
    plan = folder.description.plan
    model = load_model(
        folder, DuelCurriculum(plan.sheets, plan.observation, plan.max_turns).make_env(1)
    )
    if greedy is None:
        greedy = not (plan.self_play or folder.description.algo == "chain-ppo")
    return TrainedAgent(model, greedy, plan=plan)


def load_model(folder: RunFolder, env: ArenaVectorEnv) -> Any:
    """The final weights, or those of the last checkpoint of a run that was stopped."""
    name, run = printable(str(folder.path)), folder.description
    path = folder.weights if folder.weights.exists() else folder.last_checkpoint
    if path is None:
        raise InputError(f"{name} has no weights yet: finish it with --resume")
    if path != folder.weights:
        warnings.warn(f"{name} is unfinished: using its last checkpoint", InputWarning, 3)
    # The model will only play, so it needs no room for experience.
    small = {"buffer_size": 1} if run.algo == "dqn" else {}
    with isolated(), located(name), warnings.catch_warnings(action="ignore"):
        model = build_model(run.algo, run.settings | small, run.inputs, LeanVecEnv(env))
    with saved_tensors(path) as saved:
        model.policy.load_state_dict(saved["policy"])
        model.num_timesteps = (
            saved["steps"] if "steps" in saved else saved["counters"]["num_timesteps"]
        )
    model.env = None
    return model
