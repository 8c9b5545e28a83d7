"""Changing a few cells of an xlsx file, and nothing else in it.

A library that loads and saves the whole workbook would drop its charts and its formulas' results.
So the XML of the edited tabs is changed directly, and every other part of the archive is copied.
"""

import io
import zipfile
from collections.abc import Sequence
from typing import Any

from lxml import etree
from openpyxl.utils import coordinate_to_tuple

from duel_env.common.errors import InputError
from duel_env.common.language import tr
from duel_env.parsing.workbook_cells import XLSX_BOOK, xlsx_part, xlsx_tabs
from duel_env.parsing.workbook_safety import require_safe
from duel_env.parsing.workbooks import Cell, cell_place

_PLAIN_ATTRIBUTES = {"r", "s", "t"}  # A cell's reference, style and type.
_PLAIN_CHILDREN = {"v", "is"}  # Its value, or its text.


def with_cells(content: bytes, edits: Sequence[tuple[Cell, str | int]]) -> bytes:
    """A copy of a workbook with new values in some cells.

    Args:
        content: An xlsx file.
        edits: Cells that were read from it, each with its new value.

    Returns:
        The content of the copy.

    Raises:
        InputError: With the reason, unless the edits are plainly safe.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if not edits and XLSX_BOOK in archive.namelist():
                return content
            require_safe(archive, [cell for cell, _ in edits])
            return _edited(archive, edits)
    except InputError:
        raise
    except Exception as error:  # The XML can be odd in any way, and each has the same outcome.
        raise InputError(tr("it is not built as an ordinary xlsx file is")) from error


def _edited(archive: zipfile.ZipFile, edits: Sequence[tuple[Cell, str | int]]) -> bytes:
    """A new archive with the edits made, which `require_safe` has allowed."""
    paths = xlsx_tabs(archive)
    parts = {name: archive.read(name) for name in archive.namelist()}
    for name in {cell.tab for cell, _ in edits}:
        tab = xlsx_part(archive, paths[name])
        rows = {int(row.get("r")): row for row in tab.iterfind("{*}sheetData/{*}row")}
        for cell, value in edits:
            if cell.tab == name:
                _write(_element(rows[cell.row], cell), value)
        parts[paths[name]] = etree.tostring(
            tab, xml_declaration=True, encoding="UTF-8", standalone=True
        )
    edited = io.BytesIO()
    with zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as copy:
        for name, part in parts.items():
            copy.writestr(name, part)
    return edited.getvalue()


def _element(row: Any, cell: Cell) -> Any:
    """A cell's element, which is made if the cell was empty."""
    element = row.find(f"{{*}}c[@r='{cell.reference}']")
    if element is None:
        columns = (coordinate_to_tuple(each.get("r"))[1] for each in row.iterfind("{*}c"))
        index = sum(column < cell.column for column in columns)
        element = _add(row, "c")
        element.set("r", cell.reference)
        row.insert(index, element)
    children = {etree.QName(child).localname for child in element}
    if set(element.attrib) - _PLAIN_ATTRIBUTES or children - _PLAIN_CHILDREN:
        place = cell_place(cell.tab, cell.reference)
        raise InputError(tr("{cell} holds more than a plain value", cell=place))
    return element


def _write(element: Any, value: str | int) -> None:
    """Replace what a cell's element holds, and keep its style. Empty text empties the cell."""
    del element[:]
    element.attrib.pop("t", None)
    if isinstance(value, int):
        _add(element, "v").text = str(value)
    elif value:
        element.set("t", "inlineStr")
        _add(_add(element, "is"), "t").text = value


def _add(parent: Any, tag: str) -> Any:
    """Append a child element, in its parent's XML namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag))
