"""Reading hero files, and writing a starter one."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from duel_env.common.errors import InputError, InputWarning, require_choice
from duel_env.common.text import fold, printable, quote
from duel_env.common.writing import FORMAT, PathLike, write_csv, write_file
from duel_env.duel.hero import HERO_FORM, POWERS, Hero
from duel_env.duel.powers import Power
from duel_env.parsing.fields import LARGEST_STAT
from duel_env.parsing.sheets import (
    Table,
    load_document,
    place_of,
    read_sheets,
    reading,
    without_format,
)

MOST_HEROES = 10_000

_LIST_NAMES = ("heroes", "heros")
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
    """The heroes of a YAML, JSON, CSV or TSV file, by name, in the file's order.

    docs/heroes.md says what a file may look like. Raises InputError with every fault found.
    """
    heroes: dict[str, Hero] = {}
    places: dict[str, str] = {}
    with reading(path) as faults:
        sheets = _list_sheets(load_document(path, HERO_FORM, faults))
        if len(sheets) > MOST_HEROES:
            raise InputError(f"the file has more than the limit of {MOST_HEROES:,} heroes")
        if not sheets and not faults.messages:
            raise InputError("the file has no heroes")
        for place, hero in read_sheets(sheets, HERO_FORM, _read_hero, faults):
            if hero.name in heroes:
                faults.add(
                    f"{place}: duplicate hero {quote(hero.name)}, first at {places[hero.name]}"
                )
            heroes[hero.name] = hero
            places.setdefault(hero.name, place)
    return heroes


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
    kind = Path(path).suffix.lower()
    require_choice("file ending", kind, (".yaml", ".yml", ".json", ".csv", ".tsv"))
    if Path(path).exists():
        raise InputError(f"{printable(str(path))} already exists: choose another name")
    sheets = [hero.to_mapping() for hero in _EXAMPLES]
    document = {"format": FORMAT, "heroes": sheets}
    if kind in (".csv", ".tsv"):
        flat = [sheet | {"powers": ", ".join(sheet["powers"])} for sheet in sheets]
        rows = ([sheet.get(name) for name in HERO_FORM.fields] for sheet in flat)
        write_csv(path, list(HERO_FORM.fields), rows, "\t" if kind == ".tsv" else ",")
    elif kind == ".json":
        write_file(path, json.dumps(document, indent=1) + "\n")
    else:
        write_file(path, _HELP + yaml.safe_dump(document, sort_keys=False))
