"""Taking a forum's BBCode and Markdown off pasted text.

A Markdown or BBCode library would also take the marks out of names such as `*Star*` and
`[ABC] Bob`. Here a mark is dropped only where it can hardly be part of a name.
"""

import re
from collections import defaultdict

# A BBCode tag, such as [b], [/b], [color=red] or [*].
_TAG = re.compile(r"\[(?P<slash>/?)(?P<name>\*|[a-z][a-z0-9]{0,11})(?:[= :][^\[\]\n]*+)?\]", re.I)
_PICTURE = re.compile(r"\[img[^\[\]\n]*+\][^\[\]\n]*+\[/img\]", re.IGNORECASE)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+m")  # A terminal's.
# These count without a closing tag: they need none, or the copy stopped short of it.
_LONE_TAGS = {"*", "br", "hr", "list", "quote"}
# These stand for a line break.
_LINE_TAGS = {*_LONE_TAGS, "code", "li", "p", "td", "th"}

_BULLETS = re.compile(r"(?:\s*+(?:[>•◦▪‣●○■]|(?:[-–—*+·]|\d{1,3} ?[-.)/])(?=\s)))*+\s*+")
# Markdown around a whole value: bold, code, italics around a figure, or a link.
_WRAPPED = re.compile(
    r"\*\*(?P<bold>.+)\*\*"
    r"|`(?P<code>[^`]+)`"
    r"|(?P<marks>\*|__?)(?P<figure>\d[\d\s.,]*+)(?P=marks)"
    r"|\[(?P<link>.+)\]\(https?://[^\s()]++\)"
)
_DEEPEST_WRAPPING = 2  # As for a link in bold.
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")  # A backslash before ASCII punctuation.


def without_bbcode(text: str) -> str:
    """The text without its tags and colours. One that is never closed, as in "[ABC] Bob", stays."""
    text = _PICTURE.sub("", _COLOUR_CODE.sub("", text))
    pieces = []
    position = 0
    is_line_empty = True
    for tag in _tags(text):
        piece = text[position : tag.start()]
        pieces.append(piece)
        position = tag.end()
        _, line_end, last_line = piece.rpartition("\n")
        is_line_empty = (is_line_empty or bool(line_end)) and not last_line.strip()
        ends_line = text.startswith("\n", position)
        if tag["name"].lower() in _LINE_TAGS and not ends_line and not is_line_empty:
            pieces.append("\n")
            is_line_empty = True
    return "".join(pieces) + text[position:]


def _tags(text: str) -> list[re.Match[str]]:
    """The brackets that are BBCode, in the order of the text."""
    tags = []
    unclosed: dict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in _TAG.finditer(text):
        name = tag["name"]
        if name.lower() in _LONE_TAGS:
            tags.append(tag)
        elif not tag["slash"]:
            unclosed[name].append(tag)
        else:
            tags.append(tag)
            # The same case first, for [b][B] Bob[/b].
            if openers := unclosed[name] or unclosed[name.swapcase()]:
                tags.append(openers.pop())
    return sorted(tags, key=lambda tag: tag.start())


def without_bullet(line: str) -> str:
    """A line without the bullets, the number or the marks of a quotation that it starts with."""
    return _BULLETS.sub("", line, count=1).rstrip()


def unwrapped(value: str) -> str:
    """A value without the bold, code or link that covers all of it.

    Italics are dropped only around a figure, since names are often written so.
    """
    value = value.strip()
    for _ in range(_DEEPEST_WRAPPING):
        if found := _WRAPPED.fullmatch(value):
            value = (found["bold"] or found["code"] or found["figure"] or found["link"]).strip()
    return value


def unescaped(markdown: str) -> str:
    """Markdown without the backslashes that protect its punctuation."""
    return _ESCAPE.sub(r"\1", markdown)
