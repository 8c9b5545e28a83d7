"""Getting ahead with later work, on the cores that a one-core job leaves idle."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

from duel_env.common.progress import stop_on
from duel_env.common.threads import thread_count, thread_pool


@contextmanager
def meanwhile(work: Callable[[int], object], workers: int | None) -> Iterator[None]:
    """Run `work(spare cores)` beside the block, and stop it at its next step when the block ends.

    It may do nothing but fill a cache. So its errors are dropped: whoever asks later meets them.
    """
    stopped, spare = Event(), thread_count(workers) - 1

    def run() -> None:
        stop_on(stopped)
        work(spare)

    with thread_pool(1) as pool:
        try:
            if spare:
                pool.submit(run)
            yield
        finally:
            stopped.set()
