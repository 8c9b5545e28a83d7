"""Drawing a report as a post for a forum, in Markdown or in BBCode.

A report is a list of blocks, such as headings, sentences and tables. A post leaves out pictures.
"""

import re
from collections.abc import Callable, Sequence
from textwrap import dedent

from duel_agents.reports.blocks import Block, Cell, Heading, Matrix, Script, Table, Text
from duel_agents.reports.terminal import WIDE, as_table, draw_text, unfolded
from duel_env.common.text import printable

# What marks up anywhere; what would start a list, a rule or a link; and a list's number.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~#&$@]|^\s*[-+=]|:(?=//)|(?<=www)\.|(?<=\d)[.)](?=\s)")
# BBCode has no escape that all forums know, so brackets are swapped for ones that look alike.
_BRACKETS = str.maketrans("[]<>", "［］＜＞")


def draw_markdown(title: str, blocks: Sequence[Block]) -> str:
    """The post in Markdown, with the title as its first heading."""
    return _draw(_markdown, title, blocks)


def draw_bbcode(title: str, blocks: Sequence[Block]) -> str:
    """The post in BBCode, where a table is plain text in a `[code]` tag."""
    return _draw(_bbcode, title, blocks)


def _draw(markup: Callable[[Block], str], title: str, blocks: Sequence[Block]) -> str:
    """Join the blocks as `markup` writes each, with `Details` opened and matrices as tables."""
    shown = [*([Heading(title)] if title else []), *unfolded(blocks)]
    drawn = (markup(as_table(each) if isinstance(each, Matrix) else each) for each in shown)
    return "\n\n".join(filter(None, drawn)) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(text):
            return f"### {_escaped(text)}"
        case Text(text, is_aside):
            return f"*{_escaped(text)}*" if is_aside else _escaped(text)
        case Script(text):
            return "```\n" + "\n".join(map(printable, text.split("\n"))) + "\n```"
        case Table(header, rows, words):
            sides = [":--" if column in words else "--:" for column in range(len(header))]
            cells = [[_escaped(cell) for cell in row] for row in (header, *rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in (cells[0], sides, *cells[1:]))
    return ""


def _escaped(value: object) -> str:
    """A value's text, with a backslash before whatever Markdown would act on."""
    text = value.text if isinstance(value, Cell) else str(value)
    return _MARKDOWN.sub(lambda found: f"\\{found[0].strip()}", printable(text).strip())


def _bbcode(block: Block) -> str:
    text = draw_text([block], WIDE, details=False).translate(_BRACKETS)
    match block:
        case Heading():
            return f"[b]{text}[/b]"
        case Text(_, is_aside):
            return f"[i]{text}[/i]" if is_aside else text
        case Script():
            return f"[code]{dedent(text)}[/code]"
    return text and f"[code]\n{text}\n[/code]"
