"""Matching heroes with the rows of the file that they came from.

When heroes are saved like a player's own file, each must keep its row's notes and its place in a
workbook, even if it has been renamed or changed. A *sheet* is one hero's row in the file, as a
mapping from headers to cells.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from duel_env.common.errors import InputError, holding_warnings
from duel_env.duel.hero import HERO_FORM, STATS, Hero
from duel_env.parsing.fields import is_blank

Sheet = Mapping[str, Any]  # A row of the file, by its headers.


def fields_of(sheet: Sheet) -> dict[str, Any]:
    """The cells of a sheet that describe its hero, by field."""
    return {field: sheet[key] for key, field in HERO_FORM.meanings(sheet).items()}


def changed_fields(sheet: Sheet, hero: Hero) -> list[str]:
    """The fields in which a hero differs from a sheet, or which the sheet gets wrong."""
    cells = fields_of(sheet)
    return [field for field in HERO_FORM.fields if not _cell_agrees(cells.get(field), field, hero)]


def find_rows(
    heroes: Sequence[Hero],
    sheets: Sequence[Sheet],
    former_names: Mapping[str, str],
    rows: Mapping[str, int | None],
) -> list[int | None]:
    """Match heroes with the sheets that they came from. No sheet goes to two heroes.

    Args:
        heroes: The heroes as they are now.
        sheets: The file's sheets.
        former_names: The name in the file of each hero that has been renamed.
        rows: The answer, for the heroes of whom it is known, by name.

    Returns:
        The index of each hero's sheet, or None for a new hero.
    """
    found = {index: rows[hero.name] for index, hero in enumerate(heroes) if hero.name in rows}
    _match_by_name(heroes, sheets, former_names, found)
    _match_by_stats(heroes, sheets, found)
    return [found.get(index) for index in range(len(heroes))]


def _match_by_name(
    heroes: Sequence[Hero],
    sheets: Sequence[Sheet],
    former_names: Mapping[str, str],
    found: dict[int, int | None],
) -> None:
    """Give free rows to the heroes of their name, greedily. `found` has rows by hero's index."""
    taken = set(found.values())
    namesakes: dict[str, list[int]] = {}
    for row, sheet in enumerate(sheets):
        name = str(fields_of(sheet).get("name", "")).strip()
        namesakes.setdefault(name, []).append(row)

    # A renamed hero comes before one that took its name. Among namesakes the most alike wins.
    candidates = sorted(
        (hero.name not in former_names, len(changed_fields(sheets[row], hero)), index, row)
        for index, hero in enumerate(heroes)
        if index not in found
        for row in namesakes.get(former_names.get(hero.name, hero.name), ())
    )
    for _, _, index, row in candidates:
        if index not in found and row not in taken:
            found[index] = row
            taken.add(row)


def _match_by_stats(
    heroes: Sequence[Hero], sheets: Sequence[Sheet], found: dict[int, int | None]
) -> None:
    """Give each hero that is left, as after a change of name, the only row with its six stats."""
    taken = set(found.values())
    unmatched = [index for index in range(len(heroes)) if index not in found]
    by_stats = _rows_by_stats(sheets) if unmatched else {}
    for index in unmatched:
        alike = by_stats.get(tuple(getattr(heroes[index], stat) for stat in STATS), [])
        if len(alike) == 1 and alike[0] not in taken:
            found[index] = alike[0]
            taken.add(alike[0])


def _rows_by_stats(sheets: Sequence[Sheet]) -> dict[tuple[Any, ...], list[int]]:
    rows: dict[tuple[Any, ...], list[int]] = {}
    for row, cells in enumerate(map(fields_of, sheets)):
        rows.setdefault(tuple(_value(cells.get(stat), stat) for stat in STATS), []).append(row)
    return rows


def _cell_agrees(cell: Any, field: str, hero: Hero) -> bool:
    """Whether a cell holds the hero's value of a field. A blank one stands for an empty value."""
    value = getattr(hero, field)
    if is_blank(cell):
        return value in ("", frozenset())
    return bool(_value(cell, field) == value)


def _value(cell: Any, field: str) -> Any:
    """What a cell means, or None if it is at fault."""
    try:
        with holding_warnings():  # They were told when the file was loaded.
            return HERO_FORM.fields[field].read(cell)
    except InputError:
        return None
