"""Changing a few cells of an xlsx file, and nothing else in it.

A library that loads and saves the whole workbook would drop its charts and its formulas' results.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterable
from typing import Any

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from duel_env.common.errors import warn
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.parsing.grids import column_letters
from duel_env.parsing.workbooks import Cell

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


def with_cells(content: bytes, edits: Iterable[tuple[Cell, str | int]]) -> bytes:
    """The workbook with new values in cells that were read from it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    book = etree.fromstring(parts[_BOOK])
    paths = _paths_of_tabs(book, etree.fromstring(parts[_LINKS]))
    tabs = {name: _Tab(name, etree.fromstring(parts[path])) for name, path in paths.items()}
    for cell, value in edits:
        tabs[cell.tab].write(cell, value)
    written = {(name, at): new for name, tab in tabs.items() for at, new in tab.written.items()}
    changed = {paths[name]: tab.root for name, tab in tabs.items() if tab.refresh(written)}
    for calculation in book.iter("{*}calcPr"):
        calculation.set("calcId", "0")  # So that Excel calculates what depends on those cells.
    for path, root in {_BOOK: book, **changed}.items():
        parts[path] = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
    with zipfile.ZipFile(edited := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return edited.getvalue()


def _paths_of_tabs(book: Any, links: Any) -> dict[str, str]:
    targets = {link.get("Id"): link.get("Target") for link in links}
    ids = {tab.get("name"): tab.xpath("@*[local-name()='id']")[0] for tab in book.iter("{*}sheet")}
    return {name: posixpath.join("xl", targets[link]).lstrip("/") for name, link in ids.items()}


def _set_result(result: Any, value: str | int) -> None:
    result.text = str(value)
    result.getparent().set("t", "str" if isinstance(value, str) else "n")


class _Tab:
    def __init__(self, name: str, root: Any) -> None:
        self.name = name
        self.written: dict[str, str | int] = {}  # By address.
        self.root, self._space = root, f"{{{etree.QName(root).namespace}}}"
        self._cells = {cell.get("r"): cell for cell in root.iter("{*}c")}

    def write(self, cell: Cell, value: str | int) -> None:
        """A formula stays one, since the workbook lists them, and gives that value."""
        self._unmerge(cell)
        element = self._element(cell)
        self.written[element.get("r")] = value
        if (formula := element.find("{*}f")) is not None:
            warn(
                tr(
                    "tab {name}: the formula in {cell} now gives a fixed value",
                    name=quote(self.name),
                    cell=element.get("r"),
                )
            )
            self._unshare(formula)
        del element[:]
        if formula is None and isinstance(value, str):
            element.set("t", "inlineStr")
            self._add(self._add(element, "is"), "t", value)
            return
        if formula is not None:
            fixed = '"{}"'.format(value.replace('"', '""')) if isinstance(value, str) else value
            self._add(element, "f", str(fixed))
        _set_result(self._add(element, "v"), value)

    def refresh(self, written: dict[tuple[str, str], str | int]) -> bool:
        """Update the saved result of each plain reference to a cell that was written.

        Excel calculates the rest, but not every program does. Returns whether the tab has changed.
        """
        has_changed = bool(self.written)
        for formula in self.root.iter("{*}f"):
            tab, _, address = (formula.text or "").replace("$", "").rpartition("!")
            value = written.get((tab.strip("'").replace("''", "'") or self.name, address))
            if value is not None and (result := formula.getparent().find("{*}v")) is not None:
                _set_result(result, value)
                has_changed = True
        return has_changed

    def _add(self, parent: Any, tag: str, text: str | None = None) -> Any:
        child = etree.SubElement(parent, self._space + tag)
        child.text = text
        return child

    def _unmerge(self, cell: Cell) -> None:
        """Heroes who shared a cell each get their own."""
        for merged in self.root.findall("{*}mergeCells/{*}mergeCell"):
            corners: Any = range_boundaries(merged.get("ref"))
            left, top, right, bottom = corners
            covers = left <= cell.column <= right and top <= cell.row <= bottom
            if covers and (cell.row, cell.column) != (top, left):
                warn(
                    tr(
                        "tab {name}: {cells} is no longer merged",
                        name=quote(self.name),
                        cells=merged.get("ref"),
                    )
                )
                (listed := merged.getparent()).remove(merged)
                listed.set("count", str(len(listed)))
                if not len(listed):
                    self.root.remove(listed)

    def _element(self, cell: Cell) -> Any:
        """A cell's element, which is made if it was empty, or covered by a merged cell."""
        if (address := f"{column_letters(cell.column - 1)}{cell.row}") not in self._cells:
            row = self.root.find(f"{{*}}sheetData/{{*}}row[@r='{cell.row}']")
            self._add(row, "c").set("r", address)
            row[:] = sorted(row, key=lambda each: coordinate_to_tuple(each.get("r")))
            self._cells |= {each.get("r"): each for each in row}
        return self._cells[address]

    def _unshare(self, formula: Any) -> None:
        """Cells that were filled from this one keep their formulas."""
        if formula.get("t") != "shared" or not formula.text:
            return
        origin, number = (
            Translator(f"={formula.text}", formula.getparent().get("r")),
            formula.get("si"),
        )
        for other in self.root.iter("{*}f"):
            if other.get("t") == "shared" and other.get("si") == number:
                other.attrib.clear()
                other.text = origin.translate_formula(other.getparent().get("r"))[1:]
