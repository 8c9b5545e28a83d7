"""A script: a workbook comes in on stdin, and the text of its cells goes out as JSON.

It has a process of its own because calamine lays a sheet out whole, so that one cell in the far
corner asks for 500 GB, and failing that it aborts. Calamine gives the values of any kind of
workbook, but not what a cell holds: each kind is read again for that.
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
from typing import Any

Grid = list[list[Any]]
Place = tuple[int, int]  # A row and a column, from 0.

XLSX_BOOK = "xl/workbook.xml"

_MOST_MEMORY = 2**30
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
    """From the XML itself, since openpyxl refuses styles that spreadsheets accept."""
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
    elif XLSX_BOOK in parts:
        _xlsx_marks(zipfile.ZipFile(io.BytesIO(content)), marks)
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
    whole = isinstance(value, float) and abs(value - round(value)) < 1e-9  # As a formula leaves it.
    return (f"{value:z.0f}" if whole else str(value)).strip()


def _spread(rows: Grid, corner: Place, far_corner: Place) -> None:
    """A merged cell holds for all that it covers, but for a title or a comment, which is alone."""
    (top, left) = corner
    (bottom, right) = far_corner
    if top >= len(rows) or left >= len(rows[top]):
        return
    covered = rows[top : bottom + 1]
    value = rows[top][left]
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
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with suppress(ImportError, ValueError, OSError):  # Where the system has such limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it for nothing.
    content = sys.stdin.buffer.read()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except CalamineError:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_without_styles(content)))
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
