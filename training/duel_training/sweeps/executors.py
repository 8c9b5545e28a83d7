"""Where jobs run: local processes, any `concurrent.futures.Executor`, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import (
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeAlias, cast

from pydantic import BaseModel

from duel_env import InputError
from duel_env.common.text import printable, quote
from duel_training.sweeps.jobs import Failure, Job, run_job

Answers: TypeAlias = Generator[tuple[Job, BaseModel], None, None]

_CONNECT_SECONDS = 15
_POLL_SECONDS = 0.1
_TRIES = 2  # A job under which this many workers have died is taken to kill them.


class LocalProcesses(ThreadPoolExecutor):
    """Each worker is a process pool of one, so a job that kills its process fails alone."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._context = multiprocessing.get_context("spawn")
        self._lifeline, self._our_end = self._context.Pipe(duplex=False)
        self._worker = threading.local()
        self._pools: list[ProcessPoolExecutor] = []

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._run_in_own_process, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Stops the jobs under way too."""
        super().shutdown(wait=False, cancel_futures=cancel_futures)
        self._our_end.close()
        super().shutdown(wait)
        for pool in self._pools:
            pool.shutdown(wait)

    def _run_in_own_process(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if getattr(self._worker, "pool", None) is None:
            self._worker.pool = ProcessPoolExecutor(
                max_workers=1,
                mp_context=self._context,
                initializer=_hold_on,
                initargs=(self._lifeline,),
            )
            self._pools.append(self._worker.pool)
        try:
            return self._worker.pool.submit(fn, *args, **kwargs).result()
        except BrokenProcessPool:
            self._worker.pool = None
            raise


def _hold_on(lifeline: Connection) -> None:
    """A worker leaves Ctrl-C to the sweep, and ends when the sweep does, however it ends."""

    def end_with_sweep() -> None:
        lifeline.poll(None)
        os._exit(0)

    os.dup2(2, 1)  # Stdout goes to stderr: what a plug-in prints must not get into the JSON.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_sweep, daemon=True).start()


def on_executor(jobs: Sequence[Job], executor: Executor) -> Answers:
    waiting = {executor.submit(run_job, job): job for job in jobs}
    for future in as_completed(waiting):
        yield waiting.pop(future), _answer_of(future) or Failure(error="TimeoutError")


def _answer_of(future: Any, timeout: float | None = None) -> BaseModel | None:
    try:
        return cast(BaseModel, future.result(timeout))
    except TimeoutError:
        return None
    except Exception as error:  # The worker itself died.
        return Failure(error=f"{type(error).__name__}: {error}")


def on_dask(jobs: Sequence[Job], address: str, files: Iterable[Path]) -> Answers:
    """`files` are sent to every worker."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "`cluster=` needs Dask: install duel-env with its `cluster` extra"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler at {quote(address)}: {printable(str(error))}"
        ) from None
    with client:
        for file in files:
            client.upload_file(str(file))
        yield from _dispatch(jobs, client)


def _dispatch(jobs: Sequence[Job], client: Any) -> Answers:
    """Give each worker one job at a time, and let the job go as soon as it is done.

    Left to itself, Dask blames a death on every job that the worker held, and runs again all
    that the worker had finished.
    """
    waiting = deque((job, 1) for job in jobs)  # Each with the number of its next try.
    running: dict[str, tuple[Any, Job, int]] = {}
    while waiting or running:
        workers = client.nthreads()
        if not workers and not running:
            client.submit(int, pure=False).result()  # Waits for one, or has the cluster start one.
        idle = sorted(workers.keys() - running.keys())
        for worker in idle[: len(waiting)]:
            job, tries = waiting.popleft()
            future = client.submit(run_job, job, workers=[worker], pure=False)
            running[worker] = (future, job, tries)
        for worker, (future, job, tries) in list(running.items()):
            # A result that is lost before it is fetched would be waited for in vain.
            answer = _answer_of(future, _CONNECT_SECONDS) if future.done() else None
            if answer is None and worker in workers:
                continue
            future.cancel()
            del running[worker]
            if answer is None and tries < _TRIES:
                waiting.appendleft((job, tries + 1))
            else:
                yield job, answer or Failure(error=f"KilledWorker: {tries} workers died under it")
        time.sleep(_POLL_SECONDS)
