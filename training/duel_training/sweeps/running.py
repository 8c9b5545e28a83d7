"""Running what is left of a sweep's jobs, and keeping their answers."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from pathlib import Path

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
from duel_training.sweeps.tasks import is_plug_in, plug_in_file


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
    """A plug-in that is one file travels with the sweep. One in a package must be installed."""
    algos = {getattr(job, "algo", "") for job in jobs}
    files = {plug_in_file(algo) for algo in algos if is_plug_in(algo) and "." not in algo}
    return [file for file in files if file is not None and file.stem != "__init__"]
