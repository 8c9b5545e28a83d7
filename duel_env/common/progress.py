"""Reporting the progress of long jobs, and stopping them.

A job opens `progress(label, total)`, and calls the function that it gets as it advances. Each call
updates the current display, if there is one, and raises `CancelledError` if the job has been told
to stop. The display and the stop events are context variables, so each thread has its own.
"""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any, NamedTuple, Protocol

from duel_env.common.language import numeral

_QUIET_SECONDS = 0.3  # A job quicker than this shows nothing, and never loads Rich.
_LOG_SECONDS = 5.0  # Between lines, when stderr is a file.


class Job(NamedTuple):
    """A running job: what to call it, and its `time.perf_counter()` when it began."""

    label: str
    started: float


class Display(Protocol):
    """Where progress is shown. `share` is the part of the job that is done, from 0 to 1."""

    def update(self, job: Job, share: float) -> None: ...

    def finish(self, job: Job) -> None: ...


class _Terminal:
    """Shows progress on stderr: as Rich's bars on a terminal, and otherwise a line now and then."""

    def __init__(self) -> None:
        self._shares: dict[Job, float] = {}
        self._bars: Any = None
        self._shown: dict[Job, Any] = {}
        self._terminal = sys.stderr.isatty()
        self._last_line = time.perf_counter()

    def update(self, job: Job, share: float) -> None:
        self._shares[job] = min(share, 1.0)
        now = time.perf_counter()
        lasting = {
            each: done for each, done in self._shares.items() if now - each.started > _QUIET_SECONDS
        }
        if lasting and self._terminal:
            self._draw(lasting)
        elif lasting and now - self._last_line > _LOG_SECONDS:
            line = " > ".join(
                f"{each.label} {numeral(done, '.0%')}" for each, done in lasting.items()
            )
            print(line, file=sys.stderr, flush=True)
            self._last_line = now

    def finish(self, job: Job) -> None:
        del self._shares[job]
        if job in self._shown:
            self._bars.remove_task(self._shown.pop(job))
        if self._bars is not None and not self._shown:
            self._bars.stop()
            self._bars = None

    def _draw(self, shares: dict[Job, float]) -> None:
        if self._bars is None:
            from rich import progress
            from rich.console import Console

            self._bars = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._bars.start()
        for job, share in shares.items():
            if job not in self._shown:
                self._shown[job] = self._bars.add_task(job.label, total=1.0)
            self._bars.update(self._shown[job], completed=share)


_display: ContextVar[Display | None] = ContextVar("display", default=None)
STOPS: ContextVar[frozenset[Event]] = ContextVar("stops", default=frozenset())


@contextmanager
def show_progress(enabled: bool = True) -> Iterator[None]:
    """Show the progress of training, searches and solves on stderr, within a `with` block.

    A terminal gets progress bars, and a file gets a line every few seconds. Outside such a block,
    the library shows no progress.

    Args:
        enabled: False hides progress within the block, even inside another that shows it.

    Yields:
        Nothing. Use it as `with show_progress():`.
    """
    token = _display.set((_display.get() or _Terminal()) if enabled else None)
    try:
        yield
    finally:
        _display.reset(token)


def report_to(display: Display) -> None:
    """Send this thread's progress somewhere else than a terminal."""
    _display.set(display)


def stop_on(event: Event) -> None:
    """Once `event` is set, this thread's jobs raise CancelledError as they next advance."""
    STOPS.set(STOPS.get() | {event})


def check_stop() -> None:
    """Raise CancelledError if an event that this thread gave to `stop_on` is set."""
    if any(stop.is_set() for stop in STOPS.get()):
        raise CancelledError


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """A job of `total` units. Call what this gives with the units done since the last call."""
    display = _display.get()
    job = Job(label, time.perf_counter())
    done = 0.0

    def advance(units: float) -> None:
        nonlocal done
        done += units
        check_stop()
        if display is not None:
            display.update(job, done / max(total, 1e-9))

    advance(0)
    try:
        yield advance
    finally:
        if display is not None:
            display.finish(job)
