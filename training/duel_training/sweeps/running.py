"""Running what is left of a sweep's jobs, and keeping their answers."""

import importlib
import inspect
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from pathlib import Path
from types import ModuleType

from pydantic import BaseModel

from duel_agents.budget import Budget
from duel_env.common.layout import SweepFile
from duel_env.common.progress import progress
from duel_env.common.threads import thread_count
from duel_env.common.writing import PathLike
from duel_training.runs.storage import only_writer, read_model, remove_drafts, write_model
from duel_training.sweeps.executors import Answers, LocalProcesses, on_dask, on_executor
from duel_training.sweeps.folder import claim
from duel_training.sweeps.jobs import Failure, Job
from duel_training.sweeps.provenance import module_of
from duel_training.sweeps.tasks import is_plug_in
from duel_training.sweeps.trials import Trial


@contextmanager
def answered(
    jobs: Sequence[Job],
    out: PathLike,
    budget: Budget,
    cluster: str | None,
    executor: Executor | None,
) -> Iterator[dict[str, BaseModel]]:
    """The answer of each job, by its file name. The folder stays locked within the block."""
    cells = claim(Path(out)) / SweepFile.CELLS
    with only_writer(Path(out)):
        remove_drafts(Path(out))
        kept = (job for job in jobs if (cells / job.file_name).exists())
        answers = {job.file_name: read_model(cells / job.file_name, job.answer) for job in kept}
        left = [job for job in jobs if job.file_name not in answers]
        if left:
            arriving = _answers(left, budget, cluster, executor)
            with progress("Benchmark", len(left)) as advance, closing(arriving):
                for job, answer in arriving:  # Only this process writes: no shared disk is needed.
                    if not isinstance(answer, Failure):
                        write_model(cells / job.file_name, answer)
                    answers[job.file_name] = answer
                    advance(1)
        yield answers


def _answers(
    jobs: Sequence[Job], budget: Budget, cluster: str | None, executor: Executor | None
) -> Answers:
    if executor is not None:
        yield from on_executor(jobs, executor)
    elif cluster is None:
        with LocalProcesses(thread_count(budget.workers)) as processes:
            yield from on_executor(jobs, processes)
    else:
        yield from on_dask(jobs, cluster, _files_to_send(jobs))


def _files_to_send(jobs: Sequence[Job]) -> list[Path]:
    """A user's module that is one file travels with the sweep. A package must be installed."""
    modules: set[ModuleType | None] = set()
    for trial in (job for job in jobs if isinstance(job, Trial)):
        if is_plug_in(trial.algo):
            modules.add(importlib.import_module(trial.algo.partition(":")[0]))
        if trial.wrapper is not None:
            modules.add(module_of(trial.wrapper.var))
    # What is in the main script travels inside the job.
    alone = (
        each for each in modules if each and not each.__package__ and each.__name__ != "__main__"
    )
    return [Path(file) for file in map(inspect.getsourcefile, alone) if file is not None]
