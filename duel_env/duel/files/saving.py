"""Writing hero files: xlsx, CSV, TSV, YAML and JSON.

Heroes may be saved *like* the file that they came from. A table then keeps that file's headers,
language and delimiter, and each hero's *notes*: its cells in the columns that the player added. A
workbook is copied and edited instead, where that is safe. A *sheet* is one hero's entry in a file,
as a mapping from headers to cells.
"""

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
from duel_env.duel.files.rows import Sheet, find_rows
from duel_env.duel.files.workbooks import with_heroes
from duel_env.duel.hero import HERO_FORM, Hero
from duel_env.duel.powers import POWER_SPELLINGS, Power
from duel_env.parsing.documents import yaml_text
from duel_env.parsing.fields import LARGEST_STAT, is_blank
from duel_env.parsing.grids import label_of
from duel_env.parsing.sheets import load_document

# The notes that are written as numbers. Others, such as "007", stay text.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,14})[.,][0-9]{1,20}")
_MAYBE_NO_DECIMAL = re.compile(r".*0|-?[1-9][0-9]{0,2},[0-9]{3}")  # Version 1.10, or 1,250 points.
_TABLES = (".xlsx", ".csv", ".tsv")
_MOST_NAMED = 5  # The most columns that a warning names.
# The words for a French file. A power gets its first French spelling, if it has one.
_FRENCH = {power.value: power.replace("_", "-").title() for power in Power}
_FRENCH |= {power.value: word for word, power in reversed(POWER_SPELLINGS.items()) if word != power}
_FRENCH |= {"weapon": "Arme", "powers": "Pouvoirs spéciaux", "finisher": "Fatalité"}
_EXAMPLES = (
    Hero(
        "Ranger",
        hp=28,
        attack=8,
        damage=4,
        armour=2,
        max_mana=10,
        mana_speed=6,
        behaviour="att(40%) charge(50%) boule(60%) def(50%)",
        powers=["pistol"],
        weapon="bow",
    ),
    Hero(
        "Witch",
        hp=24,
        attack=5,
        damage=3,
        armour=3,
        max_mana=12,
        mana_speed=7,
        behaviour="boule(40%) charge(60%) def(30%)",
        powers=["born_mage", "stunner"],
    ),
)
_HELP = f"""\
# Heroes for duel-env. Check this file with `duel heroes FILE`.
# Stats are whole numbers from 1 (damage: 0) to {LARGEST_STAT:_}. French field names work too.
# Powers: {", ".join(Power)}.
"""


class _Style(NamedTuple):
    """How a player keeps a hero file.

    Attributes:
        delimiter: What separates the cells of a CSV file.
        labels: The player's header for each field.
        sheets: The file's sheets, in its order.
    """

    delimiter: str
    labels: dict[str, str]
    sheets: list[Sheet]

    @property
    def words(self) -> dict[str, str]:
        """The translations of powers and headers: French if the header of the names is."""
        return _FRENCH if fold(self.labels.get("name", "")) in ("nom", "heros") else {}

    def cells(self, hero: Hero) -> dict[str, Any]:
        """A hero's cell for each field."""
        sheet = hero.to_mapping()
        powers = ", ".join(self.words.get(power, power) for power in sheet["powers"])
        return {field: sheet.get(field, "") for field in HERO_FORM.fields} | {"powers": powers}


def write_template(path: PathLike) -> None:
    """Write a new hero file with two example heroes, to start your own from.

    Args:
        path: The file to create. Its ending chooses the format, as for `save_heroes`.

    Raises:
        InputError: If the file exists, or its ending is not known.
    """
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
    """The path's ending in lower case. Raises InputError unless heroes can be saved under it."""
    ending = Path(path).suffix.lower()
    require_choice(N_("file ending"), ending, (*_TABLES, ".yaml", ".yml", ".json"))
    return ending


def save_heroes(
    path: PathLike,
    heroes: Iterable[Hero],
    like: PathLike | None = None,
    former_names: Mapping[str, str] | None = None,
    *,
    rows: Mapping[str, int | None] | None = None,
) -> None:
    """Write an xlsx, CSV, TSV, YAML or JSON file, by the path's ending, for `load_heroes`.

    Args:
        path: The file to write. A table has a hero a row.
        heroes: The heroes to put in it.
        like: The hero file that they came from. A table keeps its headers, its semicolons, and each
            hero's cells in any columns that the user added. From xlsx to xlsx, the result is a copy
            in which only the changed cells differ. Where that is not plainly safe, it is a plain
            table, and a warning says why.
        former_names: The name in `like` of each hero that has been renamed, by its new name.
        rows: By name, which of the heroes in `like` each one came from, counting from 0, or None
            for a new hero. It settles what names cannot, as when `like` has a name twice.

    Raises:
        InputError: If the ending is not known, `rows` names a hero that `like` lacks, or a plain
            table would replace the workbook `like` itself.
    """
    ending = hero_file_ending(spare_runs(path))
    heroes = list(heroes)
    style = _style_of(like)
    _check_rows(rows or {}, len(style.sheets))
    found = find_rows(heroes, style.sheets, former_names or {}, rows or {})
    if like is not None and ending == Path(like).suffix.lower() == ".xlsx":
        try:
            pairs = _pairs(heroes, found, style.sheets)
            write_file(path, with_heroes(like, pairs, style.cells))
            return
        except InputError as reason:
            _give_up_workbook(path, like, str(reason))
    if ending in _TABLES:
        notes = [{} if row is None else _own_cells(style.sheets[row]) for row in found]
        _save_table(path, ending, heroes, notes, style)
    else:
        _save_document(path, ending, heroes, style)


