"""Names in pictures: in a font that has them, and told apart."""

import io

import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

from duel_agents.reports.charts import heat_map, labels, picture_bytes
from duel_env import InputWarning
from duel_env.base.canvas import draw_text
from duel_env.common import fonts
from duel_env.common.text import shorten_apart


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs only a font that draws the characters given as solid blocks."""

    def only(characters):
        pen, builder = TTGlyphPen(None), FontBuilder(1_000)
        pen.moveTo((0, 0))
        for corner in ((0, 900), (950, 900), (950, 0)):
            pen.lineTo(corner)
        pen.closePath()
        builder.setupGlyphOrder([".notdef", "block"])
        builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "block"))
        builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
        builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "block"], (1_000, 0)))
        builder.setupHorizontalHeader(ascent=900, descent=-100)
        builder.setupNameTable({"familyName": f"Block{id(builder)}", "styleName": "Regular"})
        builder.setupOS2()
        builder.setupPost()
        builder.save(path := tmp_path / f"{len(characters)}.ttf")
        monkeypatch.setattr(fonts, "_installed", lambda: [str(path)])
        fonts._font_with.cache_clear()  # noqa: SLF001

    yield only
    fonts._font_with.cache_clear()  # noqa: SLF001


def chart(name):
    return Image.open(io.BytesIO(picture_bytes(heat_map(np.eye(1) / 2, [name], ["x"], ""))))


@pytest.mark.parametrize("draw", [chart, draw_text])
@pytest.mark.filterwarnings("error::duel_env.InputWarning")
def test_an_installed_font_is_used_or_a_warning_says_that_none_is(install, draw):
    def ink(image):
        return (np.array(image.convert("L")) < 60).sum()

    install("x")
    with pytest.warns(InputWarning, match="no installed font"):
        boxes = ink(draw("勇者勇者"))
    install("勇者")
    assert ink(draw("勇者勇者")) > boxes + 200


def test_a_users_tex_setting_does_not_reach_a_name():
    with matplotlib.rc_context({"text.usetex": True}):
        assert chart("50% #1_&").size == chart("plain").size


def test_a_legend_keeps_a_name_that_starts_with_an_underscore():
    assert not labels(["_mine"])[0].startswith("_")


@pytest.mark.parametrize("width", [4, 8, 28])
def test_shortened_labels_differ(width):
    long = "The Very Long Name Of A Hero " * 2
    names = [f"{long}1", f"{long}2", f"{long}a{long}", f"{long}b{long}", "Bob"]
    short = shorten_apart([*names, "Bob"], width)
    assert len(set(short)) == 5 and max(map(len, short)) <= width and short[-2:] == ["Bob"] * 2
