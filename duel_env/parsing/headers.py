"""Finding the header of a grid of cells: one row or two, or a column of labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeAlias

from duel_env.common.errors import InputError, warn
from duel_env.common.language import tr
from duel_env.parsing.fields import Form

MOST_COLUMNS = 1_000

Row: TypeAlias = tuple[int, list[str]]  # Its number as a spreadsheet shows it. It holds something.

_ROWS_ABOVE_HEADER = 100
_COLUMNS_BEFORE_HEADER = 10
_LEAST_NAMED = 2
_LABELS_AGAIN = 4  # A sheet's own cells may name a few fields by chance.


class Header(NamedTuple):
    named: int  # Fields.
    is_row: bool
    place: int  # A row's number, or a column's index.


def find_header(rows: Iterable[Row], form: Form) -> Header | None:
    """The row, or else column, that names the most fields; or the first, if tables follow it."""
    top = list(islice(rows, _ROWS_ABOVE_HEADER))
    columns = zip_longest(*(cells[:_COLUMNS_BEFORE_HEADER] for _, cells in top), fillvalue="")
    lines: list[tuple[bool, int, Sequence[str]]] = [(True, n, c[:MOST_COLUMNS]) for n, c in top]
    lines += [(False, index, cells) for index, cells in enumerate(columns)]
    found = [Header(form.count_named(cells), is_row, place) for is_row, place, cells in lines]
    best = max(found, key=lambda header: header.named, default=None)
    if best is None or best.named < _LEAST_NAMED:
        return None
    firsts = (
        place
        for is_row, place, cells in lines
        if is_row == best.is_row and (is_header if is_row else has_labels)(cells, form)
    )
    return best._replace(place=min(best.place, next(firsts, best.place)))


def is_header(cells: Sequence[str], form: Form) -> bool:
    words = set(cells)
    return not form.lacks_fields(words) and form.count_named(words) >= _LEAST_NAMED


def has_labels(column: Sequence[str], form: Form) -> bool:
    return form.count_named(column) >= _LABELS_AGAIN or is_header(column, form)


def no_header(form: Form) -> InputError:
    required = ", ".join(name for name, field in form.fields.items() if field.required)
    return InputError(
        tr("found no header row: it should name the columns {required}", required=required)
    )


def from_header(rows: Iterator[Row], place: int, form: Form) -> Iterator[Row]:
    """A header that lacks fields may take two rows, as with "Mana" over "max" and "vitesse"."""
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
        if not form.lacks_fields(joined := _joined(above, header, form)):
            header = joined
        elif below and not form.lacks_fields(joined := _joined(header, below[0][1], form)):
            header = joined
            below = []
    return chain([(place, header)], below, rows)


def _joined(upper: list[str], lower: list[str], form: Form) -> list[str]:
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
