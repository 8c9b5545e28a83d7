"""Running compiled functions, or "kernels", on all cores with a pool of Python threads.

The kernels are serial and release the GIL. Numba's own `parallel=True` is not used, because it
would kill any child process that was forked after it had run.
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
# For each pool that this thread has open, the event that tells its jobs of Ctrl-C.
_interrupts: ContextVar[tuple[Event, ...]] = ContextVar("interrupts", default=())


def thread_count(workers: int | None = None) -> int:
    """How many threads to use.

    The first of these decides: `workers`, an enclosing `limited_threads`, the environment variable
    DUEL_THREADS, and the number of cores that this process may use.
    """
    if workers is not None:
        return require_whole("workers", workers, low=1, high=MOST_THREADS)
    if limit := _limit.get():
        return limit
    if setting := os.environ.get("DUEL_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"DUEL_THREADS must be a whole number above 0, not {setting!r}")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def thread_pool(workers: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """A pool whose threads inherit the caller's language and stop events.

    Jobs that have not started when the block ends are dropped. Ctrl-C also stops those that have,
    the next time that they report progress. It does so at once in all the caller's pools, since a
    job of this one may be waiting for a job of another.
    """
    language = LANGUAGE.get()
    interrupted = Event()
    stops = STOPS.get() | {interrupted}

    def inherit() -> None:
        LANGUAGE.set(language)
        STOPS.set(stops)

    pool = ThreadPoolExecutor(thread_count(workers), initializer=inherit)
    outer = _interrupts.get()
    _interrupts.set((*outer, interrupted))
    try:
        yield pool
    except KeyboardInterrupt:
        for each in (*outer, interrupted):
            each.set()
        raise
    finally:
        _interrupts.set(outer)
        pool.shutdown(cancel_futures=True)


def parallel_map(
    work: Callable[[T], R],
    jobs: Iterable[T],
    workers: int | None,
    on_done: Callable[[], None] = lambda: None,
) -> list[R]:
    """Call `work` on each job in a thread pool, and return the results in order.

    `on_done` is called on the caller's thread as each result is collected. An error or Ctrl-C
    stops the other jobs the next time that they report progress.
    """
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
    """Make `count` the default of `thread_count` within the block."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)
