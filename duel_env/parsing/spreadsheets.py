"""Reading CSV and TSV files, as spreadsheets save them and as people type them.

The delimiter is found by trying each, and seeing which gives the best header. Quotes are read
leniently, except that one left open is an error, since it would swallow the rows after it.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from duel_env.common.errors import Faults, InputError
from duel_env.common.language import tr
from duel_env.parsing.fields import Form
from duel_env.parsing.grids import Placed, read_grid
from duel_env.parsing.headers import Header, Row, find_header

_DELIMITERS = ",;\t|"
_SAMPLE_LENGTH = 200_000  # The characters in which the header is looked for.
# A cell of several lines needs this many delimiters before it is taken for a swallowed row. A
# strategy that is typed on several lines may hold a few.
_LEAST_SWALLOWED = 4


class Layout(NamedTuple):
    """How a CSV text is laid out."""

    delimiter: str
    header: Header


def find_layout(text: str, form: Form) -> Layout | None:
    """The delimiter and the header that, together, name the most fields of the form."""
    layouts = []
    for delimiter in _DELIMITERS:
        header = find_header(_readable_rows(text[:_SAMPLE_LENGTH], delimiter), form)
        if header:
            layouts.append(Layout(delimiter, header))
    return max(layouts, key=lambda layout: layout.header.named, default=None)


def read_table(
    text: str, delimiter: str, header: Header, form: Form, faults: Faults
) -> Iterator[Placed]:
    """The records of a CSV text, each with its place, such as "row 3"."""
    advice = tr("; a cell that contains {delimiter!r} needs quotes around it", delimiter=delimiter)
    return read_grid(_rows(text, delimiter), header, form, faults, advice)


def _readable_rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows up to the first that cannot be read."""
    with suppress(InputError):
        yield from _rows(text, delimiter)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold something, with their numbers. A row may take several lines."""
    # One more line end, so that a quote left open on the last line takes it in too.
    lines = io.StringIO(text + "\n").readlines()
    number = 0
    lines_read = 0
    gap = re.escape(delimiter)
    # A quote that is left open, and seems to be closed by the opening quote of a later cell.
    closed_by_next = re.compile(rf'(?:^|{gap}) *+"[^"]*+(?<={gap})"[^"\s{gap}]')
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if any("\n" in cell for cell in cells) or closed_by_next.search(lines[lines_read]):
                _check_quotes(cells, lines[lines_read : reader.line_num], delimiter)
            number += 1
            lines_read = reader.line_num
            if any(cell.strip() for cell in cells):
                yield number, [cell.strip() for cell in cells]
    except csv.Error:
        raise InputError(
            tr(
                "row {number}: a quote is left open, and takes in what follows it",
                number=number + 1,
            )
        ) from None


def _check_quotes(cells: list[str], lines: list[str], delimiter: str) -> None:
    """Parse a doubtful row again, strictly, and raise `csv.Error` if a quote was left open.

    Other rows are not held to this, since people type text after a closing quote.
    """
    tidy = (re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line) for line in lines)
    next(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True))
    whole_row = max(len(cells) - 1, _LEAST_SWALLOWED)
    if any("\n" in cell and cell.count(delimiter) >= whole_row for cell in cells):
        raise csv.Error  # Another stray quote has closed it, a row or more further on.
