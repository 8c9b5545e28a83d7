"""Progress of long jobs. Nothing is shown outside `show_progress`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_QUIET_SECONDS = 0.3  # A job quicker than this shows nothing, and never loads Rich.
_LOG_SECONDS = 5.0  # Between lines, when stderr is a file.


class _Display:
    def __init__(self) -> None:
        self._jobs: dict[object, tuple[str, float]] = {}
        self._bars: Any = None
        self._shown: dict[object, Any] = {}
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_QUIET_SECONDS if self._terminal else _LOG_SECONDS)

    def update(self, job: object, label: str, share: float) -> None:
        self._jobs[job] = label, min(share, 1.0)
        if time.monotonic() < self._due:
            return
        if self._terminal:
            self._draw()
        else:
            line = " > ".join(f"{name} {done:.0%}" for name, done in self._jobs.values())
            print(line, file=sys.stderr, flush=True)
            self._due = time.monotonic() + _LOG_SECONDS

    def finish(self, job: object) -> None:
        del self._jobs[job]
        if job in self._shown:
            self._bars.remove_task(self._shown.pop(job))
        if self._bars is not None and not self._jobs:
            self._bars.stop()
            self._bars = None

    def _draw(self) -> None:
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
        for job, (label, share) in self._jobs.items():
            if job not in self._shown:
                self._shown[job] = self._bars.add_task(label, total=1.0)
            self._bars.update(self._shown[job], completed=share)


_display: ContextVar[_Display | None] = ContextVar("display", default=None)


@contextmanager
def show_progress(enabled: bool = True) -> Iterator[None]:
    """Show the progress of training, searches and solves on stderr, within the block."""
    token = _display.set((_display.get() or _Display()) if enabled else None)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """A job of `total` units. Call what this gives with the units done since the last call."""
    display, job, done = _display.get(), object(), 0.0

    def advance(units: float) -> None:
        nonlocal done
        done += units
        if display is not None:
            display.update(job, label, done / max(total, 1e-9))

    advance(0)
    try:
        yield advance
    finally:
        if display is not None:
            display.finish(job)
