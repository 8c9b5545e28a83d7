"""Reading a stored run's description, and rebuilding its SB3 model.

A run is one training, with the folder that holds its files. The model is built afresh from the
description in `run.json`, and is then given the saved tensors.
"""

import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from gymnasium.vector import AutoresetMode

from duel_agents.policies.global_state import isolated
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import InputError, located, warn
from duel_env.common.text import printable
from duel_env.duel.envs.vector import DuelVectorEnv
from duel_env.skirmish.vector import SkirmishVectorEnv
from duel_training.learning.models import build_model
from duel_training.learning.settings import check_settings
from duel_training.runs.checkpoints import load_weights, restore_optimiser, saved_tensors
from duel_training.runs.description import RunDescription
from duel_training.runs.folder import RunFolder
from duel_training.vec_env import LeanVecEnv


def stored_run(folder: RunFolder) -> RunDescription:
    """The run's description, whose settings are checked as a user's were."""
    run = folder.description
    with located(f"{printable(str(folder.path / 'run.json'))}: the file is damaged"):
        check_settings(run.algo, run.settings, two_seats=run.two_seats)
    return run


def load_model(folder: RunFolder, path: Path | None = None) -> Any:
    """A run's model: from `path`, or the final weights, or else the last checkpoint."""
    name = printable(str(folder.path))
    checkpoint = path or folder.last_checkpoint
    if path is None and not folder.weights.exists():
        if checkpoint is None:
            raise InputError(f"{name} has no weights yet: finish it with `resume=True`")
        warn(f"{name} is unfinished: using its last checkpoint")
        path = checkpoint
    run = stored_run(folder)
    mode = AutoresetMode.SAME_STEP
    plan = run.duel or run.levels  # The model needs only the spaces of its environment.
    env: ArenaVectorEnv = SkirmishVectorEnv(autoreset_mode=mode)
    if plan is not None:
        env = DuelVectorEnv(observation=plan.observation, autoreset_mode=mode)
    # SB3 would warn that a batch does not fit the rollout of this one environment.
    with isolated(), located(name), warnings.catch_warnings(action="ignore"):
        model = build_model(run, LeanVecEnv(env))
    if checkpoint is not None:  # For training further. It can play without.
        with suppress(InputError), saved_tensors(checkpoint) as saved:
            restore_optimiser(saved, model)
    load_weights(path or folder.weights, model)
    model.env = None
    return model
