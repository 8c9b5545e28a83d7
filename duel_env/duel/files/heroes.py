"""Reading hero files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from duel_env.common.errors import Faults, InputError, warn
from duel_env.common.text import fold, quote
from duel_env.common.writing import PathLike
from duel_env.duel.files.power_columns import UNNAMED, gather_powers
from duel_env.duel.hero import HERO_FORM, POWERS, Hero
from duel_env.parsing.fields import is_blank
from duel_env.parsing.sheets import (
    MOST_SHEETS,
    SheetTable,
    load_document,
    place_of,
    read_sheets,
    reading,
    without_format,
)

_LINK = re.compile(r"\w{3,10} ?\(\d")
_ONE_ROW = "give a hero one row, with its powers in one cell or in a column each"
_LIST_NAMES = ("heroes", "heros")
DEFUSED = re.compile(r"'+\s*[=+@-]")  # Our tables put a ' before what would be a formula.


def load_heroes(path: PathLike) -> dict[str, Hero]:
    """The heroes of a workbook, a table, pasted sheets, YAML or JSON, by name, in the file's order.

    docs/heroes.md says what a file may look like. Raises InputError with every fault found.
    """
    heroes: dict[str, Hero] = {}
    places: dict[str, str] = {}
    with reading(path) as faults:
        sheets = hero_sheets(load_document(path, HERO_FORM, faults))
        if not sheets and not faults.messages:
            raise InputError("the file has no heroes")
        last = None
        for place, hero in read_sheets(_whole(sheets, faults), HERO_FORM, _read_hero, faults):
            if hero.name in heroes:
                told = f"{place}: duplicate hero {quote(hero.name)}, first at {places[hero.name]}"
                faults.add(f"{told}; {_ONE_ROW}" if _goes_on(last, hero) else told)
            heroes[hero.name] = last = hero
            places.setdefault(hero.name, place)
    return heroes


def hero_sheets(document: Any) -> list[tuple[str, Any]]:
    """The sheets of a file, each with its place, and with its powers in one field."""
    if len(sheets := _list_sheets(document)) > MOST_SHEETS:
        raise InputError(f"the file has more than the limit of {MOST_SHEETS:,} heroes")
    if isinstance(document, SheetTable):
        sheets = [(place, _as_typed(sheet)) for place, sheet in sheets]
        if document.tabs[1:]:
            tabs = ", ".join(map(quote, document.tabs[:20]))
            warn(f"took the heroes of several tabs: {tabs}")
    return gather_powers(sheets)


def _whole(sheets: list[tuple[str, Any]], faults: Faults) -> Iterator[tuple[str, Any]]:
    for place, sheet in sheets:
        filled = [k for k in sheet if not is_blank(sheet[k])] if isinstance(sheet, Mapping) else []
        if [HERO_FORM.names.get(key) for key in filled] == ["powers"]:
            faults.add(f"{place}: {quote(sheet[filled[0]])} stands alone; {_ONE_ROW}")
            continue
        for key in (k for k in filled if UNNAMED.fullmatch(str(k)) and _LINK.match(str(sheet[k]))):
            told = f"{place}: {quote(sheet[key])} is in a column with no header, and is not played"
            warn(f"{told}; keep a chain in one cell")
        yield place, sheet


def _goes_on(last: Hero | None, hero: Hero) -> bool:
    """Whether a row repeats the last hero, as where cells are merged over its powers."""
    return last is not None and last != hero and replace(last, powers=hero.powers) == hero


def _as_typed(row: dict[str, str]) -> dict[str, str]:
    if "format" not in row:
        return row
    return {key: cell[1:] if DEFUSED.match(cell) else cell for key, cell in row.items()}


def _read_hero(**fields: Any) -> Hero:
    """A list of powers that lacks its quotes spills into the next column."""
    hero = Hero(**fields)
    for field in ("weapon", "finisher"):
        text = getattr(hero, field)
        if (power := POWERS.get(text)) is not None and power not in hero.powers:
            told = f"the {field} {quote(text)} is named like a power, which the hero does not get"
            warn(f"{told}; several powers in one cell need quotes")
    return hero


def _list_sheets(document: Any) -> list[tuple[str, Any]]:
    """A list of heroes, under `heroes:` or not; a mapping from their names; or a single hero."""
    if isinstance(document, SheetTable):
        return document
    if isinstance(document, list):
        return [(place_of(sheet, f"hero {n}"), sheet) for n, sheet in enumerate(document, 1)]
    if not isinstance(document, Mapping):
        raise InputError(f"expected a list of heroes, not {quote(document)}")
    entries = without_format(document)
    for key, value in entries.items():
        if fold(key) in _LIST_NAMES and (isinstance(value, list) or _maps_names(value)):
            for other in [name for name in entries if name != key][:20]:
                warn(f"ignored {quote(other)}, beside {quote(key)}")
            return _list_sheets(value)
    if _maps_names(entries):
        return [(place_of(sheet, "hero"), _named(name, sheet)) for name, sheet in entries.items()]
    return [(place_of(document, "hero"), entries)] if entries else []


def _maps_names(value: Any) -> bool:
    sheets = value.values() if isinstance(value, Mapping) else ()
    return bool(sheets) and all(isinstance(sheet, Mapping) for sheet in sheets)


def _named(name: str, sheet: Mapping[str, Any]) -> Mapping[str, Any]:
    has_name = any(HERO_FORM.names.get(key) == "name" for key in sheet)
    return sheet if has_name else {"name": str(name), **sheet}
