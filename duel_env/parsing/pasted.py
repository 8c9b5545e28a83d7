"""Sheets pasted from the game or a forum: a `label: value` on each line."""

import re
from collections import Counter
from collections.abc import Iterator

from duel_env.common.errors import Faults, warn
from duel_env.common.language import tr
from duel_env.common.text import fold, quote
from duel_env.parsing.fields import Form
from duel_env.parsing.grids import Placed, blocks_of, pasted_sheet
from duel_env.parsing.headers import Row

_LABELLED = re.compile(r"(?:[*•>]++\s*+)?([^\s:=：-][^:=：]{0,39})[:=：](?:\*\*)?(.*)")
_LINES_LOOKED_AT, _MOST_WARNINGS = 200, 20


def count_labels(text: str, form: Form) -> int:
    """The fields that start one of the first lines."""
    return form.count_named(_labels(text))


def holds_several(text: str, form: Form) -> bool:
    fields = Counter(filter(None, map(form.names.get, _labels(text))))
    return sum(count > 1 for count in fields.values()) > 1


def _labels(text: str) -> Iterator[str]:
    lines = text.split("\n", _LINES_LOOKED_AT)[:_LINES_LOOKED_AT]
    return (match[1] for match in map(_LABELLED.fullmatch, lines) if match)


def read_pasted(text: str, form: Form, faults: Faults) -> Iterator[Placed]:
    for block in blocks_of(_rows(text, form), form):
        with faults.at():
            yield pasted_sheet(block, form)


def _rows(text: str, form: Form) -> list[Row]:
    rows: list[Row] = []
    goes_on, skipped = False, 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        match = _LABELLED.fullmatch(line)
        if not fold(line):
            goes_on = False
        elif match:
            rows.append((number, [match[1].strip(), match[2].strip()]))
            goes_on = bool((field := form.names.get(match[1])) and form.fields[field].wraps)
        elif goes_on:
            label, value = rows[-1][1]
            rows[-1] = number, [label, f"{value[:100_000]}\n{line.lstrip('-*• ')}".strip()]
        elif not line.startswith("#") and (skipped := skipped + 1) <= _MOST_WARNINGS:
            warn(tr("line {number}: skipped {line}", number=number, line=quote(line)))
    return rows
