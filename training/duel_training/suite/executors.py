"""Where jobs run: local processes or a Dask cluster, behind `concurrent.futures.Executor`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from duel_env import InputError
from duel_env.common.text import printable, quote

_CONNECT_SECONDS = 15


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
            self._worker.pool = ProcessPoolExecutor(1, self._context, _hold_on, (self._lifeline,))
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

    os.dup2(2, 1)  # Whatever a plug-in prints must not get into the sweep's JSON.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_sweep, daemon=True).start()


@contextmanager
def dask_executor(address: str, files: Iterable[Path]) -> Iterator[Executor]:
    """Jobs of a worker that dies are run again elsewhere. `files` are sent to every worker."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--cluster needs Dask: install duel-env with its `cluster` extra"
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
        yield client.get_executor(pure=False)
