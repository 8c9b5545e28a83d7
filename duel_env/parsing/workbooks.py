"""Sheets from the tabs of an xlsx, xls or ods workbook."""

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

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
LARGEST_UNPACKED = 50_000_000

_MOST_SECONDS = 30
_TOP_ROWS = 10
_MOST_NAMED = 200  # Cells of a tab that have no value.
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
    name: str
    is_visible: bool
    rows: list[Row]
    header: Header


def find_tabs(content: bytes, most_text: int, form: Form, faults: Faults) -> list[Tab]:
    """The tabs that hold sheets. A warning tells of any other that looks as if it might."""
    _check_unpacked_size(content)
    tabs = []
    others = []
    for name, is_visible, given, valueless in _cells(content, most_text):
        if valueless:
            faults.causes.append(cause := _no_value(name, valueless))
            warn(tr("{cause}, which reads as empty", cause=cause))
        rows: list[Row] = [
            (row, [text and Cell(text, name, row, n) for n, text in enumerate(cells, 1)])
            for row, cells in given
        ]
        if header := find_header(rows, form):
            tabs.append(Tab(name, is_visible, rows, header))
        elif is_visible and any(form.count_named(cells) for _, cells in rows[:_TOP_ROWS]):
            others.append(Tab(name, is_visible, rows, Header(1, True, 0)))
    if not tabs:
        raise no_header(form)
    required = sum(field.required for field in form.fields.values())
    whole = [tab for tab in tabs if tab.header.named >= required]
    chosen = [tab for tab in whole if tab.is_visible] or [max(tabs, key=lambda t: t.header.named)]
    for tab in [tab for tab in tabs + others if tab not in chosen][:20]:
        lacking = form.lacks_fields(cell for _, cells in tab.rows[:100] for cell in cells)
        why = (
            tr("lacks {fields}", fields=", ".join(lacking) or tr("a header"))
            if tab.is_visible
            else tr("is hidden")
        )
        warn(tr("skipped the tab {name}, which {why}", name=quote(tab.name), why=why))
    return chosen


def read_tabs(tabs: list[Tab], form: Form, faults: Faults) -> Iterator[Placed]:
    for tab in tabs:
        with located(label := tr("tab {name}", name=quote(tab.name))):
            for place, sheet in read_grid(tab.rows, tab.header, form, faults):
                yield f"{label}, {place}", sheet


def _no_value(tab: str, places: list[tuple[int, int]]) -> str:
    cells = first_few([f"'{column_letters(x)}{y + 1}'" for y, x in places], _MOST_NAMED)
    return trn(
        "tab {tab}: cell {cells} has an error or no result",
        "tab {tab}: cells {cells} have an error or no result",
        len(places),
        tab=quote(tab),
        cells=cells,
    )


def _check_unpacked_size(content: bytes) -> None:
    if not content.startswith(WORKBOOK_MARKS[0]):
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
    command = sys.executable, "-P", Path(__file__).with_name("workbook_cells.py"), str(most_text)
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
        is_memory = re.search(rb"(?i)memory|limit exceeded", done.stderr) or done.returncode < 0
        raise too_large if is_memory else InputError(tr(_NOT_A_WORKBOOK))
    return list(json.loads(done.stdout))
