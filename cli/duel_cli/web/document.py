"""All that the page keeps of one workspace: its tables, where they came from, and their history.

A workspace is the saved state for one served file. Its tables hold the text that the visitor typed,
in two kinds: the "heroes" of the duel, and the "teams" of a skirmish encounter. The roster is the
package's own set of heroes.

The history is an undo stack and a redo stack. Applying a `Step` gives the step that reverses it,
which goes on the other stack.
"""

import hashlib
import json
import uuid
from collections.abc import Sequence
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from duel_cli.web.sheets import Key
from duel_cli.web.tables import Edit, Tables, apply_edits
from duel_env.common.errors import InputError
from duel_env.common.language import tr

DOCUMENT_FORMAT = 3
MOST_STEPS = 1_000

Kind: TypeAlias = Literal["heroes", "teams"]

_TYPING_PAUSE = 2_000  # Milliseconds. Keys that come sooner are one step of the history.


class Source(BaseModel, frozen=True):
    """Where the tables came from.

    Attributes:
        loaded: The `content_digest` of each kind when it was loaded. It is empty after an upload,
            which is the visitor's own work as much as an edit is.
        file_digest: Of the served file, when it was last read.
        original: The name of our copy of the heroes' file, or nothing if they are the roster.
        origins: Which hero of that file each row came from. Release 0.2.0 did not store this.
        first_screen: The one that shows what the served file holds.
    """

    loaded: dict[Kind, str] = {}
    file_digest: str = ""
    original: str = ""
    origins: dict[Key, int] | None = None
    first_screen: str = "duel"


class Step(BaseModel):
    """What takes the tables one step back or forward in their history.

    Attributes:
        time: When the change was made, in milliseconds. A tab orders its own steps by it.
        source: That of the tables after this step, if it changes.
        is_typing: Whether more keys in the same cell may join it.
    """

    time: int
    edits: list[Edit]
    source: Source | None = None
    is_typing: bool = False


def new_version() -> str:
    """A fresh, random name for a state of the tables."""
    return f"v{uuid.uuid4().hex}"


class Document(BaseModel):
    """The tables at one `version`, with the steps that undo and redo changes, the next last."""

    format: int = DOCUMENT_FORMAT
    version: Key = Field(default_factory=new_version)
    tables: Tables = {}
    source: Source = Source()
    past: list[Step] = []
    future: list[Step] = []

    def change(self, step: Step) -> None:
        """Make a change that can be undone."""
        undoing = self._take(step)
        if self._goes_on_typing(undoing):
            self.past[-1].time = step.time
        else:
            self.past = [*self.past, undoing][-MOST_STEPS:]
        self.future = []

    def undo(self) -> None:
        if not self.past:
            raise InputError(tr("there is nothing to undo"))
        self.future.append(self._take(self.past.pop()))

    def redo(self) -> None:
        if not self.future:
            raise InputError(tr("there is nothing to redo"))
        self.past.append(self._take(self.future.pop()))

    def is_edited(self, kind: Kind) -> bool:
        """Whether loading over that kind would replace the visitor's own work."""
        now = content_digest(self.tables, kind)
        return self.source.loaded.get(kind, now) != now

    def _take(self, step: Step) -> Step:
        """Apply a step, and give the one that reverses it."""
        reverse = step.model_copy(update={"edits": apply_edits(self.tables, step.edits)})
        if step.source is not None:
            reverse.source = self.source
            self.source = step.source
        return reverse

    def _goes_on_typing(self, step: Step) -> bool:
        """Whether the step is more typing in the same cell, and so joins the last one."""
        if self.future or not self.past:
            return False
        last = self.past[-1]
        is_soon = step.time - last.time < _TYPING_PAUSE
        is_same_cell = _cells_of(step.edits) == _cells_of(last.edits)
        return step.is_typing and last.is_typing and is_soon and is_same_cell


def digest(content: bytes) -> str:
    """A short hash, to tell whether some content has changed."""
    return hashlib.sha256(content).hexdigest()[:16]


def content_digest(tables: Tables, kind: Kind) -> str:
    """A hash of the cells of one kind: the heroes, or the teams and their fight's settings."""
    if kind == "heroes":
        parts = [list(tables.get("heroes", {}).values())]
    else:
        parts = [list(tables.get("allies", {}).values()), list(tables.get("enemies", {}).values())]
        parts.append([tables.get("settings", {}).get("fight", {})])
    return digest(json.dumps(parts, sort_keys=True).encode())


def _cells_of(edits: Sequence[Edit]) -> list[tuple[str, str, str]]:
    return [(edit.table, edit.id, name) for edit in edits for name in edit.cells]
