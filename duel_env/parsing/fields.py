"""Turning the fields of a sheet, as people write them, into checked values.

A "sheet" is one record, such as a hero: a mapping from keys, as they were typed, to values that are
mostly text. A `Form` is the schema of one kind of sheet. It knows each field's spellings, in
English and French, and the function that reads its value. A "fault" is one message about bad input.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Generic, TypeVar

from duel_env.common.errors import Faults, InputError, unknown, warn
from duel_env.common.language import LANGUAGE, N_, tr
from duel_env.common.text import SURELY, fold, nearest, quote

T = TypeVar("T")

LARGEST_STAT = 1_000_000
LONGEST_TEXT = 1_000
_LONGEST_NUMBER = 100  # Characters.
_MOST_UNKNOWN_KEYS = 20  # Those that are warned of, or searched for a misspelling.
_NOTHING = {"", "none", "null", "na", "aucun", "aucune", "neant"}
# "1.500" is fifteen hundred in some countries, and one and a half in others.
_AMBIGUOUS_NUMBER = re.compile(r"(?P<whole>[1-9]\d{0,2})(?P<mark>[.,])(?P<decimals>\d{3})")
# Thousands with one separator throughout, as in "12 000" or "1,000,000.00".
_GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2}([ ,.'’_])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,]0*)?")
_PLAIN_NUMBER = re.compile(r"(\d+)(?:[.,]0*)?")
_SCIENTIFIC_NUMBER = re.compile(r"\d+(?:[.,]\d+)?[eE]\+?\d{1,2}")


class Blank(str):
    """YAML's bare `null`: an empty field, unless it is someone's name."""


class Vocabulary(Generic[T]):
    """A set of keywords, matched without regard to case, accents, spaces and punctuation.

    Args:
        kind: What the keywords name, for an error such as "unknown power".
        spellings: The meaning of each accepted spelling.
        label: How an error lists a meaning. By default it gives the first spelling.
    """

    def __init__(
        self, kind: str, spellings: Mapping[str, T], label: Callable[[T], str] | None = None
    ) -> None:
        self.kind = kind
        self.spellings = spellings
        self._label = label
        self._folded = {fold(spelling): meaning for spelling, meaning in spellings.items()}

    def get(self, word: object) -> T | None:
        """The meaning of a word, or None if it has none."""
        return self._folded.get(fold(word[:LONGEST_TEXT])) if isinstance(word, str) else None

    def read(self, word: object) -> T:
        """The meaning of a word. An unknown one raises an InputError that offers the choices."""
        meaning = self.get(word)
        if meaning is None:
            shown: dict[T, str] = {}
            for spelling, each in self.spellings.items():
                shown.setdefault(each, self._label(each) if self._label else spelling)
            raise unknown(self.kind, word, self.spellings, shown.values())
        return meaning


_FLAGS = Vocabulary(
    N_("yes or no"),
    dict.fromkeys(("true", "yes", "oui", "vrai", "1"), True)
    | dict.fromkeys(("false", "no", "non", "faux", "0"), False),
)


@dataclass(frozen=True)
class FormField:
    """One field of a sheet: how to read it, and what else it may be called.

    Attributes:
        read: Turns what was written into the value, or raises an InputError.
        spellings: Its other names. A required field has its French name first, for messages.
        required: Whether every sheet must give it.
        short: Names that count only where the sheet has no full one. So "Mana" may mean the
            field, or be some other column beside "Mana max".
        wraps: Whether its text may go on over several pasted lines.
        repeats: Whether a table may have several columns for it.
    """

    read: Callable[[Any], Any]
    spellings: tuple[str, ...] = ()
    required: bool = False
    short: tuple[str, ...] = ()
    wraps: bool = False
    repeats: bool = False


class Form:
    """The schema of one kind of sheet.

    Attributes:
        fields: Each field, under the name that the code uses for it.
        names: From any spelling of a field, full or short, to that name.
    """

    def __init__(self, **fields: FormField) -> None:
        self.fields = fields
        full = {word: name for name, field in fields.items() for word in (name, *field.spellings)}
        short = {word: name for name, field in fields.items() for word in field.short}
        self._full = Vocabulary("field", full)
        self.names = Vocabulary("field", full | short)

    def meanings(self, keys: Iterable[Any]) -> dict[Any, str]:
        """The field that each of a sheet's `keys` stands for, if any."""
        found = {key: self._full.get(key) for key in keys}
        spelt_out = set(found.values()) - {None}
        for key, name in found.items():
            if name is None:
                by_short_name = self.names.get(key)
                if by_short_name not in spelt_out:
                    found[key] = by_short_name
        return {key: name for key, name in found.items() if name is not None}

    def count_named(self, words: Iterable[str]) -> int:
        """How many different fields the words name."""
        return len(set(map(self.names.get, words)) - {None})

    def lacks_fields(self, words: Iterable[str]) -> list[str]:
        """The required fields that none of the words names."""
        named = set(map(self.names.get, words))
        return [name for name, field in self.fields.items() if field.required and name not in named]

    def read(self, sheet: Mapping[Any, Any], ignored: set[str] | None = None) -> dict[str, Any]:
        """Read and check every field that a sheet gives. An empty value counts as not given.

        Args:
            sheet: The values as they were written, under their keys as they were written.
            ignored: Gathers the unknown keys, so that a whole file can warn of each only once.
                Without it, they are warned of here.

        Returns:
            The values, by field name.

        Raises:
            InputError: With all the sheet's faults.
        """
        faults = Faults()
        values: dict[str, Any] = {}
        filled = {key: value for key, value in sheet.items() if self._is_filled(key, value)}
        meanings = self.meanings(sheet)
        with faults.at():
            self.check_names(list(filled), meanings)
        for key, value in filled.items():
            name = meanings.get(key)
            if name is not None:
                with faults.at(tr("field {key}", key=quote(key))):
                    values[name] = self.fields[name].read(value)
        unknown_keys = [str(key) for key in filled if key not in meanings]
        if ignored is not None:
            ignored.update(unknown_keys)
        faults.raise_any()
        if ignored is None:
            self.warn_ignored(unknown_keys)
        return values

    def faults_by_field(self, cells: Mapping[str, Any]) -> dict[str, str]:
        """What is wrong with each cell of a sheet whose keys are the fields' own names."""
        found = {}
        for name, field in self.fields.items():
            cell = cells.get(name, "")
            try:
                if not is_blank(cell):
                    field.read(cell)
                elif field.required:
                    found[name] = tr("this cannot be empty")
            except InputError as error:
                found[name] = str(error)
        return found

    def check_names(self, keys: Sequence[Any], meanings: Mapping[Any, str]) -> None:
        """Refuse a field that is given twice, and a required one that is not given."""
        faults = Faults()
        written: dict[str, object] = {}
        for key in keys:
            name = meanings.get(key)
            if name is not None:
                if name in written:
                    both = tr("{first} and {key}", first=quote(written[name]), key=quote(key))
                    faults.add(tr("{both} are the same field; rename or remove one", both=both))
                written[name] = key
        unknown_keys = [str(key) for key in keys if key not in meanings]
        for name, field in self.fields.items():
            if field.required and name not in written:
                headers = (key for key, meaning in meanings.items() if meaning == name)
                faults.add(self._missing(name, next(headers, None), unknown_keys))
        faults.raise_any()

    def warn_ignored(self, unknown_keys: Iterable[str]) -> None:
        """Warn that these keys were ignored, with the field that each may be a misspelling of."""
        for key in sorted(unknown_keys)[:_MOST_UNKNOWN_KEYS]:
            match = None if self.names.get(key) else nearest(key, self._full.spellings, SURELY)
            hint = tr("; did you mean {match}?", match=quote(match)) if match else ""
            warn(tr("ignored the field {key}{hint}", key=quote(key), hint=hint))

    def _is_filled(self, key: object, value: object) -> bool:
        """Whether a value is given. YAML's `null` is an empty field anywhere but in a name."""
        if isinstance(value, Blank) and self.names.get(key) == "name":
            return not is_blank(str(value))
        return not is_blank(value)

    def _missing(self, name: str, header: str | None, unknown_keys: list[str]) -> str:
        """The fault for a required field with no value. `header` is its key, if it has one."""
        for key in unknown_keys[:_MOST_UNKNOWN_KEYS]:
            match = nearest(key, self._full.spellings)
            if match and self.names.get(match) == name:
                return tr(
                    "unknown field {key}; did you mean {match}?", key=quote(key), match=quote(match)
                )
        french = self.fields[name].spellings if LANGUAGE.get() == "fr" else ()
        word = header or next(iter(french), name.removesuffix("_name"))
        return tr("field {name} is missing or empty", name=quote(word))


