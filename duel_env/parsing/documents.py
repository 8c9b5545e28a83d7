"""Reading JSON and YAML into nested lists, mappings and text, within limits on size and depth.

Every scalar stays as the text that was written, so that `No` and `007` are still names and `1.000`
can still be refused as ambiguous. The readers in `fields.py` give the values their types. YAML is
built from the parser's events, so that a file that explodes through its aliases is stopped early.
"""

import json
import re
from typing import Any, NamedTuple

import yaml

from duel_env.common.errors import InputError
from duel_env.common.language import tr
from duel_env.common.text import printable, quote
from duel_env.parsing.fields import Blank

DEEPEST_NESTING = 20
MOST_ALIASES = 10_000
MOST_VALUES = 500_000  # With every alias expanded.

_CHARACTERS_PER_VALUE = 100  # Long text counts as several values towards that limit.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = {"", "~", "null", "Null", "NULL"}
# No-break spaces and tabs in the margin, or after a colon, come from pasting and typing.
# They are read as plain spaces, which is why `yaml_text` escapes those that must be kept.
_ODD_MARGIN = re.compile(r"^[ \t\u00a0\u202f]*+(?:-[\t\u00a0\u202f])?", re.MULTILINE)
_ODD_GAP = re.compile(r"(?<=:)[\u00a0\u202f]")


class Sheet(dict[str, Any]):
    """A mapping, with the line that it starts on if that is known."""

    line: int | None = None


def parse_json(text: str) -> Any:
    """What a JSON text holds, with its numbers as text and its objects as `Sheet`s."""
    try:
        document = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_sheet
        )
    except json.JSONDecodeError as error:
        try:  # YAML's flow style is JSON that forgives trailing commas and single quotes.
            return parse_yaml(text)
        except InputError:
            raise InputError(
                tr("line {line}: not valid JSON: {problem}", line=error.lineno, problem=error.msg)
            ) from None
    except RecursionError:
        raise _too_deep() from None
    _check_depth(document)
    return document


def _check_depth(document: Any) -> None:
    """Walk down a document level by level, and refuse it if it is nested too deeply."""
    level = [document]
    for _ in range(DEEPEST_NESTING):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict):
                below.extend(value.values())
            elif isinstance(value, list):
                below.extend(value)
        level = below
    if any(isinstance(value, list | dict) for value in level):
        raise _too_deep()


def parse_yaml(text: str) -> Any:
    """What a YAML text holds, with its mappings as `Sheet`s. Several documents make a list."""
    text = _ODD_MARGIN.sub(_plain_margin, text)
    text = _ODD_GAP.sub(" ", text)
    builder = _Builder()
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        line = tr("line {line}: ", line=error.problem_mark.line + 1) if error.problem_mark else ""
        raise InputError(
            tr("{line}not valid YAML: {problem}", line=line, problem=printable(str(error.problem)))
        ) from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(
            tr("not valid YAML: {problem}", problem=printable(str(error).splitlines()[0]))
        ) from None
    documents = [each for each in builder.documents if not isinstance(each, Blank)]
    return documents[0] if len(documents) == 1 else documents


def _plain_margin(margin: re.Match[str]) -> str:
    """A line's margin in plain spaces, two for each tab. A list's dash stays."""
    return re.sub(r"[^ -]", " ", margin[0].replace("\t", "  "))


def yaml_text(document: Any) -> str:
    """A document as YAML that `parse_yaml` reads back with the same text."""
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    def analyze_scalar(self, scalar: str) -> Any:
        """Text with anything but plain spaces goes in double quotes, as escapes."""
        self.allow_unicode = scalar.isprintable()
        return super().analyze_scalar(scalar)


def _too_deep() -> InputError:
    return InputError(
        tr(
            "the file is nested deeper than the limit of {deepest_nesting} levels",
            deepest_nesting=DEEPEST_NESTING,
        )
    )


