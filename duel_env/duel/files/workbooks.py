"""Updating the heroes in a copy of a player's own xlsx workbook.

Only the cells of changed fields are rewritten, so the layout, the formulas and the other tabs stay.
The copy is then read back, and refused unless it gives exactly the heroes that were to be saved. A
*sheet* here is one hero's entry, a mapping from headers to cells. A page of a workbook is a *tab*.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from duel_env.common.errors import InputError, holding_warnings
from duel_env.common.language import tr
from duel_env.common.text import printable, quote
from duel_env.common.writing import PathLike
from duel_env.duel.files.heroes import load_heroes
from duel_env.duel.files.rows import Sheet, changed_fields, fields_of
from duel_env.duel.hero import HERO_FORM, Hero
from duel_env.parsing.sheets import read_bytes
from duel_env.parsing.workbooks import Cell

Writer: TypeAlias = Callable[[Hero], Mapping[str, Any]]  # What goes in each field's cell.


def with_heroes(path: PathLike, pairs: Sequence[tuple[Sheet, Hero]], write: Writer) -> bytes:
    """A copy of a workbook in which only the cells of changed fields differ.

    Args:
        path: An xlsx file.
        pairs: Each of its sheets, with the hero that it is to describe.
        write: Gives a hero's cells.

    Returns:
        The content of the copy.

    Raises:
        InputError: With the reason, unless the changes are plainly safe.
    """
    from duel_env.parsing.workbook_edits import with_cells  # Its libraries are slow to load.

    edits = [edit for sheet, hero in pairs for edit in _edits(sheet, hero, write)]
    content = with_cells(read_bytes(path), edits)
    if Counter(_heroes_in(content)) != Counter(hero for _, hero in pairs):
        raise InputError(tr("an edited copy would not read back as these heroes"))
    return content


def _edits(sheet: Sheet, hero: Hero, write: Writer) -> Iterator[tuple[Cell, str | int]]:
    """Each cell of a sheet that must change, with its new value."""
    for field in changed_fields(sheet, hero):
        cell = _cell_of(sheet, field)
        if cell is None:
            raise InputError(
                tr(
                    "it has no single cell for the field {field} of {name}",
                    field=quote(field),
                    name=quote(hero.name),
                )
            )
        value = write(hero)[field]
        yield cell, value if isinstance(value, int) else printable(value)


def _cell_of(sheet: Sheet, field: str) -> Cell | None:
    """A field's one cell. An empty one is found from its label and from the sheet's other cells."""
    labels = {meaning: key for key, meaning in HERO_FORM.meanings(sheet).items()}
    label = labels.get(field)
    text = "" if label is None else sheet[label]
    if isinstance(text, Cell):
        return text
    others = [cell for cell in fields_of(sheet).values() if isinstance(cell, Cell)]
    if text or not isinstance(label, Cell) or len(others) < 2:
        return None
    first, second = others[:2]
    if first.row == second.row:  # The hero is a row, and not a column.
        return Cell("", first.tab, first.row, label.column)
    return Cell("", first.tab, label.row, first.column)


def _heroes_in(content: bytes) -> list[Hero]:
    """The heroes of a workbook, or none if it has a fault."""
    with tempfile.TemporaryDirectory() as folder, holding_warnings():
        path = Path(folder) / "heroes.xlsx"
        path.write_bytes(content)
        try:
            return list(load_heroes(path).values())
        except InputError:
            return []
