"""A player's own workbook, with the cells of its heroes brought up to date."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from duel_env.common.errors import Faults, InputError, holding_warnings, warn
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.files.heroes import hero_sheets, load_heroes
from duel_env.duel.hero import HERO_FORM, Hero
from duel_env.parsing.sheets import load_document
from duel_env.parsing.workbooks import Cell

Writer: TypeAlias = Callable[[Hero], Mapping[str, Any]]  # What goes in each field's cell.


def with_heroes(path: PathLike, heroes: Mapping[str, Hero], write: Writer) -> bytes | None:
    """The xlsx file's content with `heroes`, by their names there, if its own cells can say all."""
    from duel_env.parsing.workbook_edits import with_cells  # Its libraries are slow to load.

    if not zipfile.is_zipfile(path) or "xl/workbook.xml" not in zipfile.ZipFile(path).namelist():
        return None
    try:
        with holding_warnings():  # They were told.
            sheets = hero_sheets(load_document(path, HERO_FORM, Faults()))
        edits = list(_edits([_cells(sheet) for _, sheet in sheets], heroes, write))
        with holding_warnings() as warnings:
            content = with_cells(Path(path).read_bytes(), edits)
        if _heroes_in(content) != set(heroes.values()):
            return None
    except InputError:
        return None
    for warning in warnings:
        warn(warning)
    return content


def _cells(sheet: Mapping[str, Any]) -> dict[str, Cell]:
    """Each field that has one cell. An empty one is found from its label."""
    found = {field: (key, sheet[key]) for key, field in HERO_FORM.meanings(sheet).items()}
    cells = {field: text for field, (_, text) in found.items() if isinstance(text, Cell)}
    if {"name", "hp"} <= cells.keys():
        name, is_row = cells["name"], cells["name"].row == cells["hp"].row
        for field, (label, text) in found.items():
            if not text and isinstance(label, Cell):
                row, column = (name.row, label.column) if is_row else (label.row, name.column)
                cells[field] = Cell("", name.tab, row, column)
    return cells


def _edits(
    sheets: list[dict[str, Cell]], heroes: Mapping[str, Hero], write: Writer
) -> Iterator[tuple[Cell, str | int]]:
    named = [(own, hero) for own in sheets if (hero := heroes.get(own.get("name", "").strip()))]
    for field in HERO_FORM.fields:
        listed = [(own[field], hero) for own, hero in named if field in own]
        # By their text: a cell that is merged with one that changes, or refers to it, must be kept.
        stale = {cell for cell, hero in listed if not _says(cell, field, hero)}
        for cell, hero in listed:
            if cell in stale:
                value, is_kept = write(hero)[field], _says(cell, field, hero)
                if isinstance(value, int):
                    yield cell, value
                elif cell or not is_kept:
                    yield cell, cell if is_kept else printable(value)


def _says(cell: str, field: str, hero: Hero) -> bool:
    with suppress(InputError):
        value = getattr(hero, field)
        return bool(HERO_FORM.fields[field].read(cell) == value) if cell else value in ("", set())
    return False


def _heroes_in(content: bytes) -> set[Hero]:
    with tempfile.TemporaryDirectory() as folder, holding_warnings():
        (path := Path(folder) / "heroes.xlsx").write_bytes(content)
        return set(load_heroes(path).values())
