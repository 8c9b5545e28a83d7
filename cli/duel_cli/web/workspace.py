"""Where a served file's document is kept: a folder in the user's data folder.

The served file is the one given to `duel serve`, and is not written to here. Its `Document` (the
page's tables and their undo history) is saved as `page.json`, under a file lock. The folder also
keeps "originals": copies of the hero files that were loaded.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from duel_agents.analysis.field import MOST_HEROES
from duel_cli.web.document import DOCUMENT_FORMAT, Document, content_digest, digest
from duel_env.common.errors import InputError, located, warn
from duel_env.common.language import tr
from duel_env.common.writing import check_format, numbered_names, write_file

FORMER_NAME = "former_name"  # In rows that release 0.2.0 stored: a hero's name in its file.

_LARGEST = 5_000_000  # Bytes, for the tables and again for their history.
_ORIGINAL = "original"


class Workspace:
    """The saved state for one served file, or for none. Several servers may share it."""

    def __init__(self, file: Path | None) -> None:
        self.file = file
        self.id = "roster" if file is None else digest(os.fsencode(file.resolve()))
        home = os.environ.get("DUEL_DATA") or platformdirs.user_data_dir("duel-env", False)
        self.folder = Path(home).expanduser() / "pages" / self.id
        self.folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def open(self) -> Iterator[Document]:
        """The document, for this block alone. Its changes are saved, unless the block raises."""
        path = self.folder / "page.json"
        with FileLock(self.folder / "lock"):
            document, stored = _read(path)
            yield document
            if document.model_dump_json().encode() != stored:
                _require_room(document)
                _shorten_history(document)
                write_file(path, document.model_dump_json())

    def keep_original(self, content: bytes, ending: str) -> str:
        """Keep a copy of a hero file, whose own columns a download gets. Returns its name."""
        name = f"{_ORIGINAL}-{digest(content)}{ending}"
        write_file(self.folder / name, content)
        return name

    def drop_unused_originals(self) -> None:
        """Delete the copies that neither the tables nor their history came from."""
        with self.open() as document:
            steps = [*document.past, *document.future]
            sources = [document.source, *(step.source for step in steps if step.source)]
            used = {source.original for source in sources}
            for path in self.folder.glob(f"{_ORIGINAL}-*"):
                if path.name not in used:
                    path.unlink()


def _read(path: Path) -> tuple[Document, bytes]:
    """The document, and the bytes that it was read from. A damaged file is set aside."""
    try:
        content = path.read_bytes()
        stored = json.loads(content)
        with located(str(path)):
            check_format(stored["format"], DOCUMENT_FORMAT)
        if stored["format"] < DOCUMENT_FORMAT:
            stored = _from_format_1(stored, path.parent)
        return Document.model_validate(stored), content
    except FileNotFoundError:
        return Document(), b""
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        names = numbered_names(path.with_stem("damaged"))
        spare = next(name for name in names if not name.exists())
        path.replace(spare)
        warn(tr("the saved edits cannot be read, and are now in {path}", path=spare))
        return Document(), b""


def _from_format_1(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Convert the only earlier format, which had no history and told less of its sources."""
    tables = stored["tables"]
    loaded = stored["loaded"]
    original = folder / f"{_ORIGINAL}{stored['original']}"
    has_names = any(FORMER_NAME in cells for cells in tables.get("heroes", {}).values())
    is_from_file = has_names and original.is_file()
    if is_from_file and digest(original.read_bytes()) != stored["file_digest"]:
        loaded["heroes"] = ""  # An upload.
    sides = [list(tables.get(side, {}).values()) for side in ("allies", "enemies")]
    if loaded.get("teams") == digest(json.dumps(sides, sort_keys=True).encode()):
        loaded["teams"] = content_digest(tables, "teams")
    source = {
        "loaded": loaded,
        "file_digest": stored["file_digest"],
        "original": original.name if is_from_file else "",
        "first_screen": tables.get("settings", {}).get("page", {}).get("screen", "duel"),
    }
    return {"tables": tables, "source": source}


def _require_room(document: Document) -> None:
    """Refuse tables that have too many rows or bytes."""
    if any(len(rows) > MOST_HEROES for rows in document.tables.values()):
        raise InputError(tr("the page holds at most {most} heroes", most=MOST_HEROES))
    if len(document.model_dump_json(include={"tables"})) > _LARGEST:
        raise InputError(tr("the page holds at most {most} MB", most=_LARGEST // 10**6))


def _shorten_history(document: Document) -> None:
    """Forget the oldest steps until the rest fit. The last one is always kept."""
    while document.past[1:] and len(document.model_dump_json(include={"past"})) > _LARGEST:
        del document.past[: len(document.past) // 2]
