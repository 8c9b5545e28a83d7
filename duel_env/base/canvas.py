"""The size, colours and text drawing that the `rgb_array` frames of both games share.

Pillow draws a string in one font, and a hero's name may be in any script. So text is cut into
"runs" of characters that one installed font can draw.
"""

from functools import cache
from itertools import groupby
from operator import itemgetter

from PIL import Image, ImageDraw, ImageFont

from duel_env.common.fonts import USUAL_FACE, drawable, fonts_for, own_font

# A frame's size in pixels. Video encoders prefer multiples of 16.
WIDTH = 640
HEIGHT = 400
PAPER = "#f7f8fa"
INK = "#1c2330"
FAINT = "#566070"
TRACK = "#dde1e8"

# The layout of a frame that shows only text. Sizes are in pixels.
_TEXT_FRAME = (WIDTH + 160, HEIGHT + 80)
_LEFT_MARGIN = 12
_TOP_MARGIN = 8
_LINE_HEIGHT = 16
_FONT_SIZE = 13
_MOST_TEXT_LINES = 29
_LONGEST_LINE = 200  # Characters.

# The share of a text's width that lies left of its anchor: left, middle or right.
_SHARE_BEFORE_ANCHOR = {"l": 0.0, "m": 0.5, "r": 1.0}


def draw_text(text: str) -> Image.Image:
    """The last lines of `text` that fit, for a game that has no picture of its own."""
    image = Image.new("RGB", _TEXT_FRAME, PAPER)
    pen = ImageDraw.Draw(image)
    for number, line in enumerate(text.split("\n")[-_MOST_TEXT_LINES:]):
        at = (_LEFT_MARGIN, _TOP_MARGIN + _LINE_HEIGHT * number)
        shown = line[:_LONGEST_LINE]
        write_text(pen, at, shown, _FONT_SIZE, INK, anchor="la", face="DejaVuSansMono")
    return image


def write_text(
    pen: ImageDraw.ImageDraw,
    at: tuple[float, float],
    text: str,
    size: int,
    colour: str,
    anchor: str = "lm",
    face: str = USUAL_FACE,
) -> None:
    """Draw one line of text, with each character in a font that has it.

    `anchor` is Pillow's two-letter code for the point of the text that is placed `at`.
    """
    runs = _runs(text, size, face)
    width = sum(font.getlength(run) for run, font in runs)
    horizontal, vertical = tuple(anchor)
    x, y = at
    x -= _SHARE_BEFORE_ANCHOR[horizontal] * width
    for run, font in runs:
        pen.text((x, y), run, fill=colour, font=font, anchor=f"l{vertical}")
        x += font.getlength(run)


def text_width(text: str, size: int) -> float:
    """The width in pixels that `write_text` gives the text in the usual face."""
    return sum(font.getlength(run) for run, font in _runs(text, size, USUAL_FACE))


def _runs(text: str, size: int, face: str) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """Cut the text into runs of characters that share a font, each with that font."""
    if text.isascii():
        return [(text, _load_font(own_font(face), size))]
    text = drawable(text)
    by_font = groupby(zip(text, fonts_for(text, face), strict=True), key=itemgetter(1))
    runs = []
    for path, pairs in by_font:
        run = "".join(character for character, _ in pairs)
        runs.append((run, _load_font(path, size)))
    return runs


@cache
def _load_font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