def is_blank(value: object) -> bool:
    """Whether a value is None, YAML's `null`, or text with nothing but spaces."""
    return (
        value is None or isinstance(value, Blank) or (isinstance(value, str) and not value.strip())
    )


def means_nothing(word: object) -> bool:
    """Whether a cell says "none" in so many words, or with a dash."""
    return isinstance(word, str) and fold(word) in _NOTHING


def read_text(value: object) -> str:
    """The value, if it is valid Unicode text of at most `LONGEST_TEXT` characters."""
    if not isinstance(value, str):
        raise InputError(tr("{value} is not text", value=quote(value)))
    if len(value) > LONGEST_TEXT:
        raise InputError(
            tr(
                "{value} is longer than the limit of {longest_text:,} characters",
                value=quote(value),
                longest_text=LONGEST_TEXT,
            )
        )
    if any(unicodedata.category(c) == "Cs" for c in value):  # A lone surrogate.
        raise InputError(tr("{value} is not valid Unicode", value=quote(value)))
    return str(value)


def read_flag(value: object) -> bool:
    """A boolean, from one or from a word such as "yes" or "non"."""
    return value if isinstance(value, bool) else _FLAGS.read(str(value))


def whole_number(low: int, high: int) -> Callable[[object], int]:
    """A reader of whole numbers from `low` to `high`."""

    def read(value: object) -> int:
        number = _as_whole_number(value)
        if number is None or not low <= number <= high:
            raise InputError(
                tr(
                    "{value} is not a whole number from {low:,} to {high:,}",
                    value=quote(value),
                    low=low,
                    high=high,
                )
            )
        return number

    return read


