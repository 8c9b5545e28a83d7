"""Hero files."""

import warnings
from collections.abc import Mapping
from typing import Any

from duel_env.common.errors import InputError, InputWarning
from duel_env.common.text import fold, quote
from duel_env.common.writing import PathLike
from duel_env.duel.hero import HERO_FORM, Hero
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
        for place, hero in read_sheets(sheets, HERO_FORM, Hero, faults):
            if hero.name in heroes:
                faults.add(
                    f"{place}: duplicate hero {quote(hero.name)}, first at {places[hero.name]}"
                )
            heroes[hero.name] = hero
            places.setdefault(hero.name, place)
    return heroes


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
