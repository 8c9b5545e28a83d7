"""Taking a run of either game from wherever it stands to its results."""

from collections.abc import Callable
from typing import TypeVar

from duel_training.learning.learner import Learner
from duel_training.runs.checkpoints import saved_tensors
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import Results
from duel_training.runs.storage import read_model

R = TypeVar("R", bound=Results)


def carry_out(
    learner: Learner, folder: RunFolder, kind: type[R], conclude: Callable[[RunFolder], R]
) -> R:
    # Everything is read before the lock is taken, so that a damaged run is left untouched.
    checkpoint = folder.last_checkpoint
    learner.restore(folder)
    if folder.weights.exists():
        with saved_tensors(folder.weights) as saved:
            learner.agent.policy.load_state_dict(saved["policy"])
            learner.agent.num_timesteps = saved["steps"]
        if folder.results.exists():
            return read_model(folder.results, kind).model_copy(update={"run": str(folder.path)})
    with folder.writing():
        if not folder.weights.exists():
            if folder.last_checkpoint != checkpoint:  # Another writer got further meanwhile.
                learner.restore(folder)
            learner.learn(folder)
        return conclude(folder)
