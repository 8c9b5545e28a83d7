"""Splitting one short kernel call among threads, as a vector environment's step is.

A step takes a millisecond, and a `ThreadPoolExecutor` would spend a good part of that on futures.
"""

import os
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

_LEAST_ROWS = 512  # For each thread. Fewer are done sooner than a thread wakes.


class _Helper:
    """A thread that waits for calls."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[tuple[Callable[[int, int], None], int, int]] = SimpleQueue()
        self.answers: SimpleQueue[Exception | None] = SimpleQueue()
        Thread(target=self._serve, name="duel-env step", daemon=True).start()

    def _serve(self) -> None:
        while True:
            self.answers.put(_attempt(*self.calls.get()))


def _attempt(work: Callable[[int, int], None], first: int, last: int) -> Exception | None:
    try:
        work(first, last)
    except Exception as error:
        return error
    return None


_idle: list[_Helper] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # A child has none of its parent's threads.


def split_rows(work: Callable[[int, int], None], rows: int, threads: int) -> None:
    """Call `work(first, last)` for equal parts of `rows`, on this thread and on helpers."""
    if (parts := min(threads, rows // _LEAST_ROWS)) <= 1:
        work(0, rows)
        return
    helpers = [_take_helper() for _ in range(parts - 1)]
    for part, helper in enumerate(helpers, 1):
        helper.calls.put((work, rows * part // parts, rows * (part + 1) // parts))
    errors = [_attempt(work, 0, rows // parts), *(helper.answers.get() for helper in helpers)]
    _idle.extend(helpers)  # Not after Ctrl-C, when one may still owe an answer.
    for error in filter(None, errors):
        raise error


def _take_helper() -> _Helper:
    try:
        return _idle.pop()
    except IndexError:
        return _Helper()
