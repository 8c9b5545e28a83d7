"""Writing JSON, CSV, xlsx and other files atomically, each with its format version.

The content goes to a temporary "draft" beside the target, which is then renamed over it. So a
crash leaves the old content or the new, and never a part of either.
"""

import csv
import io
import itertools
import json
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from duel_env.common.errors import InputError, require_choice
from duel_env.common.language import N_, tr
from duel_env.common.text import printable, quote, spreadsheet_text

PathLike: TypeAlias = str | os.PathLike[str]

FORMAT = 1  # The format version of each kind of file that has no later one of its own.
DRAFT_SUFFIX = ".part"

_PAUSES = (0.02, 0.1, 0.3)  # Seconds between tries to replace a file that is held.


def check_format(found: object, newest: int = FORMAT) -> None:
    """Refuse what a later release wrote, before anything is read from it or changed."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise InputError(tr("{found} is not a format version", found=quote(found)))
    if found > newest:
        raise InputError(
            tr(
                "format {found} is newer than this release, which reads up to {newest}:"
                " upgrade duel-env",
                found=found,
                newest=newest,
            )
        )


def picture_format(path: PathLike) -> str:
    """The format that a picture's file name asks for: "png", "svg" or "pdf"."""
    kind = Path(path).suffix.lower().removeprefix(".")
    require_choice(N_("picture format"), kind, ("png", "svg", "pdf"))
    return kind


def write_file(path: PathLike, content: bytes | str) -> None:
    """Replace a file atomically, through a symbolic link, and keep its mode."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}{DRAFT_SUFFIX}")
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or a device is not replaced.
            Path(path).write_bytes(data)
            return
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Rename the draft over the target, trying again a few times.

    Windows refuses while a program holds the target: a virus scanner briefly, Excel for good.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    try:
        draft.replace(target)
    except PermissionError as error:
        raise PermissionError(
            error.errno, tr("it is open in another program, or read-only")
        ) from None


def numbered_names(path: Path) -> Iterator[Path]:
    """`chain.txt`, then `chain-2.txt`, `chain-3.txt` and so on."""
    yield path
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def json_text(content: dict[str, Any]) -> str:
    """The content as JSON. It starts with the format version, which `content` may override."""
    return json.dumps({"format": FORMAT} | content, indent=1) + "\n"


def write_json(path: PathLike, content: dict[str, Any]) -> None:
    write_file(path, json_text(content))


def write_xlsx(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a workbook of one tab, with the format version last. No text becomes a formula."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        tab = book.add_worksheet()
        tab.add_write_handler(str, _write_as_text)
        for number, row in enumerate(_with_format(header, rows)):
            cells = [printable(c) if isinstance(c, str) else c for c in row]
            error_code = tab.write_row(number, 0, cells)
            if error_code:
                limits = tr("a cell holds 32,767 characters, and a row 16,384 cells")
                raise InputError(
                    tr(
                        "row {number} does not fit a workbook: {limits}",
                        number=number + 1,
                        limits=limits,
                    )
                )
        tab.freeze_panes(1, 1)
        tab.autofit()
    write_file(path, content.getvalue())


def _write_as_text(tab: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    """Stop XlsxWriter from reading text as a formula or a link. None leaves it an empty cell."""
    return tab.write_string(row, column, text, style) if text else None


def write_csv(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    delimiter: str = ",",
    version: int = FORMAT,
) -> None:
    """A table that Excel opens as UTF-8, with the format version as its last column."""
    text = io.StringIO()
    # Text is always quoted, so that a spreadsheet that splits on semicolons leaves it whole.
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    for row in _with_format(header, rows, version):
        writer.writerow(spreadsheet_text(c) if isinstance(c, str) else c for c in row)
    write_file(path, text.getvalue().encode("utf-8-sig"))


def _with_format(
    header: Sequence[str], rows: Iterable[Sequence[object]], version: int = FORMAT
) -> list[list[object]]:
    """The header and the rows, with a last column that holds the format version."""
    return [[*header, "format"], *([*row, version] for row in rows)]
