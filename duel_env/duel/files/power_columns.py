"""Powers that a sheet spreads over several columns: numbered ones, or one to tick for each."""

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

_NUMBER = re.compile(r"(?i)(?:n[°º]|\bno\.?)?[\W_]*\d+\W*$|^\d+(?:er|e|ème|st|nd|rd|th)?\b")
UNNAMED = re.compile(r"(?:column|row) \d+")
_CROSSES = set("x×☒")
_CHECKS = set("o✓✔☑✅√")
_TICKS = {*_CROSSES, *_CHECKS, *"●•*+y1", "oui", "yes", "vrai", "true"}
_BLANKS = {*"-–—_./☐✗✘❌n0", "", "--", "non", "no", "faux", "false"}

Placed = tuple[str, Any]


def gather_powers(sheets: Sequence[Placed]) -> list[Placed]:
    """Each sheet with all its powers in one field."""
    mappings = [sheet for _, sheet in sheets if isinstance(sheet, Mapping)]
    marks = {_mark(sheet[key]) for sheet in mappings for key in _boxes(sheet)}
    if marks & _CROSSES and marks & _CHECKS and not marks & _BLANKS:
        raise InputError(
            tr(
                "in the powers' columns, {cross} beside {tick} may mean no: leave a"
                " cell empty for no",
                cross=quote(min(marks & _CROSSES)),
                tick=quote(min(marks & _CHECKS)),
            )
        )
    others = list(dict.fromkeys(k for sheet in mappings for k in sheet if _is_other(k)))[:20]
    misspelt = {key: m for key in others if (m := nearest(key, POWERS.spellings, SURELY))}
    for key, match in misspelt.items():
        warn(tr("{key} is no power; did you mean {match}?", key=quote(key), match=quote(match)))
    if marks == {""} and not misspelt:
        warn(tr("nothing is ticked in the powers' columns, and a cell's colour is not read"))
    gathered = [(at, _gathered(s, at) if isinstance(s, Mapping) else s) for at, s in sheets]
    _warn_of_unread_powers([s for _, s in gathered if isinstance(s, Mapping)], others)
    return gathered


def _warn_of_unread_powers(sheets: Sequence[Mapping[str, Any]], others: Sequence[str]) -> None:
    """Such a column may be a wish list, so it is not read."""
    for key in others:
        if nearest(key, HERO_FORM.names.spellings, SURELY):
            continue  # The form itself suggests the right spelling.
        cells = [cell for sheet in sheets if isinstance(cell := sheet.get(key), str)]
        lists = [split_powers(cell[:100]) for cell in cells if not means_nothing(cell)]
        firsts = [names[0] for names in lists if names]
        if 2 * sum(POWERS.get(word) is not None for word in firsts) > len(firsts):
            warn(
                tr(
                    "{key} lists powers, which no hero gets from it; for that, name it"
                    " Pouvoirs, or powers",
                    key=quote(key),
                )
            )


def _gathered(sheet: Mapping[str, Any], place: str) -> Mapping[str, Any]:
    plain = [key for key in sheet if HERO_FORM.names.get(key) == "powers"]
    numbered = [key for key in sheet if key not in plain and _is_numbered(key, sheet[key])]
    boxes = _boxes(sheet)
    for key, value in sheet.items():  # The game has one word for a power and for a finisher.
        if POWERS.get(key) and HERO_FORM.names.get(key) and _ticked(key, value) is not None:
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
    if not numbered and not boxes:
        return sheet
    for key in (key for key in boxes if _ticked(key, sheet[key]) is None):
        warn(
            tr(
                "{place}: {cell} under {key} is no tick, and gives no power; write x or oui",
                place=place,
                cell=quote(sheet[key]),
                key=quote(key),
            )
        )
    given = [sheet[key] for key in plain + numbered if not is_blank(sheet[key])]
    names = [str(name) for each in given for name in (each if isinstance(each, list) else [each])]
    listed = {POWERS.get(name) for text in names for name in split_powers(text[:LONGEST_TEXT])}
    ticked = [key for key in boxes if _ticked(key, sheet[key]) and _power(key) not in listed]
    held = listed | set(map(_power, ticked))
    for key in (key for key in boxes if _power(key) in held):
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
    names += dict.fromkeys(map(label_of, ticked))
    rest = {key: value for key, value in sheet.items() if key not in plain + numbered + boxes}
    return rest | {"powers": ", ".join(names)}


def _boxes(sheet: Mapping[str, Any]) -> list[str]:
    return [key for key in sheet if _power(key) and not HERO_FORM.names.get(key)]


def _power(key: str) -> Power | None:
    return POWERS.get(label_of(key))


def _is_other(key: object) -> bool:
    return isinstance(key, str) and not (_power(key) or HERO_FORM.names.get(key))


def _is_numbered(key: str, value: object) -> bool:
    if UNNAMED.fullmatch(key):  # As beside a header that was merged over several columns.
        return POWERS.get(value) is not None
    return HERO_FORM.names.get(_NUMBER.sub("", label_of(key)[:100])) == "powers"


def _mark(value: object) -> str:
    return "" if is_blank(value) else str(value)[:100].casefold().strip("\ufe0f ")


def _ticked(key: str, value: object) -> bool | None:
    """Whether a cell is ticked, or None if it is neither ticked nor blank."""
    if (mark := _mark(value)) in _TICKS or POWERS.get(mark) == _power(key):
        return True
    return False if mark in _BLANKS or (fold(mark) and means_nothing(mark)) else None
