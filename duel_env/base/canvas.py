"""What the pictures of both games are drawn with."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 640, 400  # Multiples of 16, as video encoders like.
PAPER, INK, FAINT, TRACK = "#f7f8fa", "#1c2330", "#566070", "#dde1e8"

_MOST_TEXT_LINES = 29


def draw_text(text: str) -> Image.Image:
    """The last lines of `text` that fit, for a game that has no picture of its own."""
    image = Image.new("RGB", (WIDTH + 160, HEIGHT + 80), PAPER)
    pen = ImageDraw.Draw(image)
    for number, line in enumerate(text.split("\n")[-_MOST_TEXT_LINES:]):
        pen.text((12, 8 + 16 * number), line[:200], INK, load_font(13, "DejaVuSansMono"))
    return image


@cache
def load_font(size: int, face: str = "DejaVuSans") -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """A font of Matplotlib's, found without importing it: Pillow's own font has no accents."""
    package = find_spec("matplotlib")
    if package is not None and package.origin is not None:
        path = Path(package.origin).parent / f"mpl-data/fonts/ttf/{face}.ttf"
        if path.exists():
            return ImageFont.truetype(path, size)
    return ImageFont.load_default(size)
