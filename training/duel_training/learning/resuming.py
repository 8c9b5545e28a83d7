"""Taking up a run of either game from wherever it stands."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from stable_baselines3.common.callbacks import BaseCallback

from duel_agents.policies.global_state import isolated
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import InputError, InputWarning, located
from duel_env.common.text import printable
from duel_training.learning.learner import Learner
from duel_training.learning.recipes import build_model, check_settings
from duel_training.runs.checkpoints import load_weights, restore_optimiser, saved_tensors
from duel_training.runs.description import RunDescription
from duel_training.runs.folder import RunFolder
from duel_training.vec_env import LeanVecEnv

R = TypeVar("R")


def stored_run(folder: RunFolder) -> RunDescription:
    """The run's description, whose settings are checked as a user's were."""
    with located(f"{printable(str(folder.path / 'run.json'))}: the file is damaged"):
        check_settings(folder.description.algo, folder.description.settings)
    return folder.description


def carry_out(
    learner: Learner,
    folder: RunFolder,
    callbacks: Sequence[BaseCallback],
    finish: Callable[[], R],
    stored: Callable[[], R | None] = lambda: None,
    beside_learning: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> R:
    """Learn what is left, and `finish`, unless the run has `stored` its results already."""
    # Everything is read before the lock is taken, so that a damaged run is left untouched.
    checkpoint = folder.last_checkpoint
    learner.restore(folder)
    if folder.weights.exists():
        load_weights(folder.weights, learner.agent)
        if (results := stored()) is not None:
            return results
    with folder.writing(resumable=True):
        if not folder.weights.exists():
            if folder.last_checkpoint != checkpoint:  # Another writer got further meanwhile.
                learner.restore(folder)
            with beside_learning():
                learner.learn(folder, callbacks=callbacks)
        return finish()


def load_model(folder: RunFolder, env: ArenaVectorEnv, path: Path | None = None) -> Any:
    """From `path`, or the final weights, or else the last checkpoint of a run that was stopped."""
    name, checkpoint = printable(str(folder.path)), path or folder.last_checkpoint
    if path is None and not folder.weights.exists():
        if checkpoint is None:
            raise InputError(f"{name} has no weights yet: finish it with --resume")
        warnings.warn(f"{name} is unfinished: using its last checkpoint", InputWarning, 4)
        path = checkpoint
    run = stored_run(folder)
    with isolated(), located(name), warnings.catch_warnings(action="ignore"):
        model = build_model(run, LeanVecEnv(env))
    if checkpoint is not None:  # For training further. It can play without.
        with suppress(InputError), saved_tensors(checkpoint) as saved:
            restore_optimiser(saved, model)
    load_weights(path or folder.weights, model)
    model.env = None
    return model
