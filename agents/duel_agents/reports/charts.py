"""Matplotlib figures, made without pyplot so that no window or global state is touched."""

import io
from collections.abc import Mapping, Sequence
from functools import cache
from textwrap import fill
from threading import Lock

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from duel_agents.reports.words import signed
from duel_agents.scores import Gain, Score
from duel_env.common.arrays import Floats
from duel_env.common.fonts import drawable, fonts_for, own_font
from duel_env.common.language import numeral, tr
from duel_env.common.outputs import spare_runs
from duel_env.common.text import shorten_apart
from duel_env.common.writing import PathLike, picture_format, write_file

SHADES = 21  # The steps of colour in a page's matrix of scores.

_NARROW = 4.4  # Inches, on a phone.
_NARROW_LETTERS = 26  # On a line of an axis's label, at that width.
_LEGEND_LINE = 0.2  # Inches.
_DRAWING = Lock()  # Matplotlib's fonts and its parser of formulas are for one thread at a time.
_TRUE_TYPE = 42  # Matplotlib's code for TrueType fonts in a PDF.
_MOST_ANNOTATED = 20  # A heat map with more rows or columns has no numbers in its cells.
_MOST_LABELLED = 120  # One with more than this has no names either.
_ROW_LETTERS = 36  # On a line of a row's label.
_HEAT = "RdBu"
# The colours of a gain, a loss, no clear change, the hero's own chain, and a sweep's marks.
_UP = "#0072b2"
_DOWN = "#d55e00"
_FLAT = "#a9b1bd"
_OWN = "#cc79a7"
_MARKS = _DOWN, "#009e73", "0.3"


def labels(texts: Sequence[str], width: int = 28) -> list[str]:
    """Shorten users' texts for a figure, and escape them.

    In Matplotlib, `$` would start a formula, and a leading `_` would hide a legend's entry.
    """
    plain = (text.replace("$", r"\$") for text in map(drawable, shorten_apart(texts, width)))
    return [f" {text}" if text.startswith("_") else text for text in plain]


def label(text: str, width: int = 28) -> str:
    """`labels`, for one text."""
    return labels([text], width)[0]


def titled(text: str) -> str:
    """A title with users' texts in it, on up to three lines."""
    return fill(label(text, 180), 64)


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of that size in inches, which lays itself out."""
    return Figure(figsize=(width, height), layout="constrained")


def inset(figure: Figure, is_narrow: bool) -> Figure:
    """Remove a figure's titles, for a page that has its own. `is_narrow` fits it to a phone."""
    for axes in figure.axes:
        axes.set_title("")
    if is_narrow:
        figure.set_figwidth(_NARROW)
        _fit_words(figure)
    return figure


def _fit_words(figure: Figure) -> None:
    """Break the labels and the legend into as many lines as a narrow figure needs."""
    for axes in figure.axes:
        lines = axes.get_xlabel().split("\n")
        axes.set_xlabel("\n".join(fill(line, _NARROW_LETTERS) for line in lines))
    for legend in list(figure.legends):
        legend.remove()
        figure.legend(loc="outside lower center", frameon=False)
        figure.set_figheight(figure.get_figheight() + _LEGEND_LINE * len(legend.get_texts()))


def picture_bytes(figure: Figure, kind: str = "png") -> bytes:
    """The figure as the content of a file in the format `kind`."""
    content = io.BytesIO()
    # Many journals refuse the Type 3 fonts that Matplotlib would put in a PDF.
    with _DRAWING, rc_context({"pdf.fonttype": _TRUE_TYPE}):
        for text in figure.findobj(Text):
            _choose_fonts(text)
        figure.savefig(content, format=kind, dpi=130)
    return content.getvalue()


def _choose_fonts(text: Text) -> None:
    """Give a text that is not ASCII the fonts that have its characters."""
    text.set_usetex(False)  # Whatever the user's settings: a name is not TeX.
    if not text.get_text().isascii():
        paths = dict.fromkeys([own_font(), *fonts_for(text.get_text())])
        text.set_fontfamily(list(map(_family, paths)))


