"""Powers that a sheet spreads over several columns: numbered ones, or one to tick for each."""

import re
import warnings
from collections.abc import Mapping
from typing import Any

from duel_env.common.errors import InputWarning
from duel_env.common.text import fold, quote
from duel_env.duel.hero import HERO_FORM, POWERS
from duel_env.parsing.fields import is_blank, means_nothing

_NUMBER = re.compile(r"(?i)(?:n[°º]|\bno\.?)?[\W_]*\d+\W*$|^\d+(?:er|e|ème|st|nd|rd|th)?\b")
_UNNAMED = re.compile(r"(?:column|row) \d+")
_TICKS = {"x", "o", "y", "1", "oui", "yes", "vrai", "true"}
_TICK_MARKS = set("✓✔☑✅☒×●•*+√")
_BLANKS = {"n", "0", "non", "no", "faux", "false"}


def gather_powers(sheet: Mapping[str, Any], place: str) -> Mapping[str, Any]:
    """The sheet with all its powers in one field."""
    plain = [key for key in sheet if HERO_FORM.names.get(key) == "powers"]
    numbered = [key for key in sheet if key not in plain and _is_numbered(key, sheet[key])]
    boxes = [key for key in sheet if POWERS.get(key) and not HERO_FORM.names.get(key)]
    for key, value in sheet.items():  # The game has one word for a power and for a finisher.
        if POWERS.get(key) and HERO_FORM.names.get(key) and _ticked(key, value) is not None:
            if boxes:
                boxes.append(key)
            elif _ticked(key, value) and not POWERS.get(value):
                told = f"{place}: {quote(value)} under {quote(key)} is read as a finisher's text"
                warnings.warn(f"{told}; for the power, name the column fatality", InputWarning, 2)
    boxes = [key for key in boxes if _ticked(key, sheet[key]) is not None]
    if not numbered and not boxes:
        return sheet
    given = [sheet[key] for key in plain + numbered if not is_blank(sheet[key])]
    names = [str(name) for each in given for name in (each if isinstance(each, list) else [each])]
    names += [key for key in boxes if _ticked(key, sheet[key])]
    rest = {key: value for key, value in sheet.items() if key not in plain + numbered + boxes}
    return rest | {"powers": ", ".join(dict.fromkeys(names))}


def _is_numbered(key: str, value: object) -> bool:
    if _UNNAMED.fullmatch(key):  # As beside a header that was merged over several columns.
        return POWERS.get(value) is not None
    return HERO_FORM.names.get(_NUMBER.sub("", key[:100])) == "powers"


def _ticked(key: str, value: object) -> bool | None:
    """None if the cell is neither ticked nor left blank."""
    text = "" if is_blank(value) else str(value)[:100]
    if fold(text) in _TICKS or set(text) & _TICK_MARKS or POWERS.get(text) == POWERS.get(key):
        return True
    return False if fold(text) in _BLANKS or means_nothing(text) else None
