"""Drawing a report as plain text.

A report is a list of blocks, such as headings, sentences and tables. Those that only a page can
show, such as pictures, are left out.
"""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from textwrap import fill

from duel_agents.reports.blocks import Block, Cell, Details, Heading, Matrix, Script, Table, Text
from duel_env.common.language import tr
from duel_env.common.text import printable, shorten_apart

WIDE = 400  # A file or a pipe has no edge to wrap at.
_WIDEST_MATRIX = 12  # Columns. A sentence takes the place of a wider one.


def draw_text(blocks: Sequence[Block], width: int | None, details: bool) -> str:
    """The blocks as text, with blank lines between them, but for sentences of one paragraph.

    Args:
        blocks: What to draw.
        width: The characters that a table must fit in. None is the terminal's width.
        details: Whether to show what is inside `Details` blocks.
    """
    lines: list[str] = []
    last: Block | None = None
    for block in unfolded(blocks) if details else blocks:
        if not (drawn := _lines_of(block, width)):
            continue
        is_same_paragraph = (
            isinstance(block, Text) and isinstance(last, Text) and block.is_aside == last.is_aside
        )
        if lines and not is_same_paragraph:
            lines.append("")
        lines = lines + drawn
        last = block
    return "\n".join(lines)


def unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks, with each `Details` replaced by those that it holds."""
    for block in blocks:
        yield from block.blocks if isinstance(block, Details) else [block]


def _lines_of(block: Block, width: int | None) -> list[str]:
    """A block's lines, with control characters spelled out. It has none if it is not shown."""
    match block:
        case Heading(text) | Text(text):
            return [printable(text)]
        case Script(text):
            return [f"    {printable(line)}" for line in text.split("\n")]
        case Table():
            return _table_lines(block, width)
        case Matrix() if len(block.columns) <= _WIDEST_MATRIX:
            return _table_lines(as_table(block), width)
        case Matrix():
            told = tr(
                "The table of each pair's score is left out here: it has {count:,} columns.",
                count=len(block.columns),
            )
            return [told]
    return []


def as_table(matrix: Matrix) -> Table:
    """A matrix as a table of percentages. If its rows are also its columns, letters name those."""
    columns = shorten_apart(matrix.columns, 8)
    names = list(matrix.rows)
    if matrix.rows == matrix.columns:
        columns = list(map(_column_name, range(len(names))))  # Not ranks, which may be tied.
        names = [f"{key} {name}" for key, name in zip(columns, names, strict=True)]
    rows = [
        [name, *("-" if score is None else f"{100 * score:.0f}" for score in scores)]
        for name, scores in zip(names, matrix.scores, strict=True)
    ]
    return Table([tr("score in %, against"), *columns], rows)


def _column_name(index: int) -> str:
    """A to Z, and then AA, AB and so on, as in a spreadsheet."""
    before, last = divmod(index, len(ascii_uppercase))
    return (_column_name(before - 1) if before else "") + ascii_uppercase[last]


def _table_lines(table: Table, width: int | None) -> list[str]:
    """A table's lines, as Rich lays them out."""
    from rich import box, console, table as tables, text

    def plain(cell: object, indent: str = "") -> text.Text:
        lines = (cell.text if isinstance(cell, Cell) else str(cell)).split("\n")
        return text.Text(indent + "\n".join(map(printable, lines)))

    drawn = tables.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, name in enumerate(table.header):
        if index in table.words:
            drawn.add_column(plain(name), overflow="fold")
        else:
            drawn.add_column(plain(name), justify="right", no_wrap=True)
    indent = ""
    for first, *rest in table.rows:
        if rest:
            drawn.add_row(plain(first, indent), *map(plain, rest))
        else:
            drawn.add_row(plain(f"{first}:"))
            indent = "  "
    # Plain text, whatever stdout is and whatever FORCE_COLOR says: it may be a part of a post.
    screen = console.Console(width=width, color_system=None, force_terminal=False)
    if screen.measure(drawn, options=screen.options.update_width(WIDE)).maximum > screen.width:
        # Numbers never wrap, so a long header above them would take the room of the words.
        for column in drawn.columns:
            if column.no_wrap:
                widest = max((len(str(cell)) for cell in column.cells), default=0)
                header = fill(str(column.header), max(widest, 1), break_long_words=False)
                column.header = text.Text(header)
    with screen.capture() as capture:
        screen.print(drawn)
    return [line.rstrip() for line in capture.get().splitlines()]
