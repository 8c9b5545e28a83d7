"""A script that reads a workbook from stdin, and writes the text of its cells to stdout as JSON.

The calamine library gives the values of an xlsx, xls or ods file. It lays out each tab whole, so
one cell in the far corner asks for 500 GB, and it aborts if it cannot have them. That is why this
runs in a process of its own, with a limit on its memory.

The values do not show which cells hold an error or an uncalculated formula, nor which cells of an
ods file are merged. These "marks" come from reading the file again, with a library for its kind.
"""

import io
import json
import posixpath
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, product
from typing import Any

Grid = list[list[Any]]
Place = tuple[int, int]  # A row and a column, from 0.

XLSX_BOOK = "xl/workbook.xml"

_MOST_MEMORY = 2**30  # Bytes.
_ROUNDING_ERROR = 1e-9  # A formula's result that is this near a whole number is written as one.
_MOST_REPEATS = 1_000  # Of an ods row or cell that holds an error.


@dataclass
class Marks:
    """What a tab's values do not show."""

    valueless: list[Place] = field(default_factory=list)  # An error, or no calculated result.
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # Opposite corners.


def xlsx_part(archive: zipfile.ZipFile, path: str) -> Any:
    """The root element of one of the XML files in an xlsx file."""
    from lxml import etree

    return etree.fromstring(archive.read(path))


def xlsx_tabs(archive: zipfile.ZipFile) -> dict[str, str]:
    """The path of each tab in an xlsx file, by the tab's name."""
    links = xlsx_part(archive, "xl/_rels/workbook.xml.rels").iter("{*}Relationship")
    targets = {link.get("Id"): link.get("Target") for link in links}
    stored = {name.lower(): name for name in archive.namelist()}  # Paths ignore case.
    paths = {}
    for tab in xlsx_part(archive, XLSX_BOOK).iterfind("{*}sheets/{*}sheet"):
        target = targets.get(tab.xpath("string(@*[local-name()='id'])"), "")
        for path in (posixpath.join("xl", target), target):
            if found := stored.get(posixpath.normpath(path).lstrip("/").lower()):
                paths[tab.get("name")] = found
    return paths


def _xlsx_marks(archive: zipfile.ZipFile, marks: dict[str, Marks]) -> None:
    """Mark an xlsx file from its XML, since openpyxl refuses styles that spreadsheets accept."""
    # A program that calculates nothing stores 0 for each result, and asks for a calculation.
    settings = xlsx_part(archive, XLSX_BOOK).iter("{*}calcPr")
    is_due = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
    no_results = ("", "0") if is_due else ("",)
    for name, path in xlsx_tabs(archive).items():
        for place, cell in _xlsx_cells(archive.read(path)):
            kind = cell.get("t", "n")
            is_unset = kind == "n" and cell.findtext("{*}v", "") in no_results
            if kind == "e" or (is_unset and cell.find("{*}f") is not None):
                marks[name].valueless.append(place)


def _xlsx_cells(tab: bytes) -> Iterator[tuple[Place, Any]]:
    """Each cell's element. A row or a cell that has no reference follows the one before it."""
    from lxml import etree
    from openpyxl.utils import coordinate_to_tuple

    row = 0
    for _, element in etree.iterparse(io.BytesIO(tab), tag="{*}row", recover=True):
        row = int(element.get("r", row + 1))
        column = 0
        for cell in element.iterfind("{*}c"):
            reference = cell.get("r")
            row, column = coordinate_to_tuple(reference) if reference else (row, column + 1)
            yield (row - 1, column - 1), cell
        element.clear()


def _ods_marks(content: bytes, marks: dict[str, Marks]) -> None:
    from odfdo import Document

    body: Any = Document(io.BytesIO(content)).body
    for table in body.tables:
        tab_marks = marks[table.name]
        for rows, row in _with_places(table.get_elements("descendant::table:table-row")):
            for columns, cell in _with_places(row.children):
                _mark_ods_cell(cell, rows, columns, tab_marks)


def _mark_ods_cell(cell: Any, rows: range, columns: range, marks: Marks) -> None:
    """Mark one element, which stands for a cell at each of these rows and columns."""
    is_error = cell.get_attribute("calcext:value-type") == "error"
    if is_error or (cell.formula and cell.type is None and not cell.children):
        marks.valueless.extend(product(rows, columns))
    height = int(cell.get_attribute("table:number-rows-spanned") or 1)
    width = int(cell.get_attribute("table:number-columns-spanned") or 1)
    if height * width > 1:
        for top, left in product(rows, columns):
            far_corner = (top + height - 1, left + width - 1)
            marks.merged.append(((top, left), far_corner))


