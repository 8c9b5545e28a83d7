"""Translating what a player reads into English or French, with gettext.

The language is a context variable. It is English unless the command or the page sets it. A message
is an English template for `str.format`, which is looked up in a catalogue such as `data/fr.po`.
The numbers that fill it get the language's own decimal and thousands marks.
"""

import gettext
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

ENGLISH = "en"
LANGUAGES = (ENGLISH, "fr")

LANGUAGE: ContextVar[str] = ContextVar("language", default=ENGLISH)

# "de {name}" or "que {name}" in a French template, and the sounds before which they drop their e.
_ELIDABLE = re.compile(r"\b(d|qu)e \{([a-z_]+)\}")
_VOWEL = re.compile(r"(?i)[aeiouàâæéèêëîïôœû]|y[^aeiouéè]")


@contextmanager
def in_language(code: str) -> Iterator[None]:
    """Translate into one of `LANGUAGES` within the block."""
    token = LANGUAGE.set(code)
    try:
        yield
    finally:
        LANGUAGE.reset(token)


def tr(message: str, /, *args: Any, **values: Any) -> str:
    """The message in the current language, filled in."""
    code = LANGUAGE.get()
    if code == ENGLISH:
        return message.format(*args, **values)
    template = _elided(_translations(code).gettext(message), values)
    return _Numerals().format(template, *args, **values)


def trn(singular: str, plural: str, n: int, /, **values: Any) -> str:
    """`tr`, for a message that depends on the count `n`."""
    message = _translations(LANGUAGE.get()).ngettext(singular, plural, n)
    return _Numerals().format(message, n=n, **values)


def N_(message: str) -> str:
    """Mark a constant for the catalogue. Whoever shows it calls `tr`."""
    return message


def placed(place: object, text: object) -> str:
    """A message with its place in front, as in "row 3: the chain is empty"."""
    return tr("{place}: {text}", place=place, text=text)


def numeral(value: float, spec: str = ",") -> str:
    """Format a number as `format` does, with the current language's decimal and thousands marks."""
    code = LANGUAGE.get()
    return format(value, spec) if code == ENGLISH else format(value, spec).translate(_marks(code))


def catalogue_path(code: str) -> Path:
    return Path(__file__).parents[1] / "data" / f"{code}.po"


def _elided(template: str, values: dict[str, Any]) -> str:
    """Shorten "de" and "que" before a vowel, as in "d’Éloïse". Only the values tell where."""

    def elide(found: re.Match[str]) -> str:
        word, key = found.groups()
        return f"{word}’{{{key}}}" if _VOWEL.match(str(values[key])) else found[0]

    return _ELIDABLE.sub(elide, template)


class _Numerals(Formatter):
    """A formatter that sends each number with a format spec through `numeral`."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, str) or not format_spec:
            return format(value, format_spec)
        return numeral(value, format_spec)


@cache
def _translations(code: str) -> gettext.NullTranslations:
    """A language's catalogue. It is compiled in memory, so no `.mo` file has to be kept in step."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with catalogue_path(code).open("rb") as file:
        mofile.write_mo(compiled, pofile.read_po(file))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


@cache
def _marks(code: str) -> dict[int, str]:
    """A table for `str.translate`, from the English marks in a number to the language's own."""
    from babel import numbers

    return {
        ord(","): numbers.get_group_symbol(code),
        ord("."): numbers.get_decimal_symbol(code),
        ord("%"): numbers.format_percent(0, locale=code).lstrip("0"),
    }
