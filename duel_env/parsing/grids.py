"""Sheets from a grid of cells: a sheet a row under a header, or a sheet a column beside one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, zip_longest
from typing import TypeAlias

from duel_env.common.errors import Faults, InputError, located, warn
from duel_env.common.language import tr
from duel_env.common.text import fold, quote
from duel_env.parsing.fields import Form
from duel_env.parsing.headers import MOST_COLUMNS, Header, Row, from_header, has_labels, is_header

Placed: TypeAlias = tuple[str, dict[str, str]]

_SUMMARIES = {"total", "totaux", "sum", "somme", "average", "mean", "moyenne"}
# What stands above the labels, where the first row has the names.
_CORNERS = {"", "stat", "stats", "statistique", "carac", "caracteristique", "attribute", "attribut"}
_FIGURE = re.compile(r"[\d\s.,]+")


class _Twin(str):
    """The key of a column whose header an earlier one has too."""

    label: str

    def __new__(cls, label: str, number: int) -> "_Twin":
        twin = super().__new__(cls, f"{label} #{number}")
        twin.label = label
        return twin


def read_grid(
    rows: Iterable[Row], header: Header, form: Form, faults: Faults, advice: str = ""
) -> Iterator[Placed]:
    """`advice` is for a row that has more cells than the header."""
    if header.is_row:
        return _by_row(from_header(iter(rows), header.place, form), form, faults, advice)
    return _by_column(list(rows), header.place, form, faults, advice)


def _by_row(rows: Iterator[Row], form: Form, faults: Faults, advice: str) -> Iterator[Placed]:
    """Tables may be stacked, each with a title and a header of its own."""
    keys: list[str] = []
    for (number, cells), (_, below) in pairwise(chain(rows, [(0, [])])):
        filled = [cell for cell in cells if cell]
        if not keys or is_header(cells, form):
            keys = _columns(number, cells, form)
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
    return text.startswith("#") or is_header(below, form)


def _columns(number: int, header: list[str], form: Form) -> list[str]:
    _check_width(header)
    names = _numbered(header, form)
    _check_labels(names, tr("row {number} (the header)", number=number), form)
    return names


def _by_column(
    rows: Sequence[Row], first: int, form: Form, faults: Faults, advice: str
) -> Iterator[Placed]:
    before = {n: cells[:first] for n, cells in rows}
    beside = [(n, cells[first:]) for n, cells in rows if any(cells[first:])]
    for block in blocks_of(beside, form):
        for _, cells in block:
            _check_width(cells)
        labels, *right = enumerate(zip_longest(*(c for _, c in block), fillvalue=""), first)
        left = enumerate(zip(*(before[n] for n, _ in block), strict=True))
        for index, column in (labels, *(each for each in left if _has_sheet(*each)), *right):
            if index == first or has_labels(column, form):
                keys = _keys(column, block, form)  # Sheets side by side each have their labels.
                continue
            place = tr("column {index}", index=column_letters(index))
            filled = [cell for cell in column if cell]
            if len(block) < len(beside):
                place = tr("{place} from row {row}", place=place, row=block[0][0])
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


def _has_sheet(index: int, column: Sequence[str]) -> bool:
    """Whether a column before the labels holds a sheet, and does not number or group them."""
    figures = [bool(_FIGURE.fullmatch(cell)) for cell in column if cell]
    if figures and (all(figures) or not any(figures)):
        warn(
            tr("skipped column {index}, which comes before the labels", index=column_letters(index))
        )
    return any(figures) and not all(figures)


def _keys(labels: Sequence[str], block: Sequence[Row], form: Form) -> list[str]:
    names = _numbered(labels, form)
    if fold(names[0]) in _CORNERS and "name" not in form.meanings(names).values():
        names[0] = "name"
    _check_labels(
        names,
        tr("rows {first} to {last}", first=block[0][0], last=block[-1][0]),
        form,
    )
    return [name or unnamed("row", row[0]) for name, row in zip(names, block, strict=True)]


def blocks_of(rows: Sequence[Row], form: Form) -> list[list[Row]]:
    """Cut rows that each start with a label into sheets: at the gaps, or at the first field."""
    rows = [row for row in rows if any(row[1][1:]) or form.names.get(row[1][0])]  # No title.
    fields = [form.names.get(cells[0]) for _, cells in rows]
    if (lead := next(filter(None, fields), None)) is None:
        return []
    starts = [i for i, field in enumerate(fields) if field == lead]
    gaps = [i for i in range(1, len(rows)) if rows[i][0] > rows[i - 1][0] + 1]
    if len(gaps) == len(starts) - 1 and all(
        before < gap <= after for before, gap, after in zip(starts, gaps, starts[1:], strict=False)
    ):
        starts[1:] = gaps  # So a sheet may give its fields in another order.
    starts[0] = 0
    return [list(rows[a:b]) for a, b in zip(starts, [*starts[1:], len(rows)], strict=True)]


def pasted_sheet(block: Sequence[Row], form: Form) -> Placed:
    """A sheet and its place, from rows of a label and a value."""
    labels, values = zip(*(cells for _, cells in block), strict=True)
    names = _numbered(labels, form)
    place = tr("line {number}", number=block[0][0])
    _check_labels(names, place, form)
    return place, _sheet(names, values)


def _sheet(keys: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    """Empty cells stay, for what their names say of the others."""
    sheet: dict[str, str] = {}
    counts: dict[str, int] = {}
    for number, (key, cell) in enumerate(zip(keys, cells, strict=False), 1):
        if not key:
            sheet.update({unnamed("column", number): cell} if cell else {})
            continue
        name = key
        while name in sheet:  # By count, not place, so that stacked tables agree.
            counts[key] = counts.get(key, 1) + 1
            name = _Twin(key, counts[key])
        sheet[name] = cell
    return sheet


def unnamed(line: str, number: int) -> str:
    """The key of a cell with no label. It is matched and saved, so it is never translated."""
    return " ".join((line, str(number)))


def label_of(key: str) -> str:
    """A column's header, without the number that tells it from an earlier one of that name."""
    return key.label if isinstance(key, _Twin) else key


def _numbered(labels: Sequence[str], form: Form) -> list[str]:
    """Tell apart the columns of a field that may have several."""
    names = []
    seen = set[str]()
    for number, label in enumerate(labels, 1):
        field = form.names.get(label)
        names.append(f"{label} #{number}" if field in seen else label)
        if field and form.fields[field].repeats:
            seen.add(field)
    return names


def _is_summary(filled: Sequence[str]) -> bool:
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
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
