"""Reading hero files."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from duel_env.common.errors import Faults, InputError, holding_warnings, warn
from duel_env.common.language import N_, tr, trn
from duel_env.common.text import fold, quote
from duel_env.common.writing import PathLike
from duel_env.duel.files.power_columns import UNNAMED, gather_powers
from duel_env.duel.files.rows import fields_of
from duel_env.duel.hero import HERO_FORM, POWERS, Hero, split_powers
from duel_env.parsing.fields import LONGEST_TEXT, is_blank, means_nothing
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
_ONE_ROW = N_("give a hero one row, with its powers in one cell or in a column each")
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
            raise InputError(tr("the file has no heroes"))
        last = None
        for place, hero in read_sheets(_whole(sheets, faults), HERO_FORM, _read_hero, faults):
            if hero.name in heroes:
                told = tr(
                    "{place}: duplicate hero {name}, first at {first}",
                    place=place,
                    name=quote(hero.name),
                    first=places[hero.name],
                )
                faults.add(
                    tr("{fault}; {advice}", fault=told, advice=tr(_ONE_ROW))
                    if _goes_on(last, hero)
                    else told
                )
            heroes[hero.name] = last = hero
            places.setdefault(hero.name, place)
    return heroes


def load_drafts(path: PathLike) -> dict[int, dict[str, str]]:
    """A file's sheets as text, for an editor. Its faults are only warned of, if it has sheets.

    Returns:
        The cells of each sheet, by its index in the file, as `save_heroes` takes it in `rows`.
    """
    try:
        return dict(enumerate(as_cells(hero.to_mapping()) for hero in load_heroes(path).values()))
    except InputError as error:
        drafts = {}
        left_out = Faults()
        with suppress(InputError), holding_warnings():
            sheets = hero_sheets(load_document(path, HERO_FORM, left_out))
            for row, (_, sheet) in enumerate(sheets):
                cells = as_cells(fields_of(sheet) if isinstance(sheet, Mapping) else {})
                if cells.keys() - {"name", "powers"}:
                    drafts[row] = cells
        if not drafts:
            raise
        if left_out.messages:
            told = trn(
                "{n:,} hero is missing, since its place in the file cannot be read: mend the"
                " file, and load it again",
                "{n:,} heroes are missing, since their places in the file cannot be read: mend the"
                " file, and load it again",
                len(left_out.messages),
            )
            warn(told)
        for fault in str(error).split("\n"):
            warn(fault)
        return drafts


def as_cells(sheet: Mapping[str, Any]) -> dict[str, str]:
    """Each field as it would be typed, with the powers that are known under their keys."""
    given = sheet.get("powers") or ""
    names = given if isinstance(given, list) else split_powers(str(given)[:LONGEST_TEXT])
    powers = (str(POWERS.get(name) or name) for name in names if not means_nothing(name))
    cells = {field: str(value).strip() for field, value in sheet.items() if value is not None}
    return cells | {"powers": ", ".join(powers)}


def hero_sheets(document: Any) -> list[tuple[str, Any]]:
    """The sheets of a file, each with its place, and with its powers in one field."""
    if len(sheets := _list_sheets(document)) > MOST_SHEETS:
        raise InputError(
            tr(
                "the file has more than the limit of {most_sheets:,} heroes",
                most_sheets=MOST_SHEETS,
            )
        )
    if isinstance(document, SheetTable):
        sheets = [(place, _as_typed(sheet)) for place, sheet in sheets]
        if document.tabs[1:]:
            tabs = ", ".join(map(quote, document.tabs[:20]))
            warn(tr("took the heroes of several tabs: {tabs}", tabs=tabs))
    return gather_powers(sheets)


def _whole(sheets: list[tuple[str, Any]], faults: Faults) -> Iterator[tuple[str, Any]]:
    for place, sheet in sheets:
        filled = [k for k in sheet if not is_blank(sheet[k])] if isinstance(sheet, Mapping) else []
        if [HERO_FORM.names.get(key) for key in filled] == ["powers"]:
            faults.add(
                tr(
                    "{place}: {cell} stands alone; {advice}",
                    place=place,
                    cell=quote(sheet[filled[0]]),
                    advice=tr(_ONE_ROW),
                )
            )
            continue
        for key in (k for k in filled if UNNAMED.fullmatch(str(k)) and _LINK.match(str(sheet[k]))):
            warn(
                tr(
                    "{place}: {cell} is in a column with no header, and is not played; keep"
                    " a chain in one cell",
                    place=place,
                    cell=quote(sheet[key]),
                )
            )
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
    for field in (N_("weapon"), N_("finisher")):
        text = getattr(hero, field)
        if (power := POWERS.get(text)) is not None and power not in hero.powers:
            warn(
                tr(
                    "the {field} {text} is named like a power, which the hero does not get;"
                    " several powers in one cell need quotes",
                    field=tr(field),
                    text=quote(text),
                )
            )
    return hero


def _list_sheets(document: Any) -> list[tuple[str, Any]]:
    """A list of heroes, under `heroes:` or not; a mapping from their names; or a single hero."""
    if isinstance(document, SheetTable):
        return document
    if isinstance(document, list):
        return [
            (place_of(sheet, tr("hero {n}", n=n)), sheet) for n, sheet in enumerate(document, 1)
        ]
    if not isinstance(document, Mapping):
        raise InputError(tr("expected a list of heroes, not {document}", document=quote(document)))
    entries = without_format(document)
    for key, value in entries.items():
        if fold(key) in _LIST_NAMES and (isinstance(value, list) or _maps_names(value)):
            for other in [name for name in entries if name != key][:20]:
                warn(tr("ignored {other}, beside {key}", other=quote(other), key=quote(key)))
            return _list_sheets(value)
    if _maps_names(entries):
        return [
            (place_of(sheet, tr("hero")), _named(name, sheet)) for name, sheet in entries.items()
        ]
    return [(place_of(document, tr("hero")), entries)] if entries else []


def _maps_names(value: Any) -> bool:
    sheets = value.values() if isinstance(value, Mapping) else ()
    return bool(sheets) and all(isinstance(sheet, Mapping) for sheet in sheets)


def _named(name: str, sheet: Mapping[str, Any]) -> Mapping[str, Any]:
    has_name = any(HERO_FORM.names.get(key) == "name" for key in sheet)
    return sheet if has_name else {"name": str(name), **sheet}
