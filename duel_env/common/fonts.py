"""Finding a font for each character of a name, which may be in any script.

Pictures use DejaVu, which comes with Matplotlib and is called our "own" font here. For a character
that it lacks, the fonts installed on the system are searched.
"""

from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from duel_env.common.errors import warn

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

USUAL_FACE = "DejaVuSans"

_BOX = "□"
_STYLES = ("bold", "italic", "oblique", "light", "thin")
_FREETYPE = Lock()  # An open font is for one thread at a time.


@cache
def own_font(face: str = USUAL_FACE) -> str:
    """The path of a font that comes with Matplotlib, found without importing that."""
    package = find_spec("matplotlib")
    folder = Path(package.origin or "").parent if package else Path()
    return str(folder / f"mpl-data/fonts/ttf/{face}.ttf")


def drawable(text: str) -> str:
    """The text with a box for each character that no installed font has, and a warning of it."""
    with _FREETYPE:
        shown = "".join(each if _font_with(each, USUAL_FACE) else _BOX for each in text)
    if shown != text:
        told = "no installed font has all the characters of a name, so a picture shows boxes"
        warn(f"{told}: install one, such as Noto")
    return shown


def fonts_for(text: str, face: str = USUAL_FACE) -> list[str]:
    """The file of a font for each character."""
    with _FREETYPE:
        return [_font_with(character, face) or own_font(face) for character in text]


@cache
def _font_with(character: str, face: str) -> str | None:
    """The path of the first font that can draw the character, or None if none can."""
    own = own_font(face)
    if character.isascii() or not character.isprintable() or _has(own, character):
        return own
    return next((path for path in (own_font(), *_installed()) if _has(path, character)), None)


def _has(path: str, character: str) -> bool:
    with suppress(RuntimeError, OSError):  # A font that FreeType cannot scale or read.
        return _opened(path).scalable and _opened(path).get_char_index(ord(character)) != 0
    return False


@lru_cache(maxsize=8)
def _opened(path: str) -> "FT2Font":
    from matplotlib.ft2font import FT2Font

    return FT2Font(path)


@cache
def _installed() -> list[str]:
    """The system's fonts, plain sans-serif first. Matplotlib's own list may be out of date."""
    from matplotlib.font_manager import findSystemFonts

    def rank(path: str) -> tuple[bool, bool, int, str]:
        name = Path(path).stem.lower()
        is_styled = any(style in name for style in _STYLES)
        return is_styled, "sans" not in name, len(name), path

    # A "last resort" font has a placeholder for every character.
    paths = [path for path in findSystemFonts() if "lastresort" not in path.lower()]
    return sorted(paths, key=rank)
