"""Getting ahead with later work, on the cores that a one-core job leaves idle."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import Event

from duel_env.common.progress import stop_on
from duel_env.common.threads import thread_count, thread_pool

_under_way: dict[Event, Future[None]] = {}


@contextmanager
def meanwhile(work: Callable[[int], object], workers: int | None) -> Iterator[None]:
    """Run `work(spare cores)` beside the block, and stop it at its next step when the block ends.

    It may do nothing but fill a cache. So its errors are dropped: whoever asks later meets them.
    """
    stopped = Event()
    spare = thread_count(workers) - 1

    def run() -> None:
        stop_on(stopped)
        work(spare)

    with thread_pool(1) as pool:
        try:
            if spare:
                _under_way[stopped] = pool.submit(run)
            yield
        finally:
            _stop(stopped)


def _stop(stopped: Event) -> None:
    stopped.set()
    if running := _under_way.get(stopped):
        wait([running])
        _under_way.pop(stopped, None)


def _stop_all() -> None:
    """A forked child would wait for ever for a lock that the work held."""
    for stopped in list(_under_way):
        _stop(stopped)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_all)
