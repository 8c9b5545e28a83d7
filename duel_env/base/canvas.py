"""What the pictures of both games are drawn with."""

from functools import cache
from itertools import groupby
from operator import itemgetter

from PIL import Image, ImageDraw, ImageFont

from duel_env.common.fonts import USUAL_FACE, drawable, fonts_for, own_font

# Multiples of 16, as video encoders like.
WIDTH = 640
HEIGHT = 400
PAPER = "#f7f8fa"
INK = "#1c2330"
FAINT = "#566070"
TRACK = "#dde1e8"

_MOST_TEXT_LINES = 29


def draw_text(text: str) -> Image.Image:
    """The last lines of `text` that fit, for a game that has no picture of its own."""
    image = Image.new("RGB", (WIDTH + 160, HEIGHT + 80), PAPER)
    pen = ImageDraw.Draw(image)
    for number, line in enumerate(text.split("\n")[-_MOST_TEXT_LINES:]):
        write_text(pen, (12, 8 + 16 * number), line[:200], 13, INK, "la", "DejaVuSansMono")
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
    """`anchor` is Pillow's. Each run of characters is in a font that has them."""
    runs = _runs(text, size, face)
    x = at[0] - "lmr".index(anchor[0]) / 2 * sum(font.getlength(run) for run, font in runs)
    for run, font in runs:
        pen.text((x, at[1]), run, colour, font, f"l{anchor[1]}")
        x += font.getlength(run)


def text_width(text: str, size: int) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size, USUAL_FACE))


def _runs(text: str, size: int, face: str) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    if text.isascii():
        return [(text, _load_font(own_font(face), size))]
    text = drawable(text)
    by_font = groupby(zip(text, fonts_for(text, face), strict=True), key=itemgetter(1))
    return [("".join(map(itemgetter(0), run)), _load_font(path, size)) for path, run in by_font]


@cache
def _load_font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
