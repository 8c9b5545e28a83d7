"""Running compiled kernels on all cores.

The kernels are serial and release the GIL. Numba's own `parallel=True` would kill any child
forked after it had run.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from duel_env.common.errors import InputError, require_whole
from duel_env.common.language import LANGUAGE
from duel_env.common.progress import STOPS, stop_on

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4_096

_limit: ContextVar[int | None] = ContextVar("limit", default=None)


def thread_count(workers: int | None = None) -> int:
    """`workers` if given, else DUEL_THREADS, else the cores that this process may use."""
    if workers is not None:
        return require_whole("workers", workers, 1, MOST_THREADS)
    if limit := _limit.get():
        return limit
    if setting := os.environ.get("DUEL_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"DUEL_THREADS must be a whole number above 0, not {setting!r}")
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(workers: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its waiting jobs on Ctrl-C. It speaks, and is stopped, as its caller."""
    language = LANGUAGE.get()
    stops = STOPS.get()

    def inherit() -> None:
        LANGUAGE.set(language)
        STOPS.set(stops)

    pool = ThreadPoolExecutor(thread_count(workers), initializer=inherit)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def parallel_map(
    work: Callable[[T], R],
    jobs: Iterable[T],
    workers: int | None,
    on_done: Callable[[], None] = lambda: None,
) -> list[R]:
    """Each job's result, in order. An error or Ctrl-C stops the others as they next advance."""
    stopped = Event()

    def run(job: T) -> R:
        stop_on(stopped)
        return work(job)

    with thread_pool(workers) as pool:
        try:
            results = []
            for result in pool.map(run, jobs):
                results.append(result)
                on_done()
            return results
        finally:
            stopped.set()


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Set the default for the block."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)
