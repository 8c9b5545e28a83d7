"""A browser tab's socket, over which it gives commands and asks questions.

Commands read or change the tables. They run in the order in which they came, and are never stopped.
Of each kind of question a tab works on one at a time: a new one stops the last, and so does closing
the tab.

A question computes an answer, such as the odds of a duel, and changes nothing. A message names a
handler and gives its keyword arguments. The call runs in a thread as a `Job`, and the reply has the
message's id. The workspace holds the saved tables, which all tabs share.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import Any, TypeAlias

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError, validate_call

from duel_cli.web.answers import duel, encounter, fight, files, league
from duel_cli.web.answers.drawing import Answer
from duel_cli.web.editing import Editing
from duel_cli.web.jobs import Job
from duel_cli.web.workspace import Workspace

Handler: TypeAlias = Callable[..., Answer]

_TICK_SECONDS = 0.2
_BAD_MESSAGE = 1008  # A WebSocket's closing code.


class _Message(BaseModel):
    """A command or a question, by its name. With no `data`, it only stops that question."""

    id: int
    name: str
    data: dict[str, Any] | None = None


def commands(workspace: Workspace) -> dict[str, Handler]:
    """The handlers that read or change the tables, by name."""
    own = Editing(workspace)
    return _by_name([own.contents, own.edit, own.undo, own.redo, own.load])


def questions(workspace: Workspace) -> dict[str, Handler]:
    """The handlers that compute an answer, by name. Each tab has its own."""
    return _by_name(
        [
            *(duel.odds, duel.best_chain, duel.playbook, duel.explain, duel.sweep, duel.upgrades),
            # A fight each, so that a slow hint holds up no move.
            *(fight.PlayedFight().scenes, fight.PlayedFight().advice),
            *(league.tournament, league.best_chains, league.balance),
            *(encounter.assess, encounter.tune),
            *(files.check, files.download_teams, files.HeroFiles(workspace).download),
        ]
    )


def _by_name(handlers: Sequence[Handler]) -> dict[str, Handler]:
    """Key handlers by name, and have Pydantic check their arguments against the annotations."""
    return {each.__name__: validate_call(each) for each in handlers}


class Tab:
    """One open page.

    Args:
        socket: Its connection, already accepted.
        workspace: Whose tables it shows.
        language: That of its answers.
        pool: The threads for questions.
        on_change: Called with this tab, after it has changed the tables.
    """

    def __init__(
        self,
        socket: WebSocket,
        workspace: Workspace,
        language: str,
        pool: Executor,
        on_change: Callable[["Tab"], Awaitable[None]],
    ) -> None:
        self._socket = socket
        self._language = language
        self._pool = pool
        self._on_change = on_change
        self._commands = commands(workspace)
        self._questions = questions(workspace)
        self._to_carry_out: asyncio.Queue[tuple[str, Job]] = asyncio.Queue()
        self._latest: dict[str, Job] = {}
        self._workers: dict[str, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        """Answer until the tab closes. The commands that it gave before that are carried out."""
        carrying_out = asyncio.create_task(self._carry_out())
        try:
            async for text in self._socket.iter_text():
                self._take(_Message.model_validate_json(text))
        except (ValidationError, KeyError):
            await self._socket.close(_BAD_MESSAGE)
        finally:
            for job in self._latest.values():
                job.stopped.set()
            self._latest.clear()
            await asyncio.gather(self._to_carry_out.join(), *self._workers.values())
            carrying_out.cancel()

    async def send(self, message: Answer) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `serve` learns of it too.
            await self._socket.send_json(message)

    def _take(self, message: _Message) -> None:
        """Queue a command, or put a question in place of the last one of its name."""
        name = message.name
        if name in self._commands:
            self._to_carry_out.put_nowait((name, self._job(self._commands[name], message)))
            return
        answer = self._questions[name]
        if last := self._latest.pop(name, None):
            last.stopped.set()
        if message.data is not None:
            self._latest[name] = self._job(answer, message)
            if name not in self._workers:
                self._workers[name] = asyncio.create_task(self._work(name))

    def _job(self, handler: Handler, message: _Message) -> Job:
        return Job(message.id, partial(handler, **message.data or {}), self._language)

    async def _carry_out(self) -> None:
        """Run the queued commands in order, and tell the other tabs of each change."""
        while True:
            name, job = await self._to_carry_out.get()
            reply = await asyncio.to_thread(job.run)  # Not in the pool, which long jobs may fill.
            await self.send(reply)
            if name != "contents" and "answer" in reply:
                await self._on_change(self)
            self._to_carry_out.task_done()

    async def _work(self, name: str) -> None:
        """Answer the latest question of that name, and send its progress meanwhile.

        A stopped job ends before the next begins, so fast typing cannot pile them up.
        """
        while job := self._latest.get(name):
            running = asyncio.wrap_future(self._pool.submit(Context().run, job.run))
            while not (await asyncio.wait([running], timeout=_TICK_SECONDS))[0]:
                if job.is_overdue:
                    job.stopped.set()
                if newest := self._latest.get(name):
                    await self.send(newest.status())
            if self._latest.get(name) is job:
                del self._latest[name]
                await self.send(running.result())
        del self._workers[name]