@cache
def _family(path: str) -> str:
    """Register a font file with Matplotlib, and return its family's name."""
    fontManager.addfont(path)
    return FontProperties(fname=path).get_name()


def save_picture(path: PathLike, figure: Figure) -> None:
    """Write a PNG, SVG or PDF, by the path's ending. A training run's own files are refused."""
    write_file(spare_runs(path), picture_bytes(figure, picture_format(path)))


def heat_shades() -> list[tuple[str, str]]:
    """The heat map's background and ink, for even steps of score from 0 to 1."""
    return [(to_hex(colormaps[_HEAT](x)), _ink(x)) for x in np.linspace(0, 1, SHADES).tolist()]


def _ink(score: float) -> str:
    """The colour of text that can be read on the heat map's shade for this score."""
    return "white" if abs(score - 0.5) > 0.3 else "black"


def heat_map(
    scores: Floats, entrants: Sequence[str], opponents: Sequence[str], title: str
) -> Figure:
    """A heat map of `[entrant, opponent]` scores. A NaN, for two that do not meet, is grey."""
    rows, columns = scores.shape
    largest = max(rows, columns)
    cell = 0.48 if largest <= _MOST_ANNOTATED else 0.16 * min(1, _MOST_LABELLED / largest)
    figure = new_figure(max(6.5, 3.2 + cell * columns), max(3.6, 2.0 + cell * rows))
    axes = figure.subplots()
    image = axes.imshow(scores, cmap=_HEAT, vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label=tr("score of the row"), shrink=0.8, format=_ticks())
    axes.set_facecolor("0.75")
    axes.set_title(title)
    if largest <= _MOST_LABELLED:
        size = 9 if largest <= _MOST_ANNOTATED else 7
        axes.set_yticks(range(rows), labels(entrants), size=size)
        names = labels(opponents)
        axes.set_xticks(
            range(columns), names, size=size, rotation=50, ha="right", rotation_mode="anchor"
        )
    if largest <= _MOST_ANNOTATED:
        for (row, column), score in np.ndenumerate(scores):
            if not np.isnan(score):
                axes.text(
                    column,
                    row,
                    numeral(float(score), ".2f"),
                    ha="center",
                    va="center",
                    size=8,
                    c=_ink(float(score)),
                )
    return figure


def gain_chart(
    gains: Mapping[str, Gain], title: str, dots: Sequence[Sequence[float]] = ()
) -> Figure:
    """A bar for each gain, with its interval. `dots` has the values that each is the mean of."""
    figure, axes = _rows(list(gains), title)
    for row, gain in enumerate(gains.values()):
        colour = _FLAT if not gain.is_clear else _UP if gain.value > 0 else _DOWN
        axes.barh(row, gain.value, 0.7, color=colour)
        axes.hlines(row, *(gain.ci95 or (gain.value,) * 2), color="black", linewidth=1.4, zorder=3)
    for row, values in enumerate(dots):
        axes.scatter(values, [row] * len(values), 12, "white", edgecolors="0.3", lw=0.6, zorder=2)
    shown = [signed(gain) for gain in gains.values()]
    axes.xaxis.set(major_locator=MaxNLocator(5), major_formatter=_ticks(as_percent=True))
    axes.secondary_yaxis("right").set_yticks(range(len(gains)), shown, size=9)
    axes.axvline(0, color="0.3", linewidth=0.8)
    marks = tr("grey: too small to tell")
    if dots:
        marks += tr("; dots: heroes")
    axes.set_xlabel("\n".join([tr("gain in wins"), tr("lines: 95% confidence interval"), marks]))
    return figure


