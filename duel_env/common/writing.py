"""Writing files so that a crash leaves the old content or the new, never a part."""

import csv
import io
import json
import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from duel_env.common.errors import InputError, require_choice
from duel_env.common.text import printable, quote, spreadsheet_text

PathLike: TypeAlias = str | os.PathLike[str]

FORMAT = 1  # Of everything that the project writes.
DRAFT_SUFFIX = ".part"


def check_format(found: object) -> None:
    """Refuse what a later release wrote, before anything is read from it or changed."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise InputError(f"{quote(found)} is not a format version")
    if found > FORMAT:
        raise InputError(
            f"format {found} is newer than this release, which reads up to {FORMAT}:"
            " upgrade duel-env"
        )


def check_writable(path: PathLike) -> None:
    """Refuse an output file now, rather than after the work that fills it."""
    folder = Path(path).parent
    if Path(path).is_dir():
        raise InputError(f"cannot write {printable(str(path))}: it is a folder")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {printable(str(path))}: no such writable folder")


def picture_format(path: PathLike) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    require_choice("picture format", kind, ("png", "svg", "pdf"))
    return kind


def write_file(path: PathLike, content: bytes | str) -> None:
    draft = Path(path).with_name(f".{uuid.uuid4().hex}{DRAFT_SUFFIX}")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: PathLike, content: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": FORMAT} | content, indent=1) + "\n")


def write_csv(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ","
) -> None:
    """A table that Excel opens as UTF-8, with the format version as its last column."""
    text = io.StringIO()
    # Text is always quoted, so that a spreadsheet that splits on semicolons leaves it whole.
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    lines: list[list[object]] = [[*header, "format"], *([*row, FORMAT] for row in rows)]
    for row in lines:
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in row)
    write_file(path, text.getvalue().encode("utf-8-sig"))
