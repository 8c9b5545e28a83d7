"""Gathering the powers that a hero file spreads over several columns into one field.

A *sheet* is one hero's entry in the file: a mapping from headers to cells. Its powers may be in any
mix of three kinds of column:

- A *plain* column, such as "Powers", lists them.
- *Numbered* columns, such as "Power 1" and "Power 2", name one each.
- A *tick box* is a column named after one power. Its cell has a *mark* for yes or no, such as "x".

Where a column or a mark may have been misread, the user gets a warning.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from duel_env.common.errors import InputError, warn
from duel_env.common.language import tr
from duel_env.common.text import SURELY, fold, nearest, quote
from duel_env.duel.hero import HERO_FORM, POWERS, split_powers
from duel_env.duel.powers import Power
from duel_env.parsing.fields import LONGEST_TEXT, is_blank, means_nothing
from duel_env.parsing.grids import label_of

# The number in a header such as "Power 2", "Pouvoir n°2" or "2nd power".
_NUMBER = re.compile(r"(?i)(?:n[°º]|\bno\.?)?[\W_]*\d+\W*$|^\d+(?:er|e|ème|st|nd|rd|th)?\b")
# The key that a cell gets if it has no header.
UNNAMED = re.compile(r"(?:column|row) \d+")
_CROSSES = set("x×☒")
_CHECKS = set("o✓✔☑✅√")
_TICKS = {*_CROSSES, *_CHECKS, *"●•*+y1", "oui", "yes", "vrai", "true"}
_BLANKS = {*"-–—_./☐✗✘❌n0", "", "--", "non", "no", "faux", "false"}

_MOST_OTHER_COLUMNS = 20  # Of the columns that mean nothing to us, only so many are examined.
_LONGEST_CELL = 100  # The characters of a header or a cell that are examined.

Placed = tuple[str, Any]  # Where a sheet is in its file, such as "row 3", and the sheet.


def gather_powers(sheets: Sequence[Placed]) -> list[Placed]:
    """Each sheet with all its powers in one field. Entries that are not mappings pass through."""
    mappings = [sheet for _, sheet in sheets if isinstance(sheet, Mapping)]
    marks = {_mark(sheet[key]) for sheet in mappings for key in _tick_boxes(sheet)}
    _refuse_ambiguous_marks(marks)

    other_keys = dict.fromkeys(key for sheet in mappings for key in sheet if _is_other(key))
    others = list(other_keys)[:_MOST_OTHER_COLUMNS]
    has_misspelt_power = False
    for key in others:
        match = nearest(key, POWERS.spellings, SURELY)
        if match:
            has_misspelt_power = True
            warn(tr("{key} is no power; did you mean {match}?", key=quote(key), match=quote(match)))
    if marks == {""} and not has_misspelt_power:
        warn(tr("nothing is ticked in the powers' columns, and a cell's colour is not read"))

    gathered = [
        (place, _gathered(sheet, place) if isinstance(sheet, Mapping) else sheet)
        for place, sheet in sheets
    ]
    _warn_of_unread_powers([sheet for _, sheet in gathered if isinstance(sheet, Mapping)], others)
    return gathered


def _refuse_ambiguous_marks(marks: set[str]) -> None:
    """A cross means yes. But among check marks, and with no blank cell, it may well mean no."""
    if marks & _CROSSES and marks & _CHECKS and not marks & _BLANKS:
        raise InputError(
            tr(
                "in the powers' columns, {cross} beside {tick} may mean no: leave a"
                " cell empty for no",
                cross=quote(min(marks & _CROSSES)),
                tick=quote(min(marks & _CHECKS)),
            )
        )


def _warn_of_unread_powers(sheets: Sequence[Mapping[str, Any]], others: Sequence[str]) -> None:
    """Warn of other columns that mostly list powers. They may be wish lists, so are not read."""
    for key in others:
        if nearest(key, HERO_FORM.names.spellings, SURELY):
            continue  # The form itself suggests the right spelling.
        cells = [sheet[key] for sheet in sheets if isinstance(sheet.get(key), str)]
        lists = [split_powers(cell[:_LONGEST_CELL]) for cell in cells if not means_nothing(cell)]
        first_names = [names[0] for names in lists if names]
        power_count = sum(POWERS.get(name) is not None for name in first_names)
        if 2 * power_count > len(first_names):
            warn(
                tr(
                    "{key} lists powers, which no hero gets from it; for that, name it"
                    " Pouvoirs, or powers",
                    key=quote(key),
                )
            )


def _gathered(sheet: Mapping[str, Any], place: str) -> Mapping[str, Any]:
    """One sheet, with a single field `powers` in place of all its columns of powers."""
    plain = [key for key in sheet if HERO_FORM.names.get(key) == "powers"]
    numbered = [key for key in sheet if key not in plain and _is_numbered(key, sheet[key])]
    boxes = _with_fatality_box(sheet, _tick_boxes(sheet), place)
    if not numbered and not boxes:
        return sheet
    _warn_of_unknown_marks(sheet, boxes, place)

    names = _listed_names(sheet, plain + numbered)
    listed = {POWERS.get(name) for text in names for name in split_powers(text[:LONGEST_TEXT])}
    ticked = [key for key in boxes if _ticked(key, sheet[key]) and _power(key) not in listed]
    held = listed | set(map(_power, ticked))
    _warn_of_contradictions(sheet, [key for key in boxes if _power(key) in held], place)

    names += dict.fromkeys(map(label_of, ticked))
    rest = {key: value for key, value in sheet.items() if key not in plain + numbered + boxes}
    return rest | {"powers": ", ".join(names)}


def _with_fatality_box(sheet: Mapping[str, Any], boxes: list[str], place: str) -> list[str]:
    """The tick boxes, with the column "Fatalité" if it is one.

    The game has that one word for a power and for the text of a finisher. The column is the power
    only if it holds a mark, and the sheet has other tick boxes.
    """
    boxes = list(boxes)
    for key, value in sheet.items():
        names_power_and_field = POWERS.get(key) and HERO_FORM.names.get(key)
        if not names_power_and_field or _ticked(key, value) is None:
            continue
        if boxes:
            boxes.append(key)
        elif _ticked(key, value) and not POWERS.get(value):
            warn(
                tr(
                    "{place}: {value} under {key} is read as a finisher's text; for the"
                    " power, name the column fatality",
                    place=place,
                    value=quote(value),
                    key=quote(key),
                )
            )
    return boxes


def _warn_of_unknown_marks(sheet: Mapping[str, Any], boxes: Sequence[str], place: str) -> None:
    for key in boxes:
        if _ticked(key, sheet[key]) is None:
            warn(
                tr(
                    "{place}: {cell} under {key} is no tick, and gives no power; write x or oui",
                    place=place,
                    cell=quote(sheet[key]),
                    key=quote(key),
                )
            )


def _listed_names(sheet: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    """The texts in these columns. A cell of YAML or JSON may be a list of them."""
    names: list[str] = []
    for key in keys:
        cell = sheet[key]
        if not is_blank(cell):
            names += map(str, cell if isinstance(cell, list) else [cell])
    return names


def _warn_of_contradictions(
    sheet: Mapping[str, Any], held_boxes: Sequence[str], place: str
) -> None:
    """Warn where the box of a power that the hero gets from another column says no."""
    for key in held_boxes:
        if _mark(sheet[key]) and _ticked(key, sheet[key]) is False:
            warn(
                tr(
                    "{place}: {key} is among the powers, but {cell} in its own column; the"
                    " hero gets it",
                    place=place,
                    key=quote(key),
                    cell=quote(sheet[key]),
                )
            )


def _tick_boxes(sheet: Mapping[str, Any]) -> list[str]:
    """The headers that name a power, and no field of a hero."""
    return [key for key in sheet if _power(key) and not HERO_FORM.names.get(key)]


def _power(key: str) -> Power | None:
    """The power that a header names, if any."""
    return POWERS.get(label_of(key))


def _is_other(key: object) -> bool:
    """Whether a header names neither a power nor a field of a hero."""
    return isinstance(key, str) and not (_power(key) or HERO_FORM.names.get(key))


def _is_numbered(key: str, value: object) -> bool:
    """Whether a column is one of several that each name a power."""
    if UNNAMED.fullmatch(key):  # As beside a header that was merged over several columns.
        return POWERS.get(value) is not None
    return HERO_FORM.names.get(_NUMBER.sub("", label_of(key)[:_LONGEST_CELL])) == "powers"


def _mark(value: object) -> str:
    """A cell in lower case, without spaces or the selector that follows an emoji."""
    return "" if is_blank(value) else str(value)[:_LONGEST_CELL].casefold().strip("\ufe0f ")


def _ticked(key: str, value: object) -> bool | None:
    """Whether a tick box says yes or no, or None if its mark is not known."""
    mark = _mark(value)
    repeats_header = POWERS.get(mark) == _power(key)
    if mark in _TICKS or repeats_header:
        return True
    if mark in _BLANKS or (fold(mark) and means_nothing(mark)):
        return False
    return None