def _as_whole_number(value: object) -> int | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        number = float(value)
        return int(number) if math.isfinite(number) and number.is_integer() else None
    if not isinstance(value, str) or len(value) > _LONGEST_NUMBER:
        return None
    return _parse_whole_number(value)


def _parse_whole_number(value: str) -> int | None:
    """The integer that a text writes, as in "1200", "1 200", "1200.0" or "1.2e3", or else None."""
    text = unicodedata.normalize("NFKC", value).strip()
    text = text.removeprefix("'")  # A spreadsheet's mark for a cell that holds text.
    text = text.replace("−", "-")
    if text.startswith("-"):
        sign = -1
        text = text.removeprefix("-")
    else:
        sign = 1
        text = text.removeprefix("+")
    if ambiguous := _AMBIGUOUS_NUMBER.fullmatch(text):
        raise InputError(
            tr(
                "{value} is ambiguous: {mark!r} may mark thousands or decimals; write"
                " {whole}{decimals} or {whole}",
                value=quote(value),
                mark=ambiguous["mark"],
                whole=ambiguous["whole"],
                decimals=ambiguous["decimals"],
            )
        )
    if match := _PLAIN_NUMBER.fullmatch(text) or _GROUPED_NUMBER.fullmatch(text):
        return sign * int(re.sub(r"\D", "", match[1]))
    if _SCIENTIFIC_NUMBER.fullmatch(text):
        return _as_whole_number(sign * float(text.replace(",", ".")))
    return None
