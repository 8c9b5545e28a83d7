"""What a player reads, in English or French. The library speaks English unless a face asks.

A message is a template for `str.format`, whose numbers are written as the language writes them.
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

_ELIDABLE = re.compile(r"\b(d|qu)e \{([a-z_]+)\}")
_VOWEL = re.compile(r"(?i)[aeiouàâæéèêëîïôœû]|y[^aeiouéè]")


@contextmanager
def in_language(code: str) -> Iterator[None]:
    token = LANGUAGE.set(code)
    try:
        yield
    finally:
        LANGUAGE.reset(token)


def tr(message: str, /, *args: Any, **values: Any) -> str:
    """The message in the current language, filled in."""
    if (code := LANGUAGE.get()) == ENGLISH:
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
    return tr("{place}: {text}", place=place, text=text)


def numeral(value: float, spec: str = ",") -> str:
    """`format`, with the language's own marks."""
    code = LANGUAGE.get()
    return format(value, spec) if code == ENGLISH else format(value, spec).translate(_marks(code))


def catalogue_path(code: str) -> Path:
    return Path(__file__).parents[1] / "data" / f"{code}.po"


def _elided(template: str, values: dict[str, Any]) -> str:
    """French writes "d’Éloïse" and "de Luc", which a catalogue cannot know."""

    def elide(found: re.Match[str]) -> str:
        word, key = found.groups()
        return f"{word}’{{{key}}}" if _VOWEL.match(str(values[key])) else found[0]

    return _ELIDABLE.sub(elide, template)


class _Numerals(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, str) or not format_spec:
            return format(value, format_spec)
        return numeral(value, format_spec)


@cache
def _translations(code: str) -> gettext.NullTranslations:
    """Compiled as it is read, so that there is no binary file to keep in step."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    with catalogue_path(code).open("rb") as file:
        mofile.write_mo(compiled := io.BytesIO(), pofile.read_po(file))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


@cache
def _marks(code: str) -> dict[int, str]:
    from babel import numbers

    return {
        ord(","): numbers.get_group_symbol(code),
        ord("."): numbers.get_decimal_symbol(code),
        ord("%"): numbers.format_percent(0, locale=code).lstrip("0"),
    }
