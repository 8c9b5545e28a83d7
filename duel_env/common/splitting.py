"""Splitting one short call of compiled code, such as a vector environment's step, among threads.

A step takes a millisecond, and a `ThreadPoolExecutor` would spend a good part of that on futures.
So this module keeps idle threads of its own, and hands them their rows through plain queues.
"""

import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

_LEAST_ROWS = 512  # For each thread. Fewer are done sooner than a thread wakes.


class _Worker:
    """A thread that waits for calls."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[tuple[Callable[[int, int], None], int, int]] = SimpleQueue()
        self.answers: SimpleQueue[Exception | None] = SimpleQueue()
        Thread(target=self._serve, name="duel-env step", daemon=True).start()

    def _serve(self) -> None:
        while True:
            self.answers.put(_attempt(*self.calls.get()))


def _attempt(work: Callable[[int, int], None], first: int, last: int) -> Exception | None:
    """Do a part of the work, and return its error, if any, for the calling thread to raise."""
    try:
        work(first, last)
    except Exception as error:
        return error
    return None


_idle: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # A child has none of its parent's threads.


def split_rows(work: Callable[[int, int], None], rows: int, threads: int) -> None:
    """Call `work(first, last)` for equal parts of `rows`, on this thread and on workers."""
    parts = min(threads, rows // _LEAST_ROWS)
    if parts <= 1:
        work(0, rows)
        return
    workers = [_take_worker() for _ in range(parts - 1)]
    for part, worker in enumerate(workers, start=1):
        first = rows * part // parts
        last = rows * (part + 1) // parts
        worker.calls.put((work, first, last))
    errors = [_attempt(work, first=0, last=rows // parts)]
    errors += [worker.answers.get() for worker in workers]
    _idle.extend(workers)  # Not after Ctrl-C, when one may still owe an answer.
    for error in filter(None, errors):
        raise error


def _take_worker() -> _Worker:
    try:
        return _idle.pop()
    except IndexError:
        return _Worker()
