"""Reading sheets from a grid of cells, such as a CSV file or a workbook's tab.

A "sheet" is one record, such as a hero, as a mapping from labels to the text of its cells. A grid
has either a sheet in each row under a header, or a sheet in each column beside a column of labels.
In the second case a "block" is a run of rows that gives each field once. Titles and totals are
skipped. Each sheet comes with its "place", such as "row 3", for messages.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise, zip_longest
from string import ascii_uppercase
from typing import TypeAlias

from duel_env.common.errors import Faults, InputError, located, warn
from duel_env.common.language import tr
from duel_env.common.text import fold, quote
from duel_env.parsing.fields import Form
from duel_env.parsing.headers import MOST_COLUMNS, Header, Row, from_header, has_labels, is_header

Placed: TypeAlias = tuple[str, dict[str, str]]  # A sheet's place, and the sheet.

# The labels of a row or a column that sums up the others.
_SUMMARIES = {"total", "totaux", "sum", "somme", "average", "mean", "moyenne"}
# What stands above the labels, where the first row has the names.
_CORNERS = {"", "stat", "stats", "statistique", "carac", "caracteristique", "attribute", "attribut"}
_FIGURE = re.compile(r"[\d\s.,]+")


class _RepeatedKey(str):
    """The key of a column whose label an earlier column has too, such as "Notes #2"."""

    label: str

    def __new__(cls, label: str, number: int) -> "_RepeatedKey":
        key = super().__new__(cls, f"{label} #{number}")
        key.label = label
        return key


def read_grid(
    rows: Iterable[Row], header: Header, form: Form, faults: Faults, advice: str = ""
) -> Iterator[Placed]:
    """The sheets of a grid, each with its place.

    Args:
        rows: The rows that hold something.
        header: What `find_header` found in them.
        form: The schema of the sheets.
        faults: Gathers what is wrong with single rows or columns, which are then left out.
        advice: Ends the message about a cell that lies outside the table.

    Raises:
        InputError: If a header lacks a field or repeats one, or the table is too wide.
    """
    if header.is_row:
        return _by_row(from_header(iter(rows), header.place, form), form, faults, advice)
    return _by_column(list(rows), header.place, form, faults, advice)


def _by_row(rows: Iterator[Row], form: Form, faults: Faults, advice: str) -> Iterator[Placed]:
    """Read a sheet from each row. Tables may be stacked, each with its own title and header."""
    keys: list[str] = []
    past_the_end: Row = (0, [])  # So that the last row has one below it too.
    for (number, cells), (_, below) in pairwise(chain(rows, [past_the_end])):
        filled = [cell for cell in cells if cell]
        if not keys or is_header(cells, form):
            keys = _row_keys(number, cells, form)
            continue
        if len(filled) == 1 and _is_title(filled[0], below, form):
            continue
        if _is_summary(filled):
            warn(tr("row {number}: skipped the {label} row", number=number, label=quote(filled[0])))
        elif extra := [cell for cell in cells[len(keys) :] if cell]:
            faults.add(
                tr(
                    "row {number}: {extra} is beyond the last column{advice}",
                    number=number,
                    extra=quote(extra[0]),
                    advice=advice,
                )
            )
        else:
            yield tr("row {number}", number=number), _sheet(keys, cells)


def _is_title(text: str, below: Sequence[str], form: Form) -> bool:
    """Whether a row's only cell is a comment, or the title of the table below it."""
    return text.startswith("#") or is_header(below, form)


def _row_keys(number: int, header: list[str], form: Form) -> list[str]:
    """The checked keys that a header row gives to the sheets under it."""
    _check_width(header)
    names = _numbered(header, form)
    _check_labels(names, tr("row {number} (the header)", number=number), form)
    return names


def _by_column(
    rows: Sequence[Row], label_column: int, form: Form, faults: Faults, advice: str
) -> Iterator[Placed]:
    """Read a sheet from each column of each block. `label_column` is an index from 0."""
    before_labels = {number: cells[:label_column] for number, cells in rows}
    from_labels = [
        (number, cells[label_column:]) for number, cells in rows if any(cells[label_column:])
    ]
    for block in blocks_of(from_labels, form):
        for index, column in _columns_of(block, before_labels, label_column):
            if index == label_column or has_labels(column, form):
                # Sheets that stand side by side may each have their own labels.
                keys = _column_keys(column, block, form)
                continue
            place = tr("column {index}", index=column_letters(index))
            filled = [cell for cell in column if cell]
            if len(block) < len(from_labels):
                place = tr("{place} from row {row}", place=place, row=_row_numbers(block)[0])
            if filled and _is_summary(filled):
                warn(tr("{place}: skipped the {label} column", place=place, label=quote(filled[0])))
            elif len(filled) == 1:
                faults.add(
                    tr(
                        "{place}: {label} stands alone in its column{advice}",
                        place=place,
                        label=quote(filled[0]),
                        advice=advice,
                    )
                )
            elif filled:
                yield place, _sheet(keys, column)


def _columns_of(
    block: Sequence[Row], before_labels: Mapping[int, list[str]], label_column: int
) -> list[tuple[int, Sequence[str]]]:
    """A block's columns with their indices: the labels, any sheets left of them, then the rest.

    The rows of `block` start at the labels. `before_labels` has their other cells, by row number.
    """
    right_rows = [cells for _, cells in block]
    for cells in right_rows:
        _check_width(cells)
    labels, *right = enumerate(zip_longest(*right_rows, fillvalue=""), start=label_column)
    left_rows = [before_labels[number] for number in _row_numbers(block)]
    left = [
        (index, column)
        for index, column in enumerate(zip(*left_rows, strict=True))
        if _has_sheet(index, column)
    ]
    return [labels, *left, *right]


