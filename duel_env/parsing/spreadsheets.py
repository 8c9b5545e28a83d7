"""CSV and TSV as spreadsheets save them."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice

from duel_env.common.errors import Faults, InputError, InputWarning, located
from duel_env.common.text import fold, quote
from duel_env.parsing.fields import Form

MOST_COLUMNS = 1_000

_DELIMITERS = ",;\t|"
_SUMMARIES = {"total", "totaux", "sum", "somme", "average", "mean", "moyenne"}
_FIGURE = re.compile(r"[\d\s.,]+")
_ROWS_ABOVE_HEADER = 100
_LEAST_KNOWN_COLUMNS = 2
_LEAST_SWALLOWED = 4  # Delimiters. A chain on several lines may hold a few.


def find_header(text: str, form: Form) -> tuple[str, int] | None:
    """The delimiter and the number of the row that, together, name the most fields."""
    best, most = None, _LEAST_KNOWN_COLUMNS - 1
    for delimiter in _DELIMITERS:
        try:
            for number, cells in islice(_rows(text[:200_000], delimiter), _ROWS_ABOVE_HEADER):
                if (known := _known_fields(cells, form)) > most:
                    best, most = (delimiter, number), known
        except InputError:
            continue
    return best


def read_table(text: str, form: Form, faults: Faults) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header, with its number as a spreadsheet shows it."""
    if (found := find_header(text, form)) is None:
        required = ", ".join(name for name, field in form.fields.items() if field.required)
        raise InputError(f"found no header row: it should name the columns {required}")
    delimiter, header_row = found
    rows = (row for row in _rows(text, delimiter) if row[0] >= header_row)
    header = next(rows)[1]
    _check_header(header, form, header_row)
    for number, cells in rows:
        filled = [cell for cell in cells if cell]
        if cells == header or (len(filled) == 1 and filled[0].startswith("#")):
            continue
        if fold(filled[0]) in _SUMMARIES and all(map(_FIGURE.fullmatch, filled[1:])):
            warnings.warn(f"row {number}: skipped the {quote(filled[0])} row", InputWarning, 2)
            continue
        if extra := [cell for cell in cells[len(header) :] if cell]:
            faults.add(
                f"row {number}: {quote(extra[0])} is beyond the last column;"
                f" a cell that contains {delimiter!r} needs quotes around it"
            )
            continue
        named = enumerate(zip(header, cells, strict=False), 1)
        yield number, {name or f"column {i}": cell for i, (name, cell) in named if cell}


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something."""
    # One more line end, so that a quote left open on the last line takes it in too.
    lines, number, done = io.StringIO(text + "\n").readlines(), 0, 0
    gap = re.escape(delimiter)
    closed_by_next = re.compile(rf'(?:^|{gap}) *+"[^"]*+(?<={gap})"[^"\s{gap}]')
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if any("\n" in cell for cell in cells) or closed_by_next.search(lines[done]):
                _check_quotes(cells, lines[done : reader.line_num], delimiter)
            number, done = number + 1, reader.line_num
            if any(cell.strip() for cell in cells):
                yield number, [cell.strip() for cell in cells]
    except csv.Error:
        raise InputError(
            f"row {number + 1}: a quote is left open, and takes in what follows it"
        ) from None


def _check_quotes(cells: list[str], lines: list[str], delimiter: str) -> None:
    """Only for a row in doubt: any other may have text after a quote, as people type it."""
    tidy = (re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line) for line in lines)
    next(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True))
    whole_row = max(len(cells) - 1, _LEAST_SWALLOWED)
    if any("\n" in cell and cell.count(delimiter) >= whole_row for cell in cells):
        raise csv.Error  # Another stray quote has closed it, a row or more further on.


def _known_fields(cells: list[str], form: Form) -> int:
    return len({form.names.get(cell) for cell in cells[:MOST_COLUMNS]} - {None})


def _check_header(header: list[str], form: Form, number: int) -> None:
    """A fault of the header is told once, rather than on every row."""
    if any(header[MOST_COLUMNS:]):
        raise InputError(f"the table has more than the limit of {MOST_COLUMNS:,} columns")
    with located(f"row {number} (the header)"):
        form.check_names([name for name in header if name])
