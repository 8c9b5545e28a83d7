"""A browser tab's socket.

It works on one question of each kind at a time: a new one stops the last, and so does closing it.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError, validate_call

from duel_cli.web.answers import duel, encounter, fight, files, league
from duel_cli.web.answers.drawing import Answer
from duel_cli.web.jobs import Job

_TICK_SECONDS = 0.2
_BAD_MESSAGE = 1008  # A WebSocket's closing code.


class _Message(BaseModel):
    """With no `data`, it only stops the question."""

    id: int
    question: str
    data: dict[str, Any] | None = None


def questions(own: files.Files) -> dict[str, Callable[..., Answer]]:
    """All that a tab may ask, by name."""
    listed: list[Callable[..., Answer]] = [
        *(duel.odds, duel.best_chain, duel.playbook, duel.explain, duel.sweep, duel.upgrades),
        *(fight.watch, fight.Ring().play, encounter.assess, encounter.tune),
        *(league.tournament, league.best_chains, league.balance),
        *(files.check, files.download_teams, own.contents, own.edit, own.load, own.download),
    ]
    return {each.__name__: validate_call(each) for each in listed}


class Tab:
    def __init__(self, socket: WebSocket, own: files.Files, language: str, pool: Executor) -> None:
        self._socket, self._language, self._pool = socket, language, pool
        self._questions = questions(own)
        self._latest: dict[str, Job] = {}
        self._workers: dict[str, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        try:
            async for text in self._socket.iter_text():
                self._take(_Message.model_validate_json(text))
        except (ValidationError, KeyError):
            await self._socket.close(_BAD_MESSAGE)
        finally:
            for job in self._latest.values():
                job.stopped.set()
            self._latest.clear()
            await asyncio.gather(*self._workers.values())

    def _take(self, message: _Message) -> None:
        name, ask = message.question, self._questions[message.question]
        if last := self._latest.pop(name, None):
            last.stopped.set()
        if message.data is not None:
            self._latest[name] = Job(message.id, partial(ask, **message.data), self._language)
            if name not in self._workers:
                self._workers[name] = asyncio.create_task(self._work(name))

    async def _work(self, name: str) -> None:
        """A stopped job ends before the next begins, so fast typing cannot pile them up."""
        while job := self._latest.get(name):
            running = asyncio.wrap_future(self._pool.submit(Context().run, job.run))
            while not (await asyncio.wait([running], timeout=_TICK_SECONDS))[0]:
                if job.is_overdue:
                    job.stopped.set()
                if newest := self._latest.get(name):
                    await self._send(newest.status())
            if self._latest.get(name) is job:
                del self._latest[name]
                await self._send(running.result())
        del self._workers[name]

    async def _send(self, message: Answer) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `serve` learns of it too.
            await self._socket.send_json(message)
