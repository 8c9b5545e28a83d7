"""Finding the header of a grid of cells, which may be one row, two rows, or a column of labels.

People put titles and notes around their tables, so the header is not simply the first row. It is
the row or column that names the most fields of a `Form`, the schema of the records being read.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeAlias

from duel_env.common.errors import InputError, warn
from duel_env.common.language import tr
from duel_env.parsing.fields import Form

MOST_COLUMNS = 1_000

# A row's number, as a spreadsheet shows it, and its cells. Empty rows are left out of a grid.
Row: TypeAlias = tuple[int, list[str]]

# How far into a grid the header is looked for.
_ROWS_ABOVE_HEADER = 100
_COLUMNS_BEFORE_HEADER = 10

_LEAST_NAMED = 2  # The fields that a header must name.
# The fields that a column must name to be labels, even if it lacks a required one. A record's own
# cells may name a few by chance.
_LABELS_AGAIN = 4


class Header(NamedTuple):
    """Where a grid's header is.

    Attributes:
        named: How many fields the grid's best header names.
        is_row: True for a header above the records, and False for labels beside them.
        place: The row's number, or the column's index from 0.
    """

    named: int
    is_row: bool
    place: int


def find_header(rows: Iterable[Row], form: Form) -> Header | None:
    """The row or column that names the most fields, or None if none names enough.

    A row wins a tie with a column. If a grid has several tables, the place is that of the first,
    even where a later one names more fields.
    """
    top = list(islice(rows, _ROWS_ABOVE_HEADER))
    candidates: list[tuple[Header, Sequence[str]]] = []
    for number, row in top:
        cells = row[:MOST_COLUMNS]
        candidates.append((Header(form.count_named(cells), is_row=True, place=number), cells))
    left = [row[:_COLUMNS_BEFORE_HEADER] for _, row in top]
    for index, column in enumerate(zip_longest(*left, fillvalue="")):
        candidates.append((Header(form.count_named(column), is_row=False, place=index), column))

    best = max((header for header, _ in candidates), key=lambda header: header.named, default=None)
    if best is None or best.named < _LEAST_NAMED:
        return None
    starts_table = is_header if best.is_row else has_labels
    for header, labels in candidates:
        if header.is_row == best.is_row and starts_table(labels, form):
            return best._replace(place=min(best.place, header.place))
    return best


def is_header(cells: Sequence[str], form: Form) -> bool:
    """Whether the cells name every required field, and enough fields in all."""
    words = set(cells)
    return not form.lacks_fields(words) and form.count_named(words) >= _LEAST_NAMED


def has_labels(column: Sequence[str], form: Form) -> bool:
    """Whether a column holds the names of fields, and not the values of a record."""
    return form.count_named(column) >= _LABELS_AGAIN or is_header(column, form)


def no_header(form: Form) -> InputError:
    """The error for a table in which no header was found."""
    required = ", ".join(name for name, field in form.fields.items() if field.required)
    return InputError(
        tr("found no header row: it should name the columns {required}", required=required)
    )


def from_header(rows: Iterator[Row], place: int, form: Form) -> Iterator[Row]:
    """The rows from the header on, which is the row numbered `place`.

    A header may take two rows, as with "Mana" over "max" and "vitesse". So if it lacks required
    fields, it is joined with the row above or below it, provided that this supplies them.
    """
    above: list[str] = []
    for number, header in rows:
        if number == place:
            break
        if has_labels(above, form):
            warn(
                tr(
                    "skipped what is above row {number}, where a header lacks some of the columns",
                    number=number,
                )
            )
        above = header
    below = list(islice(rows, 1))
    if form.lacks_fields(header):
        with_above = _joined(above, header, form)
        if not form.lacks_fields(with_above):
            header = with_above
        elif below:
            [(_, next_cells)] = below
            with_below = _joined(header, next_cells, form)
            if not form.lacks_fields(with_below):
                header = with_below
                below = []
    return chain([(place, header)], below, rows)


def _joined(upper: list[str], lower: list[str], form: Form) -> list[str]:
    """One label for each column of a two-row header: both its cells, the top one, or the bottom."""
    labels = []
    group = ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        group = top or group  # In a CSV, a merged cell is empty but for its first column.
        both = f"{group} {bottom}"
        field = form.names.get(top)
        if bottom and (form.names.get(both) or bottom.isdecimal()):
            labels.append(both)
        elif field and not form.fields[field].repeats and not form.names.get(bottom):
            labels.append(top)
        else:
            labels.append(bottom or top)
    return labels
