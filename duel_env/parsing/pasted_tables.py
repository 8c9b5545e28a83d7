"""Reading tables pasted from a forum or a terminal: in BBCode, Markdown or aligned columns.

Each kind of table is first cut into a grid of cells. `grids.py` then reads the "sheets" in it,
which are records such as heroes, whose schema is a `Form`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise, takewhile
from typing import NamedTuple, TypeAlias

from rich.cells import cell_len

from duel_env.common.errors import Faults, located, warn
from duel_env.common.language import tr
from duel_env.parsing.fields import Form
from duel_env.parsing.grids import Placed, read_grid
from duel_env.parsing.headers import Header, Row, find_header
from duel_env.parsing.markup import unescaped, unwrapped, without_bbcode, without_bullet

_Found: TypeAlias = tuple[int, list[list[str]]]  # A table's first line, and its cells.

_MOST_WARNINGS = 20
_MOST_ALIGNED = 30  # The columns of a table that only spaces align.

# What is inside a BBCode element, up to its closing tag or else the end of the text.
_BBCODE_ELEMENT = r"\[{name}(?:[= ][^\[\]]*+)?\](.*?)(?:\[/{name}\]|\Z)"
_BBCODE_TABLE = re.compile(_BBCODE_ELEMENT.format(name="table"), re.IGNORECASE | re.DOTALL)
_BBCODE_ROW = re.compile(_BBCODE_ELEMENT.format(name="tr"), re.IGNORECASE | re.DOTALL)
_BBCODE_CELL = re.compile(_BBCODE_ELEMENT.format(name="t[dh]"), re.IGNORECASE | re.DOTALL)

_PIPE = re.compile(r"(?<!\\)\|")  # One that is not escaped.
_ALIGNMENT_ROW = re.compile(r"(?=.*[-=–—])[-=–—:|+\s]++")  # As in |---|:-:|, under a header.
_TYPED_PIPES = re.compile(r" \| |^\|.*\|$")  # A CSV with pipes has neither.
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)

_RULE = re.compile(r"\s*+─{10,}+\s*+")  # The line under a header in a terminal.
_ALIGNED_CELL = re.compile(r"\S++(?: \S++)*+")  # Two spaces end a cell.


class PastedTable(NamedTuple):
    """A table that was found in a text.

    Attributes:
        line: The line of the text that it starts on.
        rows: Its rows that hold something.
        header: Where its header is, or None if the table is about something else.
    """

    line: int
    rows: list[Row]
    header: Header | None

    @property
    def named(self) -> int:
        """How many fields its header names."""
        return self.header.named if self.header else 0


def find_tables(text: str, form: Form) -> list[PastedTable]:
    """Every table in a pasted text, with its header for sheets of this `form`."""
    lines = without_bbcode(text).split("\n")
    tables = []
    for line, grid in chain(_bbcode_tables(text), _markdown_tables(lines), _aligned_tables(lines)):
        rows = [(number, cells) for number, cells in enumerate(grid, start=1) if any(cells)]
        if rows:
            tables.append(PastedTable(line, rows, find_header(rows, form)))
    return tables


def read_tables(tables: Sequence[PastedTable], form: Form, faults: Faults) -> Iterator[Placed]:
    """The sheets of the tables, each with its place. A warning tells of a table that has none."""
    skipped = []
    for table in tables:
        label = tr("the table at line {number}", number=table.line)
        if table.header is None:
            skipped.append(label)
            continue
        with located(label):
            for place, sheet in read_grid(table.rows, table.header, form, faults):
                yield f"{label}, {place}", sheet
    for label in skipped[:_MOST_WARNINGS]:
        warn(tr("skipped {table}, which lacks a header", table=label))


def _bbcode_tables(text: str) -> Iterator[_Found]:
    line = 1
    position = 0
    for table in _BBCODE_TABLE.finditer(text):
        line += text.count("\n", position, table.start())
        position = table.start()
        rows = (_BBCODE_CELL.findall(row) for row in _BBCODE_ROW.findall(table[1]))
        yield line, [[without_bbcode(cell).strip() for cell in row] for row in rows]


def _markdown_tables(lines: Sequence[str]) -> Iterator[_Found]:
    """Tables with pipes. One ends at a line of text, or at an empty line before another header."""
    filled = [
        (number, _unquoted(line)) for number, line in enumerate(lines, start=1) if line.strip()
    ]
    for has_pipes, group in groupby(filled, key=lambda each: "|" in each[1]):
        if not has_pipes:
            continue
        numbers, texts = zip(*group, strict=True)
        rules = [index for index, text in enumerate(texts) if _ALIGNMENT_ROW.fullmatch(text)]
        if not rules and not any(map(_TYPED_PIPES.search, texts)):
            continue
        headers = [index - 1 for index in rules if index > 1]
        after_gaps = [index for index in headers if numbers[index] > numbers[index - 1] + 1]
        for start, end in pairwise([0, *after_gaps, len(texts)]):
            yield numbers[start], _markdown_cells(texts[start:end])


def _unquoted(line: str) -> str:
    """A row without the marks of a quotation. What looks like a bullet may be its first cell."""
    return without_bullet(line) if line.lstrip().startswith("> ") else line.strip()


def _markdown_cells(lines: Sequence[str]) -> list[list[str]]:
    rows = [_PIPE.split(line) for line in lines if not _ALIGNMENT_ROW.fullmatch(line)]
    if not any(row[0] for row in rows):  # Outer pipes, and not just an empty corner.
        rows = [row[1:] for row in rows]
    return [[unescaped(unwrapped(_LINE_BREAK.sub("\n", cell))) for cell in row] for row in rows]


def _aligned_tables(lines: Sequence[str]) -> Iterator[_Found]:
    """Tables as `duel heroes` prints them: a header, a rule, and rows up to an empty line."""
    for number, line in enumerate(lines):
        if number and _RULE.fullmatch(line):
            header_line = lines[number - 1]
            header = _with_spans(header_line)
            below = (lines[index] for index in range(number + 1, len(lines)))
            rows = takewhile(lambda row: row.strip() and not _RULE.fullmatch(row), below)
            if 1 < len(header) <= _MOST_ALIGNED:
                yield number, [_cells_under(header, row) for row in (header_line, *rows)]


def _with_spans(line: str) -> list[tuple[str, range]]:
    """The cells of a line, each with the columns of a terminal that it takes."""
    cells = []
    position = 0
    column = 0
    for cell in _ALIGNED_CELL.finditer(line):
        start = column + cell.start() - position
        position = cell.end()
        column = start + cell_len(cell[0])
        cells.append((cell[0], range(start, column)))
    return cells


def _cells_under(header: Sequence[tuple[str, range]], line: str) -> list[str]:
    """A line's cells. Each text goes under the label that it overlaps most, so some stay empty."""
    cells = [""] * len(header)
    for text, span in _with_spans(line):
        overlaps = [min(span.stop, own.stop) - max(span.start, own.start) for _, own in header]
        index = overlaps.index(max(overlaps))
        cells[index] = f"{cells[index]}  {text}".strip()
    return cells
