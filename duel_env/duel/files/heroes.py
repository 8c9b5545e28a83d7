"""Reading hero files: workbooks, tables, pasted text, YAML and JSON.

`duel_env.parsing` turns a file into a document, and this module finds the heroes in it. A *sheet*
is one hero's entry as the file has it: a mapping from headers to cells. Its *place* says where that
is, such as "row 3", for messages. *Faults* are gathered, so that one error reports them all.
"""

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

# The start of a link of a chain, as in `att(30%)`.
_LINK = re.compile(r"\w{3,10} ?\(\d")
_ONE_ROW = N_("give a hero one row, with its powers in one cell or in a column each")
_LIST_NAMES = ("heroes", "heros")
DEFUSED = re.compile(r"'+\s*[=+@-]")  # Our tables put a ' before what would be a formula.
_MOST_NAMED = 20  # The most tabs, or ignored keys, that warnings name.


def load_heroes(path: PathLike) -> dict[str, Hero]:
    """Read the heroes of a file. Whatever is skipped gets a warning.

    Args:
        path: A workbook (xlsx or ods), a table (CSV or TSV), pasted text, YAML or JSON. Its fields
            and powers may be named in English or French. docs/reference/files.md shows the layouts.

    Returns:
        The heroes by name, in the file's order.

    Raises:
        InputError: If the file cannot be read or has no heroes, or with every fault found, each
            with its place in the file.

    Examples:
        >>> from duel_env import load_heroes
        >>> heroes = load_heroes("examples/heros.csv")
        >>> list(heroes)
        ['Bioman', 'Morgane', 'Grunt']
    """
    heroes: dict[str, Hero] = {}
    places: dict[str, str] = {}
    with reading(path) as faults:
        sheets = hero_sheets(load_document(path, HERO_FORM, faults))
        if not sheets and not faults.messages:
            raise InputError(tr("the file has no heroes"))
        previous = None
        whole_sheets = _without_stray_powers(sheets, faults)
        for place, hero in read_sheets(whole_sheets, HERO_FORM, _read_hero, faults):
            if hero.name in heroes:
                told = tr(
                    "{place}: duplicate hero {name}, first at {first}",
                    place=place,
                    name=quote(hero.name),
                    first=places[hero.name],
                )
                if _differs_only_in_powers(previous, hero):
                    told = tr("{fault}; {advice}", fault=told, advice=tr(_ONE_ROW))
                faults.add(told)
            heroes[hero.name] = hero
            previous = hero
            places.setdefault(hero.name, place)
    return heroes


def load_drafts(path: PathLike) -> dict[int, dict[str, str]]:
    """A file's sheets as text, for an editor in which their faults can be mended.

    Unlike `load_heroes`, it only warns of faults, as long as some sheet can be read.

    Returns:
        The cells of each sheet, by its index in the file, as `save_heroes` takes it in `rows`.
    """
    try:
        return dict(enumerate(as_cells(hero.to_mapping()) for hero in load_heroes(path).values()))
    except InputError as error:
        left_out = Faults()
        drafts = _unchecked_drafts(path, left_out)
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


def _unchecked_drafts(path: PathLike, left_out: Faults) -> dict[int, dict[str, str]]:
    """The cells of each sheet that has more than a name and powers, whether valid or not."""
    drafts = {}
    with suppress(InputError), holding_warnings():
        sheets = hero_sheets(load_document(path, HERO_FORM, left_out))
        for row, (_, sheet) in enumerate(sheets):
            cells = as_cells(fields_of(sheet) if isinstance(sheet, Mapping) else {})
            if cells.keys() - {"name", "powers"}:
                drafts[row] = cells
    return drafts


def as_cells(sheet: Mapping[str, Any]) -> dict[str, str]:
    """Each field as the text of a cell. Powers that are recognised get their standard names."""
    given = sheet.get("powers") or ""
    names = given if isinstance(given, list) else split_powers(str(given)[:LONGEST_TEXT])
    powers = (str(POWERS.get(name) or name) for name in names if not means_nothing(name))
    cells = {field: str(value).strip() for field, value in sheet.items() if value is not None}
    return cells | {"powers": ", ".join(powers)}


def hero_sheets(document: Any) -> list[tuple[str, Any]]:
    """The sheets of a file, each with its place, and with its powers in one field."""
    sheets = _list_sheets(document)
    if len(sheets) > MOST_SHEETS:
        raise InputError(
            tr(
                "the file has more than the limit of {most_sheets:,} heroes",
                most_sheets=MOST_SHEETS,
            )
        )
    if isinstance(document, SheetTable):
        sheets = [(place, _as_typed(sheet)) for place, sheet in sheets]
        if len(document.tabs) > 1:
            tabs = ", ".join(map(quote, document.tabs[:_MOST_NAMED]))
            warn(tr("took the heroes of several tabs: {tabs}", tabs=tabs))
    return gather_powers(sheets)


def _without_stray_powers(
    sheets: list[tuple[str, Any]], faults: Faults
) -> Iterator[tuple[str, Any]]:
    """The sheets, except those that hold only powers: such a row is a fault.

    It also warns of any chain that has spilt into a column with no header.
    """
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
        for key in filled:
            if UNNAMED.fullmatch(str(key)) and _LINK.match(str(sheet[key])):
                warn(
                    tr(
                        "{place}: {cell} is in a column with no header, and is not played; keep"
                        " a chain in one cell",
                        place=place,
                        cell=quote(sheet[key]),
                    )
                )
        yield place, sheet


def _differs_only_in_powers(previous: Hero | None, hero: Hero) -> bool:
    """Whether a row repeats the hero above with other powers, as where its cells are merged."""
    if previous is None or previous == hero:
        return False
    return replace(previous, powers=hero.powers) == hero


def _as_typed(row: dict[str, str]) -> dict[str, str]:
    """Remove the `'` that guards formulas, in a table that we wrote: it has a `format` column."""
    if "format" not in row:
        return row
    return {key: cell[1:] if DEFUSED.match(cell) else cell for key, cell in row.items()}


def _read_hero(**fields: Any) -> Hero:
    """Make a hero, and warn if a power seems to have spilt into a text field.

    That happens in a CSV file when a list of powers lacks its quotes.
    """
    hero = Hero(**fields)
    for field in (N_("weapon"), N_("finisher")):
        text = getattr(hero, field)
        power = POWERS.get(text)
        if power is not None and power not in hero.powers:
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
    """The sheets of a document, each after its place.

    The document is a table; a list of heroes, under `heroes:` or not; a mapping from their names;
    or a single hero.
    """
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
            for other in [name for name in entries if name != key][:_MOST_NAMED]:
                warn(tr("ignored {other}, beside {key}", other=quote(other), key=quote(key)))
            return _list_sheets(value)
    if _maps_names(entries):
        return [
            (place_of(sheet, tr("hero")), _named(name, sheet)) for name, sheet in entries.items()
        ]
    return [(place_of(document, tr("hero")), entries)] if entries else []


def _maps_names(value: Any) -> bool:
    """Whether a value is a mapping from heroes' names to their sheets."""
    sheets = value.values() if isinstance(value, Mapping) else ()
    return bool(sheets) and all(isinstance(sheet, Mapping) for sheet in sheets)


def _named(name: str, sheet: Mapping[str, Any]) -> Mapping[str, Any]:
    """The sheet, with the key that it was listed under as its name, unless it has one."""
    has_name = any(HERO_FORM.names.get(key) == "name" for key in sheet)
    return sheet if has_name else {"name": str(name), **sheet}