def _check_rows(rows: Mapping[str, int | None], count: int) -> None:
    for name, row in rows.items():
        if row is not None and row not in range(count):
            raise InputError(
                tr("`like=` has no sheet {row} for {name}", row=quote(row), name=quote(name))
            )


def _pairs(
    heroes: Sequence[Hero], rows: Sequence[int | None], sheets: Sequence[Sheet]
) -> list[tuple[Sheet, Hero]]:
    """Each sheet with its hero. Raises InputError unless they match one for one."""
    if not sheets:
        raise InputError(tr("no heroes can be read from it"))
    pairs = {}
    for hero, row in zip(heroes, rows, strict=True):
        if row is None or row in pairs:
            raise InputError(tr("it has no place for {name}", name=quote(hero.name)))
        pairs[row] = (sheets[row], hero)
    if len(pairs) < len(sheets):
        raise InputError(tr("some of its heroes have been removed"))
    return list(pairs.values())


def _give_up_workbook(path: PathLike, like: PathLike, reason: str) -> None:
    """Say why `path` gets a plain table, or refuse if that would replace the workbook."""
    name = printable(str(path))
    if Path(path).is_file() and Path(like).is_file() and Path(path).samefile(like):
        raise InputError(
            tr(
                "{path} is unchanged, since it cannot be edited safely: {reason}; save under"
                " another name to get a plain table",
                path=name,
                reason=reason,
            )
        )
    warn(
        tr(
            "{path} is a plain table, without the layout, the formulas and the other tabs of your"
            " workbook, which cannot be edited safely: {reason}",
            path=name,
            reason=reason,
        )
    )


def _own_cells(sheet: Sheet) -> dict[str, Any]:
    """The cells of a sheet that are in the player's own columns."""
    meanings = HERO_FORM.meanings(sheet)
    return {
        key: cell for key, cell in sheet.items() if key not in meanings and fold(key) != "format"
    }


def _save_document(path: PathLike, ending: str, heroes: Sequence[Hero], style: _Style) -> None:
    """Write YAML or JSON. Neither keeps the player's notes, so a warning names their columns."""
    document = {"format": FORMAT, "heroes": [hero.to_mapping() for hero in heroes]}
    filled = (key for own in map(_own_cells, style.sheets) for key in own if not is_blank(own[key]))
    left_out = [quote(key) for key in dict.fromkeys(filled)]
    if left_out:
        warn(
            tr(
                "{path} leaves out {names}; a table keeps your own columns",
                path=printable(str(path)),
                names=first_few(left_out, _MOST_NAMED),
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
    """Write a plain table with a hero a row: its fields, and then its notes."""
    note_keys = list(dict.fromkeys(key for hero_notes in notes for key in hero_notes))
    header = _header(style, note_keys)
    rows = []
    for hero, hero_notes in zip(heroes, notes, strict=True):
        values = list(style.cells(hero).values())
        values += [_as_number(hero_notes.get(key), ending) for key in note_keys]
        rows.append([_cell(value) for value in values])
    if ending == ".xlsx":
        write_xlsx(path, header, rows)
    else:
        write_csv(path, header, rows, "\t" if ending == ".tsv" else style.delimiter)


def _header(style: _Style, note_keys: list[str]) -> list[str]:
    """The player's own headers, or the standard ones if those would not read back correctly."""
    labels = (style.labels.get(field, field) for field in HERO_FORM.fields)
    header = [style.words.get(label, label) for label in labels]
    if len(HERO_FORM.meanings(header + note_keys)) != len(header) or set(header) & set(note_keys):
        header = list(HERO_FORM.fields)  # Two tabs gave a short header two meanings.
    return header + [label_of(key) for key in note_keys]


def _as_number(note: object, ending: str) -> object:
    """A note as a number, if it is text that plainly spells one. Else the note as it is."""
    if not isinstance(note, str):
        return note
    if _DECIMAL.fullmatch(note):
        return note if ending == ".xlsx" and _MAYBE_NO_DECIMAL.fullmatch(note) else _Decimal(note)
    return int(note) if _WHOLE.fullmatch(note) else note


def _cell(value: object) -> str | float:
    """A value as a table holds it: a finite number, or printable text."""
    if type(value) is int or (isinstance(value, float) and math.isfinite(value)):
        return value
    text = "" if value is None else str(value)
    if printable(text) != text:
        warn(tr("a table spells out the control characters in {text}", text=quote(text)))
    # Loading takes one ' off such a text, so it gets one more.
    return f"'{text}" if DEFUSED.match(text) else text


def _style_of(path: PathLike | None) -> _Style:
    """The style of a hero file, as far as it can be read. With no file, the default style."""
    # Where a comma marks decimals, spreadsheets expect semicolons.
    has_decimal_comma = "," in numeral(0.5)
    style = _Style(delimiter=";" if has_decimal_comma else ",", labels={}, sheets=[])
    if path is None or not Path(path).is_file():  # A pipe has been read already.
        return style
    # Its faults and warnings are for `load_heroes` to tell.
    with suppress(InputError), holding_warnings():
        document = load_document(path, HERO_FORM, Faults())
        delimiter = getattr(document, "delimiter", None)
        if delimiter in (",", ";"):
            style = style._replace(delimiter=delimiter)
        for _, given in hero_sheets(document):
            sheet = given if isinstance(given, Mapping) else {}
            labels = {field: key for key, field in HERO_FORM.meanings(sheet).items()}
            style.sheets.append(sheet)
            for field, label in labels.items():
                style.labels.setdefault(field, label)
    return style
