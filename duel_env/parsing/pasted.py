"""Reading sheets that were pasted from the game or a forum, with a `label: value` on each line.

A "sheet" is one record, such as a hero, and a `Form` is its schema. The lines may carry bullets and
Markdown. An "outline" is such text in which indents or braces group the fields of each sheet, so
that it can be read as YAML.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from duel_env.common.errors import Faults, InputError, warn
from duel_env.common.language import tr
from duel_env.common.text import fold, quote
from duel_env.parsing.documents import parse_yaml
from duel_env.parsing.fields import Form, read_text
from duel_env.parsing.grids import Placed, blocks_of, pasted_sheet
from duel_env.parsing.headers import Row
from duel_env.parsing.markup import unescaped, unwrapped, without_bullet

# A line with a label. `opener` is any Markdown, such as `**`, that comes before the label.
_LABELLED = re.compile(r"(?P<opener>[*_`]*+)(?P<label>[^\s:=：|][^:=：]{0,39})[:=：](?P<value>.*)")
_LINES_LOOKED_AT = 200
_MOST_WARNINGS = 20
_LONGEST_WRAPPED = 100_000  # Characters kept of a value that goes on over several lines.

# In YAML, a plain value that no comment follows, and a plain key that stands alone on its line.
_YAML_VALUE = re.compile(
    r"^(?P<start>[-\t ]*+(?P<key>\w[^:\n]{0,39}):[^\S\n]++)(?![\"']|.*[\t ]# )(?P<value>.+)", re.M
)
_YAML_KEY = re.compile(r"^(?P<margin> *+)(?![-\"'#]|<<)(?P<key>[^:\n]++):[\t ]*+$", re.MULTILINE)


def labels_of(text: str) -> list[str]:
    """The labels that start the first lines of a text, where a value and no other cell follows."""
    lines = [line for line in text.split("\n") if line.strip()][:_LINES_LOOKED_AT]
    pairs = filter(None, map(_label_and_value, lines))
    return [label for label, value in pairs if value and not value.startswith("|")]


def holds_several(text: str, form: Form) -> bool:
    """Whether the text has one unindented sheet after another, which YAML does not allow."""
    margin = "\n".join(line for line in text.split("\n") if line[:1].isalpha())
    fields = Counter(filter(None, map(form.names.get, labels_of(margin))))
    return sum(count > 1 for count in fields.values()) > 1


def read_pasted(text: str, form: Form, faults: Faults) -> Iterator[Placed]:
    """The sheets of a text that has no BBCode, each with its place."""
    for block in blocks_of(_rows(text, form), form):
        with faults.at():
            yield pasted_sheet(block, form)


def parse_outline(text: str, form: Form) -> Any:
    """Parse a text as YAML, but keep its names and other text fields exactly as typed.

    A list of indented sheets is both YAML and what a player types, to whom `Bob #1` has no comment
    and `!Bob` no tag. So such values and keys are put in quotes first.
    """

    def quoted_value(line: re.Match[str]) -> str:
        field = form.names.get(line["key"])
        if field is None or form.fields[field].read is not read_text:
            return line[0]
        if field != "name" and line["value"].strip() in ("null", "~"):
            return line[0]
        return line["start"] + json.dumps(unwrapped(line["value"]), ensure_ascii=False)

    def quoted_key(line: re.Match[str]) -> str:
        return f"{line['margin']}{json.dumps(unwrapped(line['key']), ensure_ascii=False)}:"

    with suppress(InputError):  # It fails on YAML whose values go on over several lines.
        with_quoted_values = _YAML_VALUE.sub(quoted_value, text)
        return parse_yaml(_YAML_KEY.sub(quoted_key, with_quoted_values))
    return parse_yaml(text)


def is_outline(text: str, form: Form) -> bool:
    """Whether a text is YAML in which indents or braces group the fields of its sheets."""
    try:
        return _nests_sheets(parse_outline(text, form), form)
    except InputError:
        return False


def _nests_sheets(document: Any, form: Form) -> bool:
    """Whether a mapping that names several fields lies anywhere below the top of a document."""
    if not isinstance(document, list | dict):
        return False
    return any(
        (isinstance(inner, dict) and form.count_named(inner) > 1) or _nests_sheets(inner, form)
        for inner in (document.values() if isinstance(document, dict) else document)
    )


def _rows(text: str, form: Form) -> list[Row]:
    """The labelled lines as rows of `[label, value]`. Any other text is skipped with a warning."""
    rows: list[Row] = []
    goes_on = False  # Whether a line with no label would continue the last row's value.
    skipped = []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        cells = _label_and_value(line)
        field = form.names.get(cells[0]) if cells else None
        # A line after a # is a comment or a heading, and only a heading gives a name.
        if not fold(line) or (line.startswith("#") and field != "name"):
            goes_on = False
        elif cells:
            if field == "name" and rows and _is_heading(rows[-1], form):
                rows.pop()
            rows.append((number, cells))
            goes_on = field is not None and form.fields[field].wraps
        elif goes_on:
            _, (label, value) = rows[-1]
            more = unwrapped(without_bullet(line))
            rows[-1] = number, [label, f"{value[:_LONGEST_WRAPPED]}\n{more}".strip()]
        else:
            skipped.append((number, line))
    for number, line in skipped[:_MOST_WARNINGS]:
        warn(tr("line {number}: skipped {line}", number=number, line=quote(line)))
    return rows


def _is_heading(row: Row, form: Form) -> bool:
    """Whether a row is a bare "Héros :", which is also a label for a name."""
    _, (label, value) = row
    return form.names.get(label) == "name" and not value


def _label_and_value(line: str) -> list[str] | None:
    """A line's label and its value, without their Markdown, if it has a label."""
    match = _LABELLED.fullmatch(without_bullet(line))
    if match is None:
        return None
    label = match["label"].strip()
    value = match["value"].rstrip()
    closer = match["opener"][::-1]  # Markdown closes its marks in the reverse order.
    if label.endswith(closer):  # **Label** : value
        label = label.removesuffix(closer)
    elif value.startswith(closer):  # **Label :** value
        value = value.removeprefix(closer)
    elif value.count(closer) % 2 and value.endswith(closer):  # **Label : value**
        value = value.removesuffix(closer)
    elif value.count(closer) % 2:  # **Label : **value
        value = value.lstrip().removeprefix(closer)
    value = unwrapped(value)
    is_markdown = bool(closer) or match[0] != line.strip()
    return [label, unescaped(value) if is_markdown else value]
