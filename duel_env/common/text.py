"""Helpers for text that users wrote: matching it loosely, and showing it safely.

A name from a file may be very long, hold control characters that a terminal would obey, or start
like a spreadsheet's formula. Messages and tables pass such text through these functions.
"""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from duel_env.common.language import tr

# A stricter `likeness` for `nearest`, for a word that may well be no misspelling at all.
SURELY = 0.75

_LONGEST_QUOTE = 60
_LONGEST_COMPARED = 100  # Characters of a word that `nearest` looks at.
_MOST_BITS_QUOTED = 200  # A larger integer is not written out.
# The Unicode categories of controls, format marks, surrogates, and line and paragraph separators.
_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # Needed by emoji and by several scripts, and harmless.


@lru_cache(maxsize=4_096)  # A table asks about its headers again on every row.
def fold(text: str) -> str:
    """Reduce a keyword to its letters and digits, without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def printable(text: str) -> str:
    """Spell out control characters, which a terminal or a font would obey."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in _INVISIBLE and c not in _JOINERS else c
        for c in text
    )


def shorten(text: str, width: int) -> str:
    """Printable text of at most `width` characters."""
    text = printable(text[: width + 1])
    return text if len(text) <= width else text[: width - 1] + "…"


def shorten_apart(texts: Sequence[str], width: int) -> list[str]:
    """Shorten texts so that they stay distinct: by keeping both ends, or else with a number."""
    short = {text: shorten(text, width) for text in texts}
    for attempt in (_keep_both_ends, _numbered):
        counts = Counter(short.values())
        alike = [text for text in short if counts[short[text]] > 1]
        for number, text in enumerate(alike, start=1):
            short[text] = attempt(printable(text), width, number)
    return [short[text] for text in texts]


def _keep_both_ends(text: str, width: int, _: int) -> str:
    head = (width - 1) // 2
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


def _numbered(text: str, width: int, number: int) -> str:
    return f"{shorten(text, max(2, width - len(str(number)) - 1))}#{number}"


def quote(value: object) -> str:
    """A value as an error message shows it."""
    if isinstance(value, str):
        return quoted(shorten(value, _LONGEST_QUOTE))
    if isinstance(value, list):
        return tr("a list")
    if isinstance(value, dict):
        return tr("a mapping")
    if isinstance(value, int) and value.bit_length() > _MOST_BITS_QUOTED:
        return tr("a huge number")
    return shorten(repr(value), _LONGEST_QUOTE)


def quoted(text: str) -> str:
    """The text in the current language's quotation marks."""
    return tr("'{text}'", text=text)


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 fight" and "2,000 fights"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def first_few(names: Sequence[str], most: int) -> str:
    """The first names of a list, as in "A, B and 3 more"."""
    shown = ", ".join(names[:most])
    return (
        tr("{shown} and {count:,} more", shown=shown, count=len(names) - most)
        if len(names) > most
        else shown
    )


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell, which a spreadsheet must not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """The choice that `word` probably misspells. `likeness` is the least `difflib` ratio."""
    folded = {fold(choice[:_LONGEST_COMPARED]): choice for choice in choices}
    matches = difflib.get_close_matches(
        fold(word[:_LONGEST_COMPARED]), folded, n=1, cutoff=likeness
    )
    return folded[matches[0]] if matches else None