def _sheet(pairs: list[tuple[Any, Any]], line: int | None = None) -> Sheet:
    """A mapping from its pairs. It refuses a repeated key, and applies YAML's merge key, `<<`."""
    sheet = Sheet()
    where = tr("line {line}: ", line=line) if line else ""
    sheet.line = line
    for key, value in pairs:
        if not isinstance(key, str):
            raise InputError(tr("{where}{key} cannot be a key", where=where, key=quote(key)))
        if key in sheet:
            raise InputError(tr("{where}{key} is given twice", where=where, key=quote(key)))
        sheet[key] = value
    merged = sheet.pop("<<", [])
    for source in merged if isinstance(merged, list) else [merged]:
        if not isinstance(source, dict):
            raise InputError(
                tr("{where}'<<' merges mappings, not {source}", where=where, source=quote(source))
            )
        sheet.update({key: value for key, value in source.items() if key not in sheet})
    return sheet


class _Collection(NamedTuple):
    """A YAML list or mapping whose end has not been read yet."""

    start: Any  # The event that opened it.
    items: list[Any]  # A mapping's keys and values alternate.
    values_before: int  # The document's count of values when it opened.


class _Builder:
    """Builds from YAML's events, so that each limit stops the reading as soon as it is passed.

    The "size" of a value is the number of values in it, with every alias expanded.
    """

    def __init__(self) -> None:
        self.documents: list[Any] = []
        self._open: list[_Collection] = []  # The innermost is last.
        self._anchors: dict[str, tuple[Any, int]] = {}  # Each anchor's value and size.
        self._values = 0
        self._aliases = 0

    def take(self, event: Any) -> None:
        """Build on with the parser's next event."""
        if isinstance(event, yaml.CollectionStartEvent):
            self._open.append(_Collection(event, items=[], values_before=self._values))
            if len(self._open) > DEEPEST_NESTING:
                raise _too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close_collection(event)
        elif isinstance(event, yaml.ScalarEvent):
            self._take_scalar(event)
        elif isinstance(event, yaml.AliasEvent):
            self._take_alias(event)

    def _close_collection(self, event: Any) -> None:
        start, items, values_before = self._open.pop()
        value: Any = items
        if isinstance(event, yaml.MappingEndEvent):
            pairs = list(zip(items[::2], items[1::2], strict=True))
            value = _sheet(pairs, line=start.start_mark.line + 1)
        size = self._values - values_before + 1
        self._add(value, start.anchor, new_values=1, size=size)  # Its items are counted already.

    def _take_scalar(self, event: Any) -> None:
        is_null = not event.style and event.value in _NULLS  # Quoted text has a style.
        value = Blank(event.value) if is_null else event.value
        size = 1 + len(event.value) // _CHARACTERS_PER_VALUE
        self._add(value, event.anchor, new_values=size, size=size)

    def _take_alias(self, event: Any) -> None:
        self._aliases += 1
        if self._aliases > MOST_ALIASES:
            raise InputError(
                tr(
                    "the file has more than the limit of {most_aliases:,} aliases",
                    most_aliases=MOST_ALIASES,
                )
            )
        if event.anchor not in self._anchors:
            raise InputError(
                tr("the alias {anchor} has no anchor before it", anchor=quote(event.anchor))
            )
        value, size = self._anchors[event.anchor]
        self._add(value, anchor=None, new_values=size, size=size)

    def _add(self, value: Any, anchor: str | None, new_values: int, size: int) -> None:
        """Put a finished value in the collection that is open, or else among the documents."""
        self._values += new_values
        if self._values > MOST_VALUES:
            raise InputError(
                tr(
                    "the file has more than the limit of {most_values:,} values, aliases expanded",
                    most_values=MOST_VALUES,
                )
            )
        if anchor is not None:
            self._anchors[anchor] = value, size
        if self._open:
            self._open[-1].items.append(value)
        else:
            self.documents.append(value)
