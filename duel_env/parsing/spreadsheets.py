"""CSV and TSV as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress

from duel_env.common.errors import Faults, InputError
from duel_env.common.language import tr
from duel_env.parsing.fields import Form
from duel_env.parsing.grids import Placed, read_grid
from duel_env.parsing.headers import Header, Row, find_header

_DELIMITERS = ",;\t|"
_LEAST_SWALLOWED = 4  # Delimiters. A chain on several lines may hold a few.


def find_layout(text: str, form: Form) -> tuple[str, Header] | None:
    """The delimiter and the header that, together, name the most fields."""
    layouts = []
    for delimiter in _DELIMITERS:
        if header := find_header(_readable_rows(text[:200_000], delimiter), form):
            layouts.append((delimiter, header))
    return max(layouts, key=lambda layout: layout[1].named, default=None)


def read_table(
    text: str, delimiter: str, header: Header, form: Form, faults: Faults
) -> Iterator[Placed]:
    advice = tr("; a cell that contains {delimiter!r} needs quotes around it", delimiter=delimiter)
    return read_grid(_rows(text, delimiter), header, form, faults, advice)


def _readable_rows(text: str, delimiter: str) -> Iterator[Row]:
    with suppress(InputError):
        yield from _rows(text, delimiter)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold something."""
    # One more line end, so that a quote left open on the last line takes it in too.
    lines = io.StringIO(text + "\n").readlines()
    number = 0
    done = 0
    gap = re.escape(delimiter)
    closed_by_next = re.compile(rf'(?:^|{gap}) *+"[^"]*+(?<={gap})"[^"\s{gap}]')
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if any("\n" in cell for cell in cells) or closed_by_next.search(lines[done]):
                _check_quotes(cells, lines[done : reader.line_num], delimiter)
            number = number + 1
            done = reader.line_num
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
    """Check a doubtful row strictly. Any other may have text after a quote, as people type."""
    tidy = (re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line) for line in lines)
    next(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True))
    whole_row = max(len(cells) - 1, _LEAST_SWALLOWED)
    if any("\n" in cell and cell.count(delimiter) >= whole_row for cell in cells):
        raise csv.Error  # Another stray quote has closed it, a row or more further on.