def arrow_chart(rows: Sequence[tuple[str, float, float]], title: str) -> Figure:
    """A chart of each name's score, before and after."""
    names, before, after = zip(*rows, strict=True)
    figure, axes = _rows(names, title)
    colours = [_FLAT if new == old else _UP if new > old else _DOWN for _, old, new in rows]
    places = range(len(rows))
    axes.hlines(places, before, after, colours)
    axes.scatter(before, places, 30, "white", edgecolors=colours, zorder=2)
    axes.scatter(after, places, 40, colours, zorder=3)
    axes.scatter([], [], 30, "white", edgecolors="0.3", label=tr("with its own chain"))
    ways = {_UP: tr("wins more"), _DOWN: tr("wins less"), _FLAT: tr("wins as often")}
    for colour in (each for each in ways if each in colours):
        axes.scatter([], [], 40, colour, label=tr("{way} with its new chain", way=ways[colour]))
    axes.set(xlim=(-0.02, 1.02), xlabel=tr("wins against the others"))
    axes.xaxis.set_major_formatter(_ticks(as_percent=True))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def sweep_chart(
    best: Mapping[int, Score],
    own: Mapping[int, Score],
    marks: Mapping[str, Sequence[int]],
    stat: str,
    title: str,
) -> Figure:
    """The score at each value of a stat, on the `best` chain and on the hero's `own`.

    A chain is a hero's scripted policy. There is a dotted line at each value in `marks`.
    """
    figure = new_figure(width=7, height=4.4)
    axes = figure.subplots()
    lines = (best, _UP, tr("with the best chain")), (own, _OWN, tr("with its own chain"))
    for scores, colour, name in lines:
        low, high = zip(*(each.ci95 or (each.score,) * 2 for each in scores.values()), strict=True)
        axes.fill_between(list(scores), low, high, color=colour, alpha=0.25, linewidth=0)
        wins = [each.score for each in scores.values()]
        axes.plot(list(scores), wins, "o-", color=colour, markersize=3, label=name)
    axes.axhline(0.5, color="0.3", linewidth=0.8)
    for place, (name, values) in enumerate(marks.items()):
        if values:  # Each has its own turn in the dashes, so that none hides another.
            dashes = 1.5 * place, (1.5, 3)
            axes.vlines(values, 0, 1, _MARKS[place], dashes, label=name, linewidth=2)
    axes.set(ylim=(-0.02, 1.02), xlabel=stat, ylabel=tr("wins"), title=title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_major_formatter(_ticks())
    axes.yaxis.set_major_formatter(_ticks(as_percent=True))
    axes.grid(color="0.92")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def share_chart(sides: Mapping[str, Mapping[str, float]], unit: str, title: str) -> Figure:
    """Bars for the same rows of two sides, the first side's in the colour of a loss."""
    names = list(dict.fromkeys(name for side in sides.values() for name in side))
    figure, axes = _rows(names, title, 0.42)
    for (side, values), place, colour in zip(sides.items(), (-0.2, 0.2), (_DOWN, _UP), strict=True):
        lengths = [values.get(name, 0) for name in names]
        axes.barh(np.arange(len(names)) + place, lengths, 0.38, color=colour, label=side)
    axes.set_xlabel(unit)
    axes.xaxis.set_major_formatter(_ticks())
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _ticks(as_percent: bool = False) -> FuncFormatter:
    """Numbers as the language writes them."""
    if as_percent:
        return FuncFormatter(lambda x, _: tr("{share:zg}%", share=round(100 * x, 6)))
    return FuncFormatter(lambda x, _: numeral(round(x, 6), "z,.10g"))


def _rows(names: Sequence[str], title: str, height: float = 0.25) -> tuple[Figure, Axes]:
    """An empty chart with a row of `height` inches for each name, the first at the top."""
    shown = [fill(each, _ROW_LETTERS) for each in labels(names, 4 * _ROW_LETTERS)]
    lines = max(each.count("\n") for each in shown)
    figure = new_figure(7, 1.7 + (height + 0.15 * lines) * len(names))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), shown, size=9)
    axes.set(ylim=(len(names) - 0.4, -0.6), title=title, axisbelow=True)
    axes.grid(color="0.92")
    return figure, axes
