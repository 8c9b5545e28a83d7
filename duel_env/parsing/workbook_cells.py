"""A script: a workbook comes in on stdin, and the text of its cells goes out as JSON.

It has a process of its own because calamine lays a sheet out whole, so that one cell in the far
corner asks for 500 GB, and failing that it aborts. Calamine gives the values of any kind of
workbook, but not what a cell holds: each kind has a library for that.
"""

import io
import json
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

Grid = list[list[Any]]
Place = tuple[int, int]  # A row and a column, from 0.

_MOST_MEMORY = 2**30
_MOST_REPEATS = 1_000  # Of an ods row or cell that holds an error.


@dataclass
class Marks:
    """What a tab's values do not show."""

    valueless: list[Place] = field(default_factory=list)  # An error, or no calculated result.
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # Opposite corners.


def _xlsx_marks(content: bytes, marks: dict[str, Marks]) -> None:
    from lxml import etree
    from openpyxl import load_workbook

    formulas, results = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
        for data_only in (False, True)
    )
    # A program that calculates nothing stores 0 for each result, and asks for a calculation.
    book = etree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("xl/workbook.xml"))
    is_due = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iter("{*}calcPr"))
    for written, saved in zip(formulas.worksheets, results.worksheets, strict=True):
        for cell, result in zip(_xlsx_cells(written), _xlsx_cells(saved), strict=True):
            unset = result.data_type == "n" and result.value in ((None, 0) if is_due else (None,))
            if result.data_type == "e" or (cell.data_type == "f" and unset):
                marks[written.title].valueless.append((cell.row - 1, cell.column - 1))


def _xlsx_cells(tab: Any) -> Iterator[Any]:
    tab.reset_dimensions()  # Some programs store the wrong ones.
    return (cell for row in tab.iter_rows() for cell in row)


def _ods_marks(content: bytes, marks: dict[str, Marks]) -> None:
    from odfdo import Document

    body: Any = Document(io.BytesIO(content)).body
    for table in body.tables:
        own = marks[table.name]
        for rows, row in _with_places(table.get_elements("descendant::table:table-row")):
            for columns, cell in _with_places(row.children):
                is_error = cell.get_attribute("calcext:value-type") == "error"
                if is_error or (cell.formula and cell.type is None and not cell.children):
                    own.valueless += [(y, x) for y in rows for x in columns]
                high, wide = (
                    int(cell.get_attribute(f"table:number-{way}-spanned") or 1)
                    for way in ("rows", "columns")
                )
                if high * wide > 1:
                    own.merged += [
                        ((y, x), (y + high - 1, x + wide - 1)) for y in rows for x in columns
                    ]


def _with_places(elements: list[Any]) -> Iterator[tuple[range, Any]]:
    """An ods file stores a run of like rows or cells once."""
    first = 0
    for element in elements:
        count = element.repeated or 1
        yield range(first, first + min(count, _MOST_REPEATS)), element
        first += count


def _xls_marks(content: bytes, marks: dict[str, Marks]) -> None:
    import xlrd

    for tab in xlrd.open_workbook(file_contents=content, logfile=sys.stderr).sheets():
        for row in range(tab.nrows):
            kinds = enumerate(tab.row_types(row))
            marks[tab.name].valueless += [(row, x) for x, k in kinds if k == xlrd.XL_CELL_ERROR]


def _marks(content: bytes) -> dict[str, Marks]:
    """What the values do not show, by tab."""
    marks: dict[str, Marks] = defaultdict(Marks)
    if not content.startswith(b"PK"):
        _xls_marks(content, marks)
    elif "content.xml" in (parts := zipfile.ZipFile(io.BytesIO(content)).namelist()):
        _ods_marks(content, marks)
    elif "xl/workbook.xml" in parts:
        _xlsx_marks(content, marks)
    return marks


def _text(value: object) -> str:
    whole = isinstance(value, float) and abs(value - round(value)) < 1e-9  # As a formula leaves it.
    return (f"{value:z.0f}" if whole else str(value)).strip()


def _spread(rows: Grid, corner: Place, far_corner: Place) -> None:
    """A merged cell holds for all that it covers, but for a title or a comment, which is alone."""
    (top, left), (bottom, right) = corner, far_corner
    if top >= len(rows) or left >= len(rows[top]):
        return
    covered, value = rows[top : bottom + 1], rows[top][left]
    if sum(len(row) - row.count("") for row in covered) == 1:
        return
    beside = (cell for row in rows for cell in row[left : right + 1] if cell != "")
    if next(beside, None) is not None and next(beside, None) is not None:
        for row in covered:
            row[left : right + 1] = [value] * len(row[left : right + 1])


def _as_text(grids: Iterable[Grid], most_text: int) -> list[list[tuple[int, list[str]]]]:
    """The rows of each that hold something, with their numbers."""
    tabs: list[list[tuple[int, list[str]]]] = []
    for grid in grids:
        tabs.append([])
        for number, row in enumerate(grid, 1):
            if row.count("") < len(row) and any(cells := list(map(_text, row))):
                tabs[-1].append((number, cells))
                if (most_text := most_text - len(cells) - sum(map(len, cells))) < 0:
                    raise MemoryError
    return tabs


def main(most_text: int) -> None:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with suppress(ImportError, ValueError, OSError):  # Where the system has such limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it for nothing.
    content = sys.stdin.buffer.read()
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tabs = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    sheets = {tab.name: book.get_sheet_by_name(tab.name) for tab in tabs}
    grids: dict[str, Grid] = {
        n: each.to_python(skip_empty_area=False) for n, each in sheets.items()
    }
    _as_text(grids.values(), most_text)  # To refuse too much before the slower libraries read it.
    marks = _marks(content)
    for name, grid in grids.items():
        for row, column in marks[name].valueless:
            with suppress(IndexError):
                grid[row][column] = ""
        for corners in (*(sheets[name].merged_cell_ranges or ()), *marks[name].merged):
            _spread(grid, *corners)
    found = [
        (tab.name, tab.visible == SheetVisibleEnum.Visible, rows, marks[tab.name].valueless)
        for tab, rows in zip(tabs, _as_text(grids.values(), most_text), strict=True)
    ]
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(int(sys.argv[1]))
