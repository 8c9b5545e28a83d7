"""JSON and YAML as nested lists, mappings and text.

Every scalar stays as it was written, so that `No` and `007` are still names and `1.000` is still
ambiguous. The fields' own readers give them types.
"""

import json
import re
from typing import Any

import yaml

from duel_env.common.errors import InputError
from duel_env.common.language import tr
from duel_env.common.text import printable, quote
from duel_env.parsing.fields import Blank

DEEPEST_NESTING = 20
MOST_ALIASES = 10_000
MOST_VALUES = 500_000  # With every alias expanded.

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = {"", "~", "null", "Null", "NULL"}
# No-break spaces and tabs in the margin, or after a colon, come from pasting and typing.
_ODD_MARGIN = re.compile(r"^[ \t\u00a0\u202f]*+(?:-[\t\u00a0\u202f])?", re.MULTILINE)
_ODD_GAP = re.compile(r"(?<=:)[\u00a0\u202f]")  # So `yaml_text` escapes them.


class Sheet(dict[str, Any]):
    """A mapping, with the line that it starts on if that is known."""

    line: int | None = None


def parse_json(text: str) -> Any:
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
    level = [document]
    for _ in range(DEEPEST_NESTING + 1):
        nested = [each for each in level if isinstance(each, list | dict)]
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
    if nested:
        raise _too_deep()
    return document


def parse_yaml(text: str) -> Any:
    """Several documents in one file make a list."""
    text = _ODD_MARGIN.sub(
        lambda margin: re.sub(r"[^ -]", " ", margin[0].replace("\t", "  ")), text
    )
    builder = _Builder()
    try:
        for event in yaml.parse(_ODD_GAP.sub(" ", text), Loader=_LOADER):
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


def yaml_text(document: Any) -> str:
    """What `parse_yaml` reads back as it was."""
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


class _Builder:
    """Builds from YAML's events, so that each limit stops the reading as soon as it is passed."""

    def __init__(self) -> None:
        self.documents: list[Any] = []
        self._open: list[tuple[Any, list[Any], int]] = []  # Start event, items, values before.
        self._anchors: dict[str, tuple[Any, int]] = {}  # Value and size.
        self._values = self._aliases = 0

    def take(self, event: Any) -> None:
        if isinstance(event, yaml.CollectionStartEvent):
            self._open.append((event, [], self._values))
            if len(self._open) > DEEPEST_NESTING:
                raise _too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            start, items, before = self._open.pop()
            value: Any = items
            if isinstance(event, yaml.MappingEndEvent):
                value = _sheet(
                    list(zip(items[::2], items[1::2], strict=True)), start.start_mark.line + 1
                )
            self._add(value, start.anchor, 1, self._values - before + 1)
        elif isinstance(event, yaml.ScalarEvent):
            blank = not event.style and event.value in _NULLS
            size = 1 + len(event.value) // 100
            self._add(Blank(event.value) if blank else event.value, event.anchor, size, size)
        elif isinstance(event, yaml.AliasEvent):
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
            self._add(value, None, size, size)

    def _add(self, value: Any, anchor: str | None, new_values: int, size: int) -> None:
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
        (self._open[-1][1] if self._open else self.documents).append(value)
