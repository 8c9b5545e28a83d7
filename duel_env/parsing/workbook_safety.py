"""Checking that new values in some cells of an xlsx file would leave all the rest of it right.

That is known in one case: the workbook has only familiar parts, each of the cells holds a plain
value of its own, and no formula reads it. Anything else is an InputError that gives the reason.
A "part" is one of the files in the zip archive, and a "tab" is a worksheet.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from openpyxl.formula.translate import Translator

from duel_env.common.errors import InputError
from duel_env.common.language import N_, tr
from duel_env.common.text import quote
from duel_env.parsing.formulas import Area, Names, Table, UnclearFormulaError
from duel_env.parsing.workbook_cells import XLSX_BOOK, xlsx_part, xlsx_tabs
from duel_env.parsing.workbooks import Cell, cell_place

# None of these shows an old copy of a cell, as a pivot table would. A chart is drawn afresh.
_FAMILIAR_PART = re.compile(
    r".*(?:/|\.rels)|\[Content_Types\]\.xml|(?:docProps|docMetadata|customXml|\[trash\])/.*"
    r"|xl/(?:workbook|worksheets/|chartsheets/|sharedStrings|calcChain|metadata|tables/|styles"
    r"|theme/|drawings/|charts/|media/|comments|threadedComments/|persons/|printerSettings/"
    r"|featurePropertyBag/|webextensions/).*",
    re.IGNORECASE,
)


def require_safe(archive: zipfile.ZipFile, cells: Sequence[Cell]) -> None:
    """Check that the cells can take new values.

    Args:
        archive: An xlsx file.
        cells: Cells that were read from it.

    Raises:
        InputError: With the first reason why that may not be safe.
    """
    for part in archive.namelist():
        if not _FAMILIAR_PART.fullmatch(part):
            raise InputError(
                tr("it has a part that may depend on the cells, {part}", part=quote(part))
            )
    paths = xlsx_tabs(archive)
    tabs = {name: xlsx_part(archive, path) for name, path in paths.items()}
    tables = {}
    for name, tab in tabs.items():
        _require_plain_cells(name, tab, cells)
        for element in _tables_of(archive, paths[name]):
            tables[element.get("displayName").lower()] = _checked_table(name, element, cells)
    names = Names(_defined_names(archive), tables)
    for name, tab in tabs.items():
        _require_unread(name, tab, names, cells)


def _require_outside(area: Area, cells: Iterable[Cell], reason: str, **details: str) -> None:
    """Raise the message `reason` for the first of the cells that lies in the area."""
    for cell in cells:
        if area.covers(cell):
            raise InputError(tr(reason, cell=cell_place(cell.tab, cell.reference), **details))


def _require_plain_cells(name: str, tab: Any, cells: Sequence[Cell]) -> None:
    """Refuse a cell of this tab that is merged or calculated, or that cannot be located."""
    own = [cell for cell in cells if cell.tab == name]
    for element in tab.iter("{*}row", "{*}c"):
        is_placed = element.get("r") is not None
        if not is_placed and (own or element.find("{*}f") is not None):
            raise InputError(tr("the cells of tab {name} have no references", name=quote(name)))
    for merged in tab.iter("{*}mergeCell"):
        _require_outside(Area.parse(name, merged.get("ref")), own, N_("{cell} is merged"))
    for formula in tab.iterfind("{*}sheetData/{*}row/{*}c/{*}f"):
        # Only the first cell of an array holds its formula.
        filled = formula.get("ref") if formula.get("t") == "array" else None
        area = Area.parse(name, filled or formula.getparent().get("r"))
        _require_outside(area, own, N_("{cell} comes from a formula"))


def _tables_of(archive: zipfile.ZipFile, tab_path: str) -> Iterator[Any]:
    """The XML of each of the named ranges that Excel calls tables, on one tab."""
    folder, file = posixpath.split(tab_path)
    links = f"{folder}/_rels/{file}.rels"
    if links not in archive.namelist():
        return
    for link in xlsx_part(archive, links):
        if link.get("Type").endswith("/table"):
            path = posixpath.normpath(posixpath.join(folder, link.get("Target")))
            yield xlsx_part(archive, path.lstrip("/"))


def _checked_table(tab: str, element: Any, cells: Sequence[Cell]) -> Table:
    """Read a table, and refuse a cell in its header or totals, whose text it keeps a copy of."""
    area = Area.parse(tab, element.get("ref"))
    header = area._replace(bottom=area.top + int(element.get("headerRowCount", 1)) - 1)
    totals = area._replace(top=area.bottom - int(element.get("totalsRowCount", 0)) + 1)
    for edge in (header, totals):
        _require_outside(edge, cells, N_("{cell} is in the header or the totals of a table"))
    return Table(area, [column.get("name").lower() for column in element.iter("{*}tableColumn")])


def _defined_names(archive: zipfile.ZipFile) -> dict[str, list[str]]:
    """The formulas that each of the workbook's names stands for, by the name in lower case."""
    defined = defaultdict(list)
    for element in xlsx_part(archive, XLSX_BOOK).iter("{*}definedName"):
        defined[element.get("name").lower()].append(element.text or "")
    return defined


def _require_unread(name: str, tab: Any, names: Names, cells: Sequence[Cell]) -> None:
    """Refuse a cell that a formula on this tab may read: its stored result would go stale."""
    for reference, formula in _formulas(tab):
        place = cell_place(name, reference)
        try:
            if not formula:  # As in a what-if table.
                raise UnclearFormulaError
            areas = names.areas_read(formula, name)
        except UnclearFormulaError:
            raise InputError(
                tr("the formula in {place} may use a changed cell", place=place)
            ) from None
        for area in areas:
            _require_outside(area, cells, N_("the formula in {place} uses {cell}"), place=place)


def _formulas(tab: Any) -> Iterator[tuple[str, str | None]]:
    """Each formula's cell and text. Of cells that share one, only the first stores the text."""
    shared = {}
    for formula in tab.iterfind("{*}sheetData/{*}row/{*}c/{*}f"):
        reference = formula.getparent().get("r")
        text = formula.text
        if formula.get("t") == "shared" and text:
            shared[formula.get("si")] = Translator(f"={text}", reference)
        elif formula.get("t") == "shared":
            text = shared[formula.get("si")].translate_formula(reference).removeprefix("=")
        yield reference, text
