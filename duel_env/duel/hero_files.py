"""Reading hero files, and writing them."""

import json
import re
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from duel_env.common.errors import InputError, InputWarning, require_choice
from duel_env.common.outputs import spare_runs
from duel_env.common.text import fold, printable, quote
from duel_env.common.writing import FORMAT, PathLike, write_csv, write_file
from duel_env.duel.hero import HERO_FORM, POWERS, Hero
from duel_env.duel.power_columns import gather_powers
from duel_env.duel.powers import Power
from duel_env.parsing.fields import LARGEST_STAT
from duel_env.parsing.sheets import (
    Table,
    load_document,
    place_of,
    read_sheets,
    read_text_file,
    reading,
    without_format,
)
from duel_env.parsing.spreadsheets import find_layout

MOST_HEROES = 10_000

_LIST_NAMES = ("heroes", "heros")
_TEXTS = ("name", "weapon", "finisher")
_DEFUSED = re.compile(r"'+\s*[=+@-]")  # Our tables put a ' before what would be a formula.
_ARCHERY = "att(40%) charge(50%) boule(60%) def(50%)"
_EXAMPLES = (
    Hero("Ranger", 28, 8, 4, 2, 10, 6, _ARCHERY, ["pistol"], "bow"),
    Hero("Witch", 24, 5, 3, 3, 12, 7, "boule(40%) charge(60%) def(30%)", ["born_mage", "stunner"]),
)
_HELP = f"""\
# Heroes for duel-env. Check this file with `duel heroes FILE`.
# Stats are whole numbers from 1 (damage: 0) to {LARGEST_STAT:_}. French field names work too.
# Powers: {", ".join(Power)}.
"""


def load_heroes(path: PathLike) -> dict[str, Hero]:
    """The heroes of a workbook, a table, pasted sheets, YAML or JSON, by name, in the file's order.

    docs/heroes.md says what a file may look like. Raises InputError with every fault found.
    """
    heroes: dict[str, Hero] = {}
    places: dict[str, str] = {}
    with reading(path) as faults:
        sheets = _list_sheets(document := load_document(path, HERO_FORM, faults))
        if len(sheets) > MOST_HEROES:
            raise InputError(f"the file has more than the limit of {MOST_HEROES:,} heroes")
        if not sheets and not faults.messages:
            raise InputError("the file has no heroes")
        if isinstance(document, Table):
            sheets = [(place, _as_typed(sheet)) for place, sheet in sheets]
            if document.tabs[1:]:
                tabs = ", ".join(map(quote, document.tabs[:20]))
                warnings.warn(f"took the heroes of several tabs: {tabs}", InputWarning, 2)
        for place, hero in read_sheets(gather_powers(sheets), HERO_FORM, _read_hero, faults):
            if hero.name in heroes:
                faults.add(
                    f"{place}: duplicate hero {quote(hero.name)}, first at {places[hero.name]}"
                )
            heroes[hero.name] = hero
            places.setdefault(hero.name, place)
    return heroes


def _as_typed(row: dict[str, str]) -> dict[str, str]:
    if "format" not in row:
        return row
    return {key: cell[1:] if _DEFUSED.match(cell) else cell for key, cell in row.items()}


def _read_hero(**fields: Any) -> Hero:
    """A list of powers that lacks its quotes spills into the next column."""
    hero = Hero(**fields)
    for field in ("weapon", "finisher"):
        text = getattr(hero, field)
        if (power := POWERS.get(text)) is not None and power not in hero.powers:
            told = f"the {field} {quote(text)} is named like a power, which the hero does not get"
            warnings.warn(f"{told}; several powers in one cell need quotes", InputWarning, 2)
    return hero


def _list_sheets(document: Any) -> list[tuple[str, Any]]:
    """A list of heroes, under `heroes:` or not; a mapping from their names; or a single hero."""
    if isinstance(document, Table):
        return document
    if isinstance(document, list):
        return [(place_of(sheet, f"hero {n}"), sheet) for n, sheet in enumerate(document, 1)]
    if not isinstance(document, Mapping):
        raise InputError(f"expected a list of heroes, not {quote(document)}")
    entries = without_format(document)
    for key, value in entries.items():
        if fold(key) in _LIST_NAMES and (isinstance(value, list) or _maps_names(value)):
            for other in [name for name in entries if name != key][:20]:
                warnings.warn(f"ignored {quote(other)}, beside {quote(key)}", InputWarning, 2)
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


def write_template(path: PathLike) -> None:
    """Write two example heroes in a new YAML, JSON, CSV or TSV file, by the path's ending."""
    hero_file_ending(path)
    if Path(path).exists():
        raise InputError(f"{printable(str(path))} already exists: choose another name")
    save_heroes(path, _EXAMPLES)


def hero_file_ending(path: PathLike) -> str:
    ending = Path(path).suffix.lower()
    require_choice("file ending", ending, (".csv", ".tsv", ".yaml", ".yml", ".json"))
    return ending


def save_heroes(path: PathLike, heroes: Iterable[Hero], like: PathLike | None = None) -> None:
    """Write a CSV, TSV, YAML or JSON file, by the path's ending, that `load_heroes` reads back.

    A CSV has semicolons if the file `like` has, as its owner's spreadsheet then expects.
    """
    ending, sheets = hero_file_ending(spare_runs(path)), [hero.to_mapping() for hero in heroes]
    document = {"format": FORMAT, "heroes": sheets}
    if ending in (".csv", ".tsv"):
        delimiter = "\t" if ending == ".tsv" else ";" if _has_semicolons(like) else ","
        write_csv(path, list(HERO_FORM.fields), map(_row, sheets), delimiter)
    elif ending == ".json":
        write_file(path, json.dumps(document, indent=1) + "\n")
    else:
        write_file(path, _HELP + yaml.safe_dump(document, sort_keys=False, allow_unicode=True))


def _has_semicolons(path: PathLike | None) -> bool:
    if path is None or Path(path).suffix.lower() != ".csv":
        return False
    layout = find_layout(read_text_file(path), HERO_FORM)
    return layout is not None and layout[0] == ";"


def _row(sheet: dict[str, Any]) -> list[object]:
    cells = sheet | {"powers": ", ".join(sheet["powers"])}
    for field in _TEXTS:
        if printable(text := sheet.get(field, "")) != text:
            told = f"a table spells out the control characters in {quote(text)}; JSON keeps them"
            warnings.warn(told, InputWarning, 2)
        cells[field] = f"'{text}" if _DEFUSED.match(text) else text
    return [cells[name] for name in HERO_FORM.fields]
