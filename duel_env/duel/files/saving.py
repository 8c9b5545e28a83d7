"""Writing hero files."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from duel_env.common.errors import (
    Faults,
    InputError,
    holding_warnings,
    require_choice,
    warn,
)
from duel_env.common.language import N_, numeral, tr
from duel_env.common.outputs import spare_runs
from duel_env.common.text import first_few, fold, printable, quote
from duel_env.common.writing import FORMAT, PathLike, write_csv, write_file, write_xlsx
from duel_env.duel.files.heroes import DEFUSED, hero_sheets
from duel_env.duel.files.workbooks import with_heroes
from duel_env.duel.hero import HERO_FORM, Hero
from duel_env.duel.powers import POWER_SPELLINGS, Power
from duel_env.parsing.documents import yaml_text
from duel_env.parsing.fields import LARGEST_STAT, is_blank
from duel_env.parsing.grids import label_of
from duel_env.parsing.sheets import load_document, without_format

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})[.,][0-9]{1,20}")
_MAYBE_NO_DECIMAL = re.compile(r".*0|-?[1-9][0-9]{0,2},[0-9]{3}")  # Version 1.10, or 1,250 points.
_TABLES = (".xlsx", ".csv", ".tsv")
_FRENCH = {power.value: power.replace("_", "-").title() for power in Power}
_FRENCH |= {power.value: word for word, power in reversed(POWER_SPELLINGS.items()) if word != power}
_FRENCH |= {"weapon": "Arme", "powers": "Pouvoirs spéciaux", "finisher": "Fatalité"}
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


class _Style(NamedTuple):
    """How a player keeps a file."""

    delimiter: str
    labels: dict[str, str]  # By field.
    notes: dict[str, dict[str, Any]]  # By hero: the cells that are no part of a sheet.

    @property
    def words(self) -> dict[str, str]:
        return _FRENCH if fold(self.labels.get("name", "")) in ("nom", "heros") else {}

    def cells(self, hero: Hero) -> dict[str, Any]:
        sheet = hero.to_mapping()
        powers = ", ".join(self.words.get(power, power) for power in sheet["powers"])
        return {field: sheet.get(field, "") for field in HERO_FORM.fields} | {"powers": powers}


def write_template(path: PathLike) -> None:
    """Write two example heroes in a new file, as `save_heroes` does."""
    hero_file_ending(path)
    if Path(path).exists():
        raise InputError(
            tr("{path} already exists: choose another name", path=printable(str(path)))
        )
    save_heroes(path, _EXAMPLES)


class _Decimal(float):
    """A number that a text file gets as it was typed, with its comma or its point."""

    typed: str

    def __new__(cls, typed: str) -> "_Decimal":
        number = super().__new__(cls, typed.replace(",", "."))
        number.typed = typed
        return number

    def __repr__(self) -> str:
        return self.typed


def hero_file_ending(path: PathLike) -> str:
    ending = Path(path).suffix.lower()
    require_choice(N_("file ending"), ending, (*_TABLES, ".yaml", ".yml", ".json"))
    return ending


def save_heroes(
    path: PathLike,
    heroes: Iterable[Hero],
    like: PathLike | None = None,
    former_names: Mapping[str, str] | None = None,
) -> None:
    """Write an xlsx, CSV, TSV, YAML or JSON file, by the path's ending, for `load_heroes`.

    A table has a hero a row. From the hero file `like`, it keeps the headers, the semicolons, and
    the columns that are no part of a sheet. If both are xlsx files, it is a copy of `like` in which
    only the changed cells differ, wherever those can hold the changes. `former_names` has the name
    in `like` of each hero that has been renamed.
    """
    ending, heroes = hero_file_ending(spare_runs(path)), list(heroes)
    names, style = [(former_names or {}).get(h.name, h.name) for h in heroes], _style_of(like)
    if like is not None and ending == Path(like).suffix.lower() == ".xlsx":
        former = dict(zip(names, heroes, strict=True))
        if len(former) == len(heroes) and (copy := with_heroes(like, former, style.cells)):
            write_file(path, copy)
            return
        warn(
            tr(
                "{path} is a plain table, without the layout and the other tabs of your workbook,"
                " whose cells cannot hold these changes",
                path=printable(str(path)),
            )
        )
    if ending in _TABLES:
        _save_table(path, ending, heroes, [style.notes.get(name, {}) for name in names], style)
        return
    document = {"format": FORMAT, "heroes": [hero.to_mapping() for hero in heroes]}
    filled = (key for own in style.notes.values() for key in own if not is_blank(own[key]))
    if left := [quote(key) for key in dict.fromkeys(filled)]:
        warn(
            tr(
                "{path} leaves out {names}; a table keeps your own columns",
                path=printable(str(path)),
                names=first_few(left, 5),
            )
        )
    if ending == ".json":
        write_file(path, json.dumps(document, indent=1) + "\n")
    else:
        write_file(path, _HELP + yaml_text(document))


def _save_table(
    path: PathLike,
    ending: str,
    heroes: Sequence[Hero],
    notes: Sequence[dict[str, Any]],
    style: _Style,
) -> None:
    others = list(dict.fromkeys(key for each in notes for key in each))
    labels = (style.labels.get(field, field) for field in HERO_FORM.fields)
    header = [style.words.get(label, label) for label in labels]
    if len(HERO_FORM.meanings(header + others)) != len(header) or set(header) & set(others):
        header = list(HERO_FORM.fields)  # Two tabs gave a short header two meanings.
    header += map(label_of, others)
    rows = []
    for hero, own in zip(heroes, notes, strict=True):
        kept = (_as_number(own.get(key), ending) for key in others)
        rows.append(list(map(_cell, (*style.cells(hero).values(), *kept))))
    if ending == ".xlsx":
        write_xlsx(path, header, rows)
    else:
        write_csv(path, header, rows, "\t" if ending == ".tsv" else style.delimiter)


def _as_number(note: object, ending: str) -> object:
    if not isinstance(note, str):
        return note
    if _DECIMAL.fullmatch(note):
        return note if ending == ".xlsx" and _MAYBE_NO_DECIMAL.fullmatch(note) else _Decimal(note)
    return int(note) if _WHOLE.fullmatch(note) else note


def _cell(value: object) -> str | float:
    if type(value) is int or (isinstance(value, float) and math.isfinite(value)):
        return value
    if printable(text := "" if value is None else str(value)) != text:
        warn(tr("a table spells out the control characters in {text}", text=quote(text)))
    return f"'{text}" if DEFUSED.match(text) else text


def _style_of(path: PathLike | None) -> _Style:
    # Where a comma marks decimals, spreadsheets expect semicolons.
    style = _Style(";" if "," in numeral(0.5) else ",", {}, {})
    if path is None or not Path(path).is_file():  # A pipe has been read already.
        return style
    # Its faults and warnings are for `load_heroes` to tell.
    with suppress(InputError), holding_warnings():
        document = load_document(path, HERO_FORM, Faults())
        if (delimiter := getattr(document, "delimiter", None)) in (",", ";"):
            style = style._replace(delimiter=delimiter)
        for _, given in hero_sheets(document):
            meanings = HERO_FORM.meanings(sheet := without_format(given))
            labels = {field: key for key, field in meanings.items()}
            own = {
                k if isinstance(k, str) else str(k): v  # str() would lose a repeated header.
                for k, v in sheet.items()
                if k not in meanings
            }
            style.notes[str(sheet.get(labels.get("name", ""))).strip()] = own
            style.labels.update(labels | style.labels)
    return style
