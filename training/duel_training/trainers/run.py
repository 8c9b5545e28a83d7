"""What every kind of run does alike: open its folder, and take the learning step.

A run is one training, in three steps: learn, export (score the agent and find scripts) and report.
A problem is what the training loop is given: an environment, default hyperparameters (recipes) and
a quick evaluation. A `Learner` is the SB3 model with its training loop.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

from duel_agents.budget import Budget
from duel_env.common.errors import InputError, warn
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_training.learning.learner import Learner, list_callbacks
from duel_training.learning.problem import Problem
from duel_training.learning.resuming import stored_run
from duel_training.learning.wrapping import Wrapper, name_of
from duel_training.runs.checkpoints import load_weights, save_weights
from duel_training.runs.curve import learning_curve
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import Finished, Help, LearningResults

R = TypeVar("R", bound=Finished)


class TrainingKeywords(TypedDict, total=False):
    """The keywords that every `train` has, for the overloads by which `export` types its result."""

    steps: int | None
    seed: int | None
    settings: Mapping[str, Any] | None
    out: PathLike | None
    resume: bool
    callback: Any
    wrapper: Wrapper | None
    device: str
    budget: Budget


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a user asked of a `train`. None is the recipe's choice, or the stored run's."""

    algo: str | None = None
    steps: int | None
    seed: int | None
    settings: Mapping[str, Any] | None
    out: PathLike | None
    resume: bool
    callback: Any
    wrapper: Wrapper | None
    export: bool
    device: str

    def folder_to_resume(self) -> RunFolder | None:
        """The run to go on with, if there is one. It must not have been asked to change."""
        if not self.resume:
            return None
        folder = RunFolder.resume(self.out, self.steps, self.seed, self.settings)
        folder.require_unchanged(algo=(self.algo, folder.description.algo))
        self._require_same_wrapper(folder)
        return folder

    def _require_same_wrapper(self, folder: RunFolder) -> None:
        """Only its name is stored, so another name is a reason to warn, and not to refuse."""
        given = name_of(self.wrapper)
        stored = folder.description.wrapper
        if given is not None and stored is None:
            raise InputError("this run began without a wrapper: leave that out, or start a new run")
        if given is None and stored is not None and not folder.weights.exists():
            raise InputError(
                f"this run learns through the wrapper {quote(stored)}, which a run does not store:"
                " resume it from Python, with the same wrapper"
            )
        if given not in (None, stored):
            warn(f"this run began with the wrapper {quote(stored)}, and is given {quote(given)}")


class Run:
    """A run's folder and its model, as far as that has been trained.

    Making one reads all that is stored, and takes no lock, so a damaged run is left untouched.

    Args:
        request: The user's arguments.
        problem: What the model learns.
        folder: The run to resume. With None, a new folder is made.
    """

    def __init__(self, request: Request, problem: Problem, folder: RunFolder | None) -> None:
        self._title = problem.title
        self._callbacks = list_callbacks(request.callback)
        if folder is None:
            self._learner = Learner.new(
                problem,
                algo=request.algo,
                steps=request.steps,
                seed=request.seed or 0,
                overrides=request.settings,
                device=request.device,
                wrapper=request.wrapper,
                allow_help=request.export,
            )
            folder = RunFolder.create(request.out, self._learner.run)
        else:
            self._learner = Learner(stored_run(folder), problem, request.device, request.wrapper)
        self.folder = folder
        self._restored_from = folder.last_checkpoint
        self._learner.restore(folder)
        if folder.weights.exists():
            load_weights(folder.weights, self._learner.agent)

    def stored_results(self, kind: type[R]) -> R | None:
        """The results of the run, if it has already taken all three steps."""
        return self.folder.read_results(kind) if self.folder.weights.exists() else None

    def learn(
        self,
        *,
        ceiling: Callable[[], float] | None = None,
        rescue: Callable[[Any], Help | None] | None = None,
    ) -> Any:
        """Train for the steps that are left, and save the final weights. Hold the folder's lock.

        Args:
            ceiling: Gives the best score to expect, for a run that may stop early.
            rescue: Teaches a model that has learned too little, for a run that may take help.

        Returns:
            The SB3 model. Its network is on the CPU, as it would be in a later export.
        """
        learner = self._learner
        model = learner.agent
        if self.folder.weights.exists():
            model.policy.cpu()
            return model
        if self.folder.last_checkpoint != self._restored_from:  # Another writer got further.
            learner.restore(self.folder)
        learner.learn(self.folder, callbacks=self._callbacks, ceiling=ceiling)
        model.policy.cpu()
        help_taken = None
        if rescue is not None and learner.run.may_take_help and learner.has_reached_its_end:
            help_taken = rescue(model)
        save_weights(self.folder.weights, model, help_taken)
        return model

    def learning_results(self) -> LearningResults:
        """What a run that is not exported returns."""
        return LearningResults(
            run=str(self.folder.path),
            description=self.folder.description,
            title=self._title,
            algo=self._learner.run.algo,
            steps=self._learner.agent.num_timesteps,
            curve=learning_curve(self.folder),
            wrapper=self._learner.run.wrapper,
        )
