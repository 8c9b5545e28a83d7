"""What a visitor has typed, kept in the user's data folder. It need not be valid."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

import platformdirs
from filelock import FileLock
from pydantic import BaseModel

from duel_agents.leagues.field import MOST_HEROES
from duel_cli.web.sheets import LONGEST_CELL, Cells, Key
from duel_env.common.errors import InputError, located, warn
from duel_env.common.language import tr
from duel_env.common.writing import FORMAT, check_format, numbered_names, write_file

Table: TypeAlias = Literal["heroes", "guests", "allies", "enemies", "settings"]
Kind: TypeAlias = Literal["heroes", "teams"]
# Those that tell a reader or a writer something. Any other file is known by what it holds.
Ending: TypeAlias = Literal["", ".xlsx", ".csv", ".tsv", ".tab", ".json", ".yaml", ".yml"]
# Cells to merge into a row, or None to remove it.
Edit: TypeAlias = tuple[Table, Key, Cells | None]

_LARGEST = 5_000_000  # Bytes.
_TABLES_OF: dict[Kind, tuple[Table, ...]] = {"heroes": ("heroes",), "teams": ("allies", "enemies")}


class Desk(BaseModel):
    """Tables of rows by id, and what tells whether they have changed since they were loaded."""

    format: int = FORMAT
    tables: dict[Table, dict[Key, Cells]] = {}
    loaded: dict[Kind, str] = {}
    file_digest: str = ""  # Of the user's file, when it was last loaded.
    original: Ending = ""
    # Which sheet of the original each hero came from, by id. Release 0.2.0 did not store this.
    origins: dict[Key, int] | None = None

    def apply(self, edits: Sequence[Edit]) -> None:
        for name, key, cells in edits:
            table = self.tables.setdefault(name, {})
            if cells is None:
                table.pop(key, None)
            else:
                table[key] = table.get(key, {}) | cells

    def add(self, table: Table, rows: Sequence[Cells]) -> None:
        clipped = ({name: text[:LONGEST_CELL] for name, text in row.items()} for row in rows)
        self.apply([(table, f"r{uuid.uuid4().hex[:12]}", row) for row in clipped])

    def replace(self, kind: Kind, *contents: Sequence[Cells]) -> None:
        for table, rows in zip(_TABLES_OF[kind], contents, strict=True):
            self.tables[table] = {}
            self.add(table, rows)
        self.loaded[kind] = self._digest(kind)

    def is_edited(self, kind: Kind) -> bool:
        return self.loaded.get(kind, self._digest(kind)) != self._digest(kind)

    def require_room(self) -> None:
        if any(len(rows) > MOST_HEROES for rows in self.tables.values()):
            raise InputError(tr("the page holds at most {most} heroes", most=MOST_HEROES))
        if len(self.model_dump_json()) > _LARGEST:
            raise InputError(tr("the page holds at most {most} MB", most=_LARGEST // 10**6))

    def _digest(self, kind: Kind) -> str:
        tables = [list(self.tables.get(name, {}).values()) for name in _TABLES_OF[kind]]
        return digest(json.dumps(tables, sort_keys=True).encode())


class Workspace:
    """There is one for each file that is served, and one for none. Servers may share it."""

    def __init__(self, file: Path | None) -> None:
        self.file = file
        self.id = "roster" if file is None else digest(os.fsencode(file.resolve()))
        home = os.environ.get("DUEL_DATA") or platformdirs.user_data_dir("duel-env", False)
        self.folder = Path(home).expanduser() / "pages" / self.id
        self.folder.mkdir(parents=True, exist_ok=True)

    def original(self, desk: Desk) -> Path:
        """A copy of the hero file that was loaded last, whose own columns a download keeps."""
        return self.folder / f"original{desk.original}"

    @contextmanager
    def open(self) -> Iterator[Desk]:
        """The block's changes are saved, unless it raises."""
        path = self.folder / "page.json"
        with FileLock(self.folder / "lock"):
            before = (desk := _read(path)).model_dump_json()
            yield desk
            if (after := desk.model_dump_json()) != before:
                desk.require_room()
                write_file(path, after)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _read(path: Path) -> Desk:
    try:
        with located(str(path)):
            check_format((stored := json.loads(path.read_bytes()))["format"])
        return Desk.model_validate(stored)
    except FileNotFoundError:
        return Desk()
    except InputError:
        raise
    except (ValueError, LookupError, TypeError):
        names = numbered_names(path.with_stem("damaged"))
        path.replace(spare := next(name for name in names if not name.exists()))
        warn(tr("the saved edits cannot be read, and are now in {path}", path=spare))
        return Desk()
