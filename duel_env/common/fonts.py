"""Finding an installed font for the characters that our own lacks."""

import warnings
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from duel_env.common.errors import InputWarning

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

USUAL_FACE = "DejaVuSans"


@cache
def own_font(face: str = USUAL_FACE) -> str:
    """A font of Matplotlib's, found without importing it."""
    package = find_spec("matplotlib")
    folder = Path(package.origin or "").parent if package else Path()
    return str(folder / f"mpl-data/fonts/ttf/{face}.ttf")


def fonts_for(text: str, face: str = USUAL_FACE) -> list[str]:
    """The file of a font for each character. A warning tells of those that no font has."""
    found = [_font_with(character, face) for character in text]
    if None in found:
        told = "no installed font has all the characters of a name, so a picture shows boxes"
        warnings.warn(f"{told}: install one, such as Noto", InputWarning, stacklevel=1)
    return [path or own_font(face) for path in found]


@cache
def _font_with(character: str, face: str) -> str | None:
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
    """As they are now, which Matplotlib's own list is not. Plain sans-serif ones come first."""
    from matplotlib.font_manager import findSystemFonts

    def rank(path: str) -> tuple[bool, bool, int, str]:
        name = Path(path).stem.lower()
        is_styled = any(style in name for style in ("bold", "italic", "oblique", "light", "thin"))
        return is_styled, "sans" not in name, len(name), path

    return sorted((p for p in findSystemFonts() if "lastresort" not in p.lower()), key=rank)
