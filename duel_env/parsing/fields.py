"""Reading the fields of a sheet, as people write them."""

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
_NOTHING = {"", "none", "null", "na", "aucun", "aucune", "neant"}
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED_NUMBER = re.compile(r"([1-9]\d{0,2}([ ,.'’_])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,]0*)?")
_PLAIN_NUMBER = re.compile(r"(\d+)(?:[.,]0*)?")
_SCIENTIFIC_NUMBER = re.compile(r"\d+(?:[.,]\d+)?[eE]\+?\d{1,2}")


class Blank(str):
    """YAML's bare `null`: an empty field, unless it is someone's name."""


class Vocabulary(Generic[T]):
    """Keywords in which case, accents, spaces and hyphens don't matter.

    An error lists each meaning by its `label`, or else by its first spelling.
    """

    def __init__(
        self, kind: str, spellings: Mapping[str, T], label: Callable[[T], str] | None = None
    ) -> None:
        self.kind = kind
        self.spellings = spellings
        self._label = label
        self._folded = {fold(spelling): meaning for spelling, meaning in spellings.items()}

    def get(self, word: object) -> T | None:
        return self._folded.get(fold(word[:LONGEST_TEXT])) if isinstance(word, str) else None

    def read(self, word: object) -> T:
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

    A `required` one has its French name first.
    A `short` name counts only where the sheet has no full one: "Mana" may stand beside "Mana max".
    """

    read: Callable[[Any], Any]
    spellings: tuple[str, ...] = ()
    required: bool = False
    short: tuple[str, ...] = ()
    wraps: bool = False  # Its text may go on over several lines.
    repeats: bool = False  # It may have several columns.


class Form:
    """The fields of one kind of sheet."""

    def __init__(self, **fields: FormField) -> None:
        self.fields = fields
        full = {word: name for name, field in fields.items() for word in (name, *field.spellings)}
        short = {word: name for name, field in fields.items() for word in field.short}
        self._full = Vocabulary("field", full)
        self.names = Vocabulary("field", full | short)

    def meanings(self, keys: Iterable[Any]) -> dict[Any, str]:
        """The field that each of a sheet's `keys` stands for, if any."""
        found = {key: self._full.get(key) for key in keys}
        spelt_out = set(found.values())
        for key, name in found.items():
            if name is None and (short := self.names.get(key)) not in spelt_out - {None}:
                found[key] = short
        return {key: name for key, name in found.items() if name is not None}

    def count_named(self, words: Iterable[str]) -> int:
        return len(set(map(self.names.get, words)) - {None})

    def lacks_fields(self, words: Iterable[str]) -> list[str]:
        """The required ones that `words` leave unnamed."""
        named = set(map(self.names.get, words))
        return [name for name, field in self.fields.items() if field.required and name not in named]

    def read(self, sheet: Mapping[Any, Any], ignored: set[str] | None = None) -> dict[str, Any]:
        """The values that `sheet` gives, by field name. Raises all its faults at once.

        Unknown fields are added to `ignored`, or warned about if there is none.
        """
        faults = Faults()
        values: dict[str, Any] = {}
        # YAML's `null` is an empty field anywhere but in a name.
        filled = {
            key: value
            for key, value in sheet.items()
            if not is_blank(
                str(value) if isinstance(value, Blank) and self.names.get(key) == "name" else value
            )
        }
        meanings = self.meanings(sheet)
        with faults.at():
            self.check_names(list(filled), meanings)
        for key, value in filled.items():
            if (name := meanings.get(key)) is not None:
                with faults.at(tr("field {key}", key=quote(key))):
                    values[name] = self.fields[name].read(value)
        strangers = [str(key) for key in filled if key not in meanings]
        if ignored is not None:
            ignored.update(strangers)
        faults.raise_any()
        if ignored is None:
            self.warn_ignored(strangers)
        return values

    def faults_by_field(self, cells: Mapping[str, Any]) -> dict[str, str]:
        """What is wrong with each cell of a sheet whose keys are the fields' own names."""
        found = {}
        for name, field in self.fields.items():
            try:
                if not is_blank(cell := cells.get(name, "")):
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
            if (name := meanings.get(key)) is not None:
                if name in written:
                    both = tr("{first} and {key}", first=quote(written[name]), key=quote(key))
                    faults.add(tr("{both} are the same field; rename or remove one", both=both))
                written[name] = key
        strangers = [str(key) for key in keys if key not in meanings]
        for name, field in self.fields.items():
            if field.required and name not in written:
                headers = (key for key, meaning in meanings.items() if meaning == name)
                faults.add(self._missing(name, next(headers, None), strangers))
        faults.raise_any()

    def warn_ignored(self, strangers: Iterable[str]) -> None:
        for key in sorted(strangers)[:20]:
            match = None if self.names.get(key) else nearest(key, self._full.spellings, SURELY)
            hint = tr("; did you mean {match}?", match=quote(match)) if match else ""
            warn(tr("ignored the field {key}{hint}", key=quote(key), hint=hint))

    def _missing(self, name: str, header: str | None, strangers: list[str]) -> str:
        for key in strangers[:20]:
            match = nearest(key, self._full.spellings)
            if match and self.names.get(match) == name:
                return tr(
                    "unknown field {key}; did you mean {match}?", key=quote(key), match=quote(match)
                )
        french = self.fields[name].spellings if LANGUAGE.get() == "fr" else ()
        word = header or next(iter(french), name.removesuffix("_name"))
        return tr("field {name} is missing or empty", name=quote(word))


def is_blank(value: object) -> bool:
    return (
        value is None or isinstance(value, Blank) or (isinstance(value, str) and not value.strip())
    )


def means_nothing(word: object) -> bool:
    """Whether a cell says "none" in so many words, or with a dash."""
    return isinstance(word, str) and fold(word) in _NOTHING


def read_text(value: object) -> str:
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
    if any(unicodedata.category(c) == "Cs" for c in value):
        raise InputError(tr("{value} is not valid Unicode", value=quote(value)))
    return str(value)


def read_flag(value: object) -> bool:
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
    if not isinstance(value, str) or len(value) > 100:
        return None
    text = unicodedata.normalize("NFKC", value).strip().removeprefix("'").replace("−", "-")
    sign, text = (-1, text[1:]) if text.startswith("-") else (1, text.removeprefix("+"))
    if _AMBIGUOUS_NUMBER.fullmatch(text):
        raise InputError(
            tr(
                "{value} is ambiguous: {mark!r} may mark thousands or decimals; write"
                " {whole}{decimals} or {whole}",
                value=quote(value),
                mark=text[-4],
                whole=text[:-4],
                decimals=text[-3:],
            )
        )
    if match := _PLAIN_NUMBER.fullmatch(text) or _GROUPED_NUMBER.fullmatch(text):
        return sign * int(re.sub(r"\D", "", match[1]))
    if _SCIENTIFIC_NUMBER.fullmatch(text):
        return _as_whole_number(sign * float(text.replace(",", ".")))
    return None