def _row_numbers(rows: Sequence[Row]) -> list[int]:
    return [number for number, _ in rows]


def _has_sheet(index: int, column: Sequence[str]) -> bool:
    """Whether a column left of the labels holds a sheet, which has both figures and words.

    A column of only one kind numbers or groups the labels, and is skipped with a warning.
    """
    figures = [bool(_FIGURE.fullmatch(cell)) for cell in column if cell]
    if figures and (all(figures) or not any(figures)):
        warn(
            tr("skipped column {index}, which comes before the labels", index=column_letters(index))
        )
    return any(figures) and not all(figures)


def _column_keys(labels: Sequence[str], block: Sequence[Row], form: Form) -> list[str]:
    """The checked keys that a column of labels gives to the sheets beside it."""
    names = _numbered(labels, form)
    if fold(names[0]) in _CORNERS and "name" not in form.meanings(names).values():
        names[0] = "name"
    numbers = _row_numbers(block)
    _check_labels(names, tr("rows {first} to {last}", first=numbers[0], last=numbers[-1]), form)
    return [name or unnamed("row", number) for name, number in zip(names, numbers, strict=True)]


def blocks_of(rows: Sequence[Row], form: Form) -> list[list[Row]]:
    """Cut rows that each start with a label into blocks that each give a field once.

    A block starts wherever the first field comes again. But if exactly one gap of empty rows lies
    before each such repeat, blocks start at the gaps, and may give their fields in any order.
    """
    # A row with no value and an unknown label is a title.
    rows = [(number, cells) for number, cells in rows if any(cells[1:]) or form.names.get(cells[0])]
    fields = [form.names.get(cells[0]) for _, cells in rows]
    first_field = next(filter(None, fields), None)
    if first_field is None:
        return []
    repeats = [index for index, field in enumerate(fields) if field == first_field]
    numbers = _row_numbers(rows)
    gaps = [index for index in range(1, len(rows)) if numbers[index] > numbers[index - 1] + 1]
    gaps_fit = len(gaps) == len(repeats) - 1 and all(
        before < gap <= after for gap, (before, after) in zip(gaps, pairwise(repeats), strict=True)
    )
    cuts = gaps if gaps_fit else repeats[1:]
    return [list(rows[start:end]) for start, end in pairwise([0, *cuts, len(rows)])]


def pasted_sheet(block: Sequence[Row], form: Form) -> Placed:
    """A sheet and its place, from rows of a label and a value."""
    labels, values = zip(*(cells for _, cells in block), strict=True)
    names = _numbered(labels, form)
    place = tr("line {number}", number=_row_numbers(block)[0])
    _check_labels(names, place, form)
    return place, _sheet(names, values)


def _sheet(keys: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    """Pair keys with cells. An empty cell stays, since its key may decide what another means."""
    sheet: dict[str, str] = {}
    counts: dict[str, int] = {}
    for number, (key, cell) in enumerate(zip(keys, cells, strict=False), start=1):
        if not key:
            if cell:
                sheet[unnamed("column", number)] = cell
            continue
        name = key
        while name in sheet:  # Numbered by count and not by column, so that stacked tables agree.
            counts[key] = counts.get(key, 1) + 1
            name = _RepeatedKey(key, counts[key])
        sheet[name] = cell
    return sheet


def unnamed(line: str, number: int) -> str:
    """The key of a cell with no label. It is matched and saved, so it is never translated."""
    return " ".join((line, str(number)))


def label_of(key: str) -> str:
    """A column's header, without the number that tells it from an earlier one of that name."""
    return key.label if isinstance(key, _RepeatedKey) else key


def _numbered(labels: Sequence[str], form: Form) -> list[str]:
    """The labels, with a number after each repeat of a field that may have several columns."""
    names = []
    seen = set[str]()
    for number, label in enumerate(labels, start=1):
        field = form.names.get(label)
        names.append(f"{label} #{number}" if field in seen else label)
        if field and form.fields[field].repeats:
            seen.add(field)
    return names


def _is_summary(filled: Sequence[str]) -> bool:
    """Whether a line's filled cells are a label such as "Total", and then only figures."""
    others = (cell for cell in filled if cell != filled[0])  # Its label may be a merged cell.
    return fold(filled[0]) in _SUMMARIES and all(map(_FIGURE.fullmatch, others))


def _check_labels(names: Sequence[str], place: str, form: Form) -> None:
    """Check a header once, rather than for every sheet under it."""
    with located(place):
        form.check_names(list(filter(None, names)), form.meanings(names))


def _check_width(cells: Sequence[str]) -> None:
    if any(cells[MOST_COLUMNS:]):
        raise InputError(
            tr(
                "the table has more than the limit of {most_columns:,} columns",
                most_columns=MOST_COLUMNS,
            )
        )


def column_letters(index: int) -> str:
    """A spreadsheet's name for the column at an index from 0: A to Z, then AA, AB and so on."""
    rounds, letter = divmod(index, len(ascii_uppercase))
    prefix = column_letters(rounds - 1) if rounds > 0 else ""
    return prefix + ascii_uppercase[letter]
