"""Filling a cache in the background, on the cores that a one-core job leaves idle."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import Event, Lock

from duel_env.common.progress import check_stop, stop_on
from duel_env.common.threads import thread_count, thread_pool

_POLL_SECONDS = 0.05

# The work that is running, under the event that stops it.
_under_way: dict[Event, Future[None]] = {}


@contextmanager
def meanwhile(work: Callable[[int], object], workers: int | None) -> Iterator[None]:
    """Run `work` on another thread during the block, and stop it when the block ends.

    The work must do nothing but fill a cache. So its errors are dropped: whoever needs the result
    later meets them again. It stops the next time that it reports progress.

    Args:
        work: Called with the number of spare cores, unless there are none.
        workers: The cores for the block and the work together, as `thread_count` reads it.
    """
    stopped = Event()
    spare = thread_count(workers) - 1

    def run() -> None:
        stop_on(stopped)
        work(spare)

    with thread_pool(workers=1) as pool:
        try:
            if spare:
                _under_way[stopped] = pool.submit(run)
            yield
        finally:
            _stop(stopped)


@contextmanager
def holding(lock: Lock) -> Iterator[None]:
    """Like `with lock`, but work that is told to stop does not go on waiting for it."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        check_stop()
    try:
        yield
    finally:
        lock.release()


def _stop(stopped: Event) -> None:
    """Tell a piece of work to stop, and wait until it has."""
    stopped.set()
    if running := _under_way.get(stopped):
        wait([running])
        _under_way.pop(stopped, None)


def _stop_all() -> None:
    """Stop all work before a fork, or the child would wait for ever for a lock that it held."""
    for stopped in list(_under_way):
        _stop(stopped)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_all)
