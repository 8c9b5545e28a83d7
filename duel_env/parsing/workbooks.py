"""Reading sheets from the tabs of an xlsx, xls or ods workbook.

Here a "sheet" is one record, such as a hero, and a "tab" is what a spreadsheet calls a worksheet.
The cells are read in a child process, `workbook_cells.py`, which has limits on its memory and time.
This module chooses the tabs whose headers fit a `Form`, the schema of the sheets.
"""

import io
import json
import re
import subprocess
import sys
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from duel_env.common.errors import Faults, InputError, located, warn
from duel_env.common.language import N_, tr, trn
from duel_env.common.text import first_few, printable, quote
from duel_env.parsing.fields import Form
from duel_env.parsing.grids import Placed, column_letters, read_grid
from duel_env.parsing.headers import Header, Row, find_header, no_header

# The first bytes of a workbook. Both xlsx and ods files are zip archives.
_ZIP_MARK = b"PK\x03\x04"
_XLS_MARK = b"\xd0\xcf\x11\xe0"
WORKBOOK_MARKS = (_ZIP_MARK, _XLS_MARK)
LARGEST_UNPACKED = 50_000_000  # Bytes.

_MOST_SECONDS = 30  # For the child process.
_TOP_ROWS = 10  # A tab with no header is warned of if one of these rows names a field.
_ROWS_SEARCHED = 100  # For the fields that a skipped tab lacks.
_MOST_WARNINGS = 20  # Of skipped tabs.
_MOST_NAMED = 200  # The cells with no value that a message lists for one tab.
_NOT_A_WORKBOOK = N_(
    "this is not a workbook that can be read: it is damaged, locked or something else"
)


class Cell(str):
    """A cell's text, which knows its tab, and its row and column there, from 1."""

    tab: str
    row: int
    column: int

    def __new__(cls, text: str, tab: str, row: int, column: int) -> "Cell":
        cell = super().__new__(cls, unicodedata.normalize("NFC", text))
        cell.tab = tab
        cell.row = row
        cell.column = column
        return cell

    @property
    def reference(self) -> str:
        """Its place in its tab, such as B2."""
        return f"{column_letters(self.column - 1)}{self.row}"


def cell_place(tab: str, reference: str) -> str:
    """A cell as a message names it."""
    return tr("cell {cell} of tab {tab}", cell=printable(reference), tab=quote(tab))


class Tab(NamedTuple):
    """One tab of a workbook, with its rows that hold something."""

    name: str
    is_visible: bool
    rows: list[Row]
    header: Header


def find_tabs(content: bytes, most_text: int, form: Form, faults: Faults) -> list[Tab]:
    """The tabs that hold sheets. A warning tells of any other that looks as if it might.

    Args:
        content: The workbook's file.
        most_text: The most characters that all its cells may have.
        form: The schema of the sheets.
        faults: Is told of the cells that have no value, which may explain later faults.

    Raises:
        InputError: If the workbook is damaged or too large, or no tab has a header.
    """
    _check_unpacked_size(content)
    with_header = []
    near_misses = []
    for name, is_visible, texts, valueless in _cells(content, most_text):
        if valueless:
            cause = _no_value(name, valueless)
            faults.causes.append(cause)
            warn(tr("{cause}, which reads as empty", cause=cause))
        rows = [_as_cells(name, row) for row in texts]
        if header := find_header(rows, form):
            with_header.append(Tab(name, is_visible, rows, header))
        elif is_visible and any(form.count_named(cells) for _, cells in rows[:_TOP_ROWS]):
            stand_in = Header(named=1, is_row=True, place=0)
            near_misses.append(Tab(name, is_visible, rows, stand_in))
    if not with_header:
        raise no_header(form)
    chosen = _choose_tabs(with_header, form)
    skipped = [tab for tab in with_header + near_misses if tab not in chosen]
    for tab in skipped[:_MOST_WARNINGS]:
        _warn_skipped(tab, form)
    return chosen


def _as_cells(tab: str, row: Row) -> Row:
    """The row, with each text that is not empty as a `Cell` that knows where it is."""
    number, texts = row
    return number, [
        Cell(text, tab, number, column) if text else text
        for column, text in enumerate(texts, start=1)
    ]


def _choose_tabs(tabs: list[Tab], form: Form) -> list[Tab]:
    """The visible tabs whose headers name enough fields, or else the one tab that names most."""
    required = sum(field.required for field in form.fields.values())
    complete = [tab for tab in tabs if tab.is_visible and tab.header.named >= required]
    return complete or [max(tabs, key=lambda tab: tab.header.named)]


def _warn_skipped(tab: Tab, form: Form) -> None:
    if tab.is_visible:
        top = tab.rows[:_ROWS_SEARCHED]
        lacking = form.lacks_fields(cell for _, cells in top for cell in cells)
        why = tr("lacks {fields}", fields=", ".join(lacking) or tr("a header"))
    else:
        why = tr("is hidden")
    warn(tr("skipped the tab {name}, which {why}", name=quote(tab.name), why=why))


def read_tabs(tabs: list[Tab], form: Form, faults: Faults) -> Iterator[Placed]:
    """The sheets of the tabs, each with its place, such as "tab 'Heroes', row 3"."""
    for tab in tabs:
        label = tr("tab {name}", name=quote(tab.name))
        with located(label):
            for place, sheet in read_grid(tab.rows, tab.header, form, faults):
                yield f"{label}, {place}", sheet


def _no_value(tab: str, places: list[tuple[int, int]]) -> str:
    """The message about a tab's cells that have no value. Rows and columns count from 0."""
    references = [f"'{column_letters(column)}{row + 1}'" for row, column in places]
    cells = first_few(references, _MOST_NAMED)
    return trn(
        "tab {tab}: cell {cells} has an error or no result",
        "tab {tab}: cells {cells} have an error or no result",
        len(places),
        tab=quote(tab),
        cells=cells,
    )


def _check_unpacked_size(content: bytes) -> None:
    """Refuse an archive that is damaged, or that says it unpacks to too much."""
    if not content.startswith(_ZIP_MARK):
        return
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                limit = LARGEST_UNPACKED // 10**6
                raise InputError(
                    tr("the workbook unpacks to more than the limit of {limit} MB", limit=limit)
                )
    except (zipfile.BadZipFile, EOFError, RuntimeError, OSError, UnicodeError):
        raise InputError(tr(_NOT_A_WORKBOOK)) from None


def _cells(content: bytes, most_text: int) -> list[tuple[str, bool, list[Row], list[Any]]]:
    """Run the child process. Gives each tab's name, visibility, rows, and cells with no value."""
    script = Path(__file__).with_name("workbook_cells.py")
    command = sys.executable, "-P", script, str(most_text)  # -P keeps its folder off `sys.path`.
    too_large = InputError(
        tr(
            "the workbook's cells are more than the limit of {most_text} MB as text; look for"
            " a stray cell far from the table",
            most_text=most_text // 10**6,
        )
    )
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large from None
    if done.returncode:
        was_killed = done.returncode < 0
        is_memory = was_killed or re.search(rb"(?i)memory|limit exceeded", done.stderr)
        raise too_large if is_memory else InputError(tr(_NOT_A_WORKBOOK))
    return list(json.loads(done.stdout))
