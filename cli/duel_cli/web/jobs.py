"""One answer being worked out in a thread: its progress, its faults, and stopping it.

A job is one call that a browser tab asked for. Its reply has either an `answer` or `faults`, which
are error messages for the visitor. The library reports progress to the job, and raises
`CancelledError` once `stopped` is set.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Event
from typing import Any

from numba.core import event
from pydantic import ValidationError

from duel_agents.reports.report import without_code
from duel_cli.web.answers.drawing import Answer
from duel_env.common import progress
from duel_env.common.errors import InputError, holding_warnings
from duel_env.common.language import in_language, tr

MOST_MINUTES = 20

_MOST_TOLD = 12  # The most faults, or warnings, in a reply.


class _Compiling(event.Listener):
    """Counts the compilations that are under way, for which every job may have to wait."""

    depth = 0

    def on_start(self, event: object) -> None:
        self.depth += 1

    def on_end(self, event: object) -> None:
        self.depth -= 1


event.register("numba:compile", _COMPILING := _Compiling())


class Job:
    """One call of `work`, with its messages in `language`. `number` is the tab's id for it."""

    def __init__(self, number: int, work: Callable[[], Answer], language: str) -> None:
        self.number = number
        self.stopped = Event()
        self._work = work
        self._language = language
        self._started = time.monotonic()
        self._steps: dict[progress.Job, float] = {}

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() - self._started > 60 * MOST_MINUTES

    def status(self) -> Answer:
        """How far its outermost step has come."""
        step, share = next(iter(self._steps.copy().items()), (None, None))
        status = {"label": step and step.label, "share": share, "compiling": _COMPILING.depth > 0}
        return {"id": self.number, "progress": status}

    def update(self, job: progress.Job, share: float) -> None:
        """The library calls this as one of its steps advances."""
        self._steps[job] = min(share, 1.0)

    def finish(self, job: progress.Job) -> None:
        """The library calls this when one of its steps ends."""
        del self._steps[job]

    def run(self) -> Answer:
        """Do the work and give the reply, with errors as faults.

        Call it in a `contextvars` context of its own, since it sets where progress is reported.
        """
        progress.stop_on(self.stopped)
        progress.report_to(self)
        with in_language(self._language), holding_warnings() as warnings:
            return {"id": self.number} | self._reply() | {"warnings": _few(warnings)}

    def _reply(self) -> Answer:
        """The answer, or else the faults and the cells that they are in."""
        try:
            return {"answer": self._work()}
        except InputError as error:
            return {"faults": _few(str(error).split("\n")), "cells": getattr(error, "cells", {})}
        except ValidationError as error:
            first: Any = error.errors()[0]
            why = tr("the page cannot use this {what}", what=(first["loc"] or [""])[-1])
        except CancelledError:
            why = tr("this was stopped after {minutes} minutes", minutes=MOST_MINUTES)
        except OSError as error:
            why = tr("cannot write {path}: {why}", path=error.filename, why=error.strerror)
        except Exception:
            logging.getLogger("duel_env").exception("A question of the page failed.")
            why = tr("this went wrong in duel-env: the terminal has the details")
        return {"faults": [why], "cells": {}}


def _few(messages: list[str]) -> list[str]:
    """The first few distinct messages, worded for the page."""
    distinct = [without_code(each) for each in dict.fromkeys(messages)]
    return [*distinct[:_MOST_TOLD], "…"] if distinct[_MOST_TOLD:] else distinct
