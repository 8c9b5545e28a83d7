"""The commands by which a tab reads and changes its workspace's tables.

A change names the version of the tables that it was made on, and is refused for any other.

That keeps two browser tabs from overwriting each other. The workspace stores a `Document`: the
tables of heroes and teams, with their undo history. The served file is the one given to
`duel serve`, and the roster is the package's own set of heroes. A `time` is in milliseconds.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from duel_cli.web import loading
from duel_cli.web.document import Document, Kind, Step, new_version
from duel_cli.web.sheets import Key
from duel_cli.web.tables import Edit
from duel_cli.web.transfers import Upload
from duel_cli.web.workspace import Workspace
from duel_env import Hero, InputError
from duel_env.common.language import tr
from duel_env.skirmish.teams import find_teams

_MOST_EDITS = 2_000


class Versions(BaseModel):
    """The version that a change was made on, and the one that it makes.

    The tab names `after` itself, so that it can send its next change without waiting.
    """

    before: Key
    after: Key


class Editing:
    """Each command answers with the tables as it leaves them."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def start(self) -> None:
        """Read the served file if it is new or has changed, unless that replaces anyone's work."""
        with self.workspace.open() as document:
            is_first_time = not document.source.loaded
            _fill(document)
            is_unread = self.workspace.file is not None and not document.source.file_digest
            if is_unread or loading.is_behind(self.workspace, document.source):
                load = loading.of_served_file(self.workspace)
                if not document.is_edited(load.kind):
                    document.change(load.replacing(document, _now()))
                    document.version = new_version()
            if is_first_time:
                document.past = []
        self.workspace.drop_unused_originals()

    def contents(self) -> dict[str, Any]:
        """The tables as they are now."""
        with self.workspace.open() as document:
            _fill(document)
            return self._snapshot(document)

    def edit(
        self,
        versions: Versions,
        time: int,
        edits: Annotated[list[Edit], Field(max_length=_MOST_EDITS)],
        is_typing: bool = False,
    ) -> dict[str, Any]:
        """Apply edits as one step of the history. With `is_typing`, it may join the last."""
        with self._changing(versions) as document:
            document.change(Step(time=time, edits=edits, is_typing=is_typing))
        return self._snapshot(document)

    def undo(self, versions: Versions) -> dict[str, Any]:
        with self._changing(versions) as document:
            document.undo()
        return self._snapshot(document)

    def redo(self, versions: Versions) -> dict[str, Any]:
        with self._changing(versions) as document:
            document.redo()
        return self._snapshot(document)

    def load(
        self,
        versions: Versions,
        time: int,
        kind: Kind,
        source: Literal["own file", "built in", "name", "upload"],
        name: Annotated[str, Field(max_length=2_000)] = "",
        upload: Upload | None = None,
        how: Literal["ask", "replace", "add"] = "ask",
    ) -> dict[str, Any]:
        """Load heroes or teams from the served file, an upload, a name or the package.

        `how` says whether they are added to what is there, or replace it. "ask" replaces too,
        unless the visitor's work would be lost: then the tables stay, and the answer has `asks`.
        """
        with self._changing(versions) as document:
            if source == "own file":
                load = loading.of_served_file(self.workspace)
            elif upload is not None:
                load = loading.of_upload(kind, upload, self.workspace)
            elif kind == "teams":
                load = loading.of_teams(find_teams(name))
            elif source == "name":
                load = loading.of_heroes([Hero.from_name(name)])
            else:
                load = loading.of_roster()

            asks = how == "ask" and document.is_edited(load.kind)
            if how == "add":
                document.change(load.added(time))
            elif not asks:
                document.change(load.replacing(document, time))
        return self._snapshot(document) | {"asks": asks}

    @contextmanager
    def _changing(self, versions: Versions) -> Iterator[Document]:
        """Open the document if it is at `before`, and leave it at `after`."""
        with self.workspace.open() as document:
            if document.version != versions.before:
                raise InputError(tr("the table had been changed elsewhere, and is now up to date"))
            yield document
            document.version = versions.after

    def _snapshot(self, document: Document) -> dict[str, Any]:
        """What the tab is told after a command."""
        return {
            "version": document.version,
            "tables": document.tables,
            "undo": _last_of(document.past),
            "redo": _last_of(document.future),
            "is_behind": loading.is_behind(self.workspace, document.source),
            "is_roster": not document.source.original,
            "first_screen": document.source.first_screen,
        }


def _fill(document: Document) -> None:
    """Give a new document the roster, the first scenario and the default rules."""
    document.tables.setdefault("settings", {}).setdefault("rules", {})
    if not document.source.loaded:
        for load in (loading.of_roster(), loading.of_teams(find_teams(None))):
            document.change(load.replacing(document, _now()))
        document.past = []


def _last_of(steps: list[Step]) -> dict[str, Any] | None:
    return steps[-1].model_dump(include={"time", "edits"}) if steps else None


def _now() -> int:
    return round(1_000 * time.time())
