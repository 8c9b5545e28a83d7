"""A player's own workbook, with new chains."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from duel_env.common.errors import Faults, InputError, holding_warnings
from duel_env.common.writing import PathLike
from duel_env.duel.files.heroes import hero_sheets, load_heroes
from duel_env.duel.hero import HERO_FORM, Hero
from duel_env.parsing.sheets import load_document, without_format
from duel_env.parsing.workbooks import Cell


def with_chains(path: PathLike, heroes: Sequence[Hero]) -> bytes | None:
    """The xlsx file's content, if `heroes` are its own but for their chains."""
    from duel_env.parsing.workbook_edits import with_cells  # Its libraries are slow to load.

    if not zipfile.is_zipfile(path) or "xl/workbook.xml" not in zipfile.ZipFile(path).namelist():
        return None
    try:
        with holding_warnings():  # They were told.
            written, cells = list(load_heroes(path).values()), _chain_cells(path)
    except InputError:
        return None
    new = {hero.name: hero for hero in heroes}
    if set(new) != {hero.name for hero in written} or any(
        hero.with_chain(new[hero.name].behaviour) != new[hero.name] for hero in written
    ):
        return None
    changed = [hero for hero in written if hero != new[hero.name]]
    # By their text: a cell that is merged with one that changes, or refers to it, must be kept.
    stale = {cell for cell, hero in zip(cells, written, strict=True) if hero in changed}
    edits = [
        (cell, str(new[hero.name].behaviour) if hero in changed else cell)
        for cell, hero in zip(cells, written, strict=True)
        if cell in stale
    ]
    return with_cells(Path(path).read_bytes(), edits)


def _chain_cells(path: PathLike) -> list[Cell]:
    """The cell of each hero's chain, in the file's order."""
    sheets = (without_format(s) for _, s in hero_sheets(load_document(path, HERO_FORM, Faults())))
    return [
        sheet[key]
        for sheet in sheets
        for key, field in HERO_FORM.meanings(sheet).items()
        if field == "behaviour"
    ]
