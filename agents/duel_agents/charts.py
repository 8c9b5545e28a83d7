"""Matplotlib figures, made without pyplot so that no window or global state is touched."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from duel_env.common.arrays import Floats
from duel_env.common.text import shorten

_MOST_ANNOTATED = 20
_MOST_LABELLED = 120


def label(text: str, width: int = 28) -> str:
    """A user's text for a figure, in which `$` would otherwise start a formula."""
    return shorten(text, width).replace("$", r"\$")


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def picture_bytes(figure: Figure, kind: str = "png") -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(content, format=kind, dpi=130)
    return content.getvalue()


def heat_map(
    scores: Floats, entrants: Sequence[str], opponents: Sequence[str], title: str
) -> Figure:
    rows, columns = scores.shape
    largest = max(rows, columns)
    cell = 0.48 if largest <= _MOST_ANNOTATED else 0.16 * min(1, _MOST_LABELLED / largest)
    figure = new_figure(max(6.5, 3.2 + cell * columns), max(3.6, 2.0 + cell * rows))
    axes = figure.subplots()
    image = axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label="score of the row", shrink=0.8)
    axes.set_facecolor("0.75")
    axes.set_title(title)
    if largest <= _MOST_LABELLED:
        size = 9 if largest <= _MOST_ANNOTATED else 7
        axes.set_yticks(range(rows), list(map(label, entrants)), size=size)
        names = list(map(label, opponents))
        axes.set_xticks(
            range(columns), names, size=size, rotation=50, ha="right", rotation_mode="anchor"
        )
    if largest <= _MOST_ANNOTATED:
        for (row, column), score in np.ndenumerate(scores):
            if not np.isnan(score):
                colour = "white" if abs(score - 0.5) > 0.3 else "black"
                axes.text(column, row, f"{score:.2f}", ha="center", va="center", size=8, c=colour)
    return figure
