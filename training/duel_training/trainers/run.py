"""One run of any problem: learn what is left, export, and save the results."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from duel_env.common.writing import PathLike
from duel_training.export.summary import learning_curve
from duel_training.learning.learner import Learner, list_callbacks
from duel_training.learning.problem import Problem
from duel_training.learning.resuming import stored_run
from duel_training.reports.run_report import publish
from duel_training.runs.checkpoints import load_weights
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import LearningResults


@dataclass(frozen=True, kw_only=True)
class Training:
    """The arguments that every `train` takes. None is the recipe's choice, or the stored run's."""

    algo: str | None = None
    steps: int | None
    seed: int | None
    settings: Mapping[str, Any] | None
    out: PathLike | None
    resume: bool
    callback: Any
    export: bool
    device: str

    def stored_folder(self) -> RunFolder | None:
        """The run to go on with, if there is one. It must not have been asked to change."""
        if not self.resume:
            return None
        folder = RunFolder.resume(self.out, self.steps, self.seed, self.settings)
        folder.require_unchanged(algo=(self.algo, folder.description.algo))
        return folder

    def run(self, problem: Problem, folder: RunFolder | None) -> Any:
        """Train in `folder`, or else in a new one."""
        callbacks = list_callbacks(self.callback)
        if folder is None:
            asked = self.algo, self.steps, self.seed or 0, self.settings, self.device
            learner = Learner.new(problem, *asked, allow_help=self.export)
            folder = RunFolder.create(self.out, learner.run)
        else:
            learner = Learner(stored_run(folder), problem, self.device)
        # Everything is read before the lock is taken, so that a damaged run is left untouched.
        checkpoint, stored = folder.last_checkpoint, None
        learner.restore(folder)
        if folder.weights.exists():
            load_weights(folder.weights, learner.agent)
            stored = folder.read_results(problem.results_type) if self.export else None
        if stored is not None and not problem.adds_to(stored):
            return stored
        working_ahead = problem.beside_learning(folder) if self.export else nullcontext()
        with folder.writing(resumable=True), working_ahead:
            if not folder.weights.exists():
                if folder.last_checkpoint != checkpoint:  # Another writer got further meanwhile.
                    learner.restore(folder)
                learner.learn(folder, callbacks=callbacks)
            if self.export:
                learner.agent.policy.cpu()  # So that it ends as a later export would.
                return publish(folder, problem.finalise(folder, learner.agent, learner.run.seed))
        return LearningResults(
            run=str(folder.path),
            title=problem.title,
            algo=learner.run.algo,
            steps=learner.agent.num_timesteps,
            curve=learning_curve(folder),
        )


def export_again(problem: Problem, folder: RunFolder, model: Any, seed: int | None) -> Any:
    """Rewrite a run's exports, results and report. The default seed is the run's."""
    with folder.writing():
        seed = folder.description.seed if seed is None else seed
        return publish(folder, problem.finalise(folder, model, seed))