def _with_places(elements: list[Any]) -> Iterator[tuple[range, Any]]:
    """Each row or cell with the indices that it covers: an ods file stores a run of them once."""
    first = 0
    for element in elements:
        count = element.repeated or 1
        yield range(first, first + min(count, _MOST_REPEATS)), element
        first += count


def _xls_marks(content: bytes, marks: dict[str, Marks]) -> None:
    import xlrd

    for tab in xlrd.open_workbook(file_contents=content, logfile=sys.stderr).sheets():
        for row in range(tab.nrows):
            for column, kind in enumerate(tab.row_types(row)):
                if kind == xlrd.XL_CELL_ERROR:
                    marks[tab.name].valueless.append((row, column))


def _marks(content: bytes) -> dict[str, Marks]:
    """What the values do not show, by tab."""
    marks: dict[str, Marks] = defaultdict(Marks)
    if not content.startswith(b"PK"):  # Not a zip archive.
        _xls_marks(content, marks)
        return marks
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = archive.namelist()
    if "content.xml" in parts:
        _ods_marks(content, marks)
    elif XLSX_BOOK in parts:
        _xlsx_marks(archive, marks)
    return marks


def _without_styles(content: bytes) -> bytes:
    """An xlsx file without its styles. Only they tell a date from a number."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(plain, "w") as copy:
        for name in source.namelist():
            if name.lower() != "xl/styles.xml":
                copy.writestr(name, source.read(name))
    return plain.getvalue()


def _text(value: object) -> str:
    """A cell's value as text. A whole number has no decimals."""
    if isinstance(value, float) and abs(value - round(value)) < _ROUNDING_ERROR:
        return f"{value:z.0f}"
    return str(value).strip()


def _spread(rows: Grid, corner: Place, far_corner: Place) -> None:
    """Copy a merged cell's value to all the cells that it covers.

    A title or a comment is left as it is. It is known by being alone in its rows or its columns.
    """
    top, left = corner
    bottom, right = far_corner
    if top >= len(rows) or left >= len(rows[top]):
        return
    covered = rows[top : bottom + 1]
    value = rows[top][left]
    filled_in_rows = sum(len(row) - row.count("") for row in covered)
    if filled_in_rows == 1:
        return
    filled_in_columns = (cell for row in rows for cell in row[left : right + 1] if cell != "")
    if len(list(islice(filled_in_columns, 2))) < 2:
        return
    for row in covered:
        row[left : right + 1] = [value] * len(row[left : right + 1])


def _as_text(grids: Iterable[Grid], most_text: int) -> list[list[tuple[int, list[str]]]]:
    """For each grid, the rows that hold something, with their numbers from 1.

    Raises:
        MemoryError: If they come to more than `most_text` characters, with one for each cell.
    """
    tabs = []
    characters = 0
    for grid in grids:
        rows = []
        for number, row in enumerate(grid, start=1):
            if row.count("") == len(row):
                continue
            cells = [_text(value) for value in row]
            if any(cells):
                rows.append((number, cells))
                characters += len(cells) + sum(map(len, cells))
                if characters > most_text:
                    raise MemoryError
        tabs.append(rows)
    return tabs


def _limit_resources() -> None:
    """Cap this process's memory and turn off its core dump, where the system has such limits."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))


def _apply_marks(grid: Grid, marks: Marks, merged: Iterable[tuple[Place, Place]]) -> None:
    """Empty the cells that have no value, and fill those `merged` or marked as merged."""
    for row, column in marks.valueless:
        with suppress(IndexError):
            grid[row][column] = ""
    for corner, far_corner in chain(merged, marks.merged):
        _spread(grid, corner, far_corner)


def main(most_text: int) -> None:
    """Write a list with each tab's name, visibility, rows of text, and cells with no value."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    _limit_resources()
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it for nothing.
    content = sys.stdin.buffer.read()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_without_styles(content)))
    tabs = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    sheets = {tab.name: book.get_sheet_by_name(tab.name) for tab in tabs}
    grids: dict[str, Grid] = {
        name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()
    }
    _as_text(grids.values(), most_text)  # To refuse too much before the slower libraries read it.
    marks = _marks(content)
    for name, grid in grids.items():
        _apply_marks(grid, marks[name], merged=sheets[name].merged_cell_ranges or ())
    found = [
        (tab.name, tab.visible == SheetVisibleEnum.Visible, rows, marks[tab.name].valueless)
        for tab, rows in zip(tabs, _as_text(grids.values(), most_text), strict=True)
    ]
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(int(sys.argv[1]))
