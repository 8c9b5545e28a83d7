"""Regret, or else the score, as training goes on: each cell's curve, and their mean."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter
from pydantic import BaseModel

from duel_agents.evaluation.levels.sets import Split
from duel_agents.reports.charts import labels, new_figure
from duel_agents.stats import margin_of_mean
from duel_env.common.arrays import Floats


class CurvePoint(BaseModel, frozen=True):
    """A point of a learning curve in a benchmark.

    Attributes:
        steps: The environment steps so far.
        cpu_seconds: The processor time of the training so far.
        regret: The agent's regret. None where there is no optimum.
        ci95: The 95% confidence interval of the regret, or else of the score.
        score: The agent's score.
        split: On levels, the set that it was scored on: "validation" or "test".
    """

    steps: int
    cpu_seconds: float
    regret: float | None
    ci95: tuple[float, float]
    score: float | None = None
    split: Split | None = None

    @property
    def value(self) -> float:
        """What a chart shows: the regret, or else the score."""
        return (self.score or 0) if self.regret is None else self.regret


Curve = Sequence[CurvePoint]


def mean_curve(curves: Sequence[Curve]) -> Floats:
    """Rows of steps, the mean and its 95% interval: Student's across seeds, or a lone one's own.

    It covers the steps that all the curves span, and joins each one's points by straight lines.
    """
    if len(curves) == 1:
        return np.array([(p.steps, p.value, *p.ci95) for p in curves[0]]).T
    first = max(each[0].steps for each in curves)
    last = min(each[-1].steps for each in curves)
    steps = sorted({p.steps for each in curves for p in each if first <= p.steps <= last})
    values = np.array(
        [np.interp(steps, [p.steps for p in each], [p.value for p in each]) for each in curves]
    )
    mean = values.mean(axis=0)
    margin = margin_of_mean(values.std(axis=0, ddof=1), len(curves))
    return np.array([steps, mean, mean - margin, mean + margin])


def curves_chart(
    panels: Mapping[str, Mapping[str, Sequence[Curve]]], gap: str = "regret"
) -> Figure:
    """`panels` has the curve of each seed, by the panel's title and the entrant's label."""
    names = list(dict.fromkeys(name for entrants in panels.values() for name in entrants))
    columns = min(2, len(panels))
    rows = math.ceil(len(panels) / columns)
    width = 6.4 if columns == 1 else 8
    panels_height = 4 if rows == 1 else 2.6 * rows
    legend_height = len(names) / 5
    figure = new_figure(width, panels_height + legend_height)
    handles = {}
    titled = zip(labels(list(panels), 50), panels.values(), strict=True)
    for number, (title, entrants) in enumerate(titled, 1):
        axes = figure.add_subplot(rows, columns, number)
        for name, curves in entrants.items():
            steps, mean, low, high = mean_curve(curves)
            colour = f"C{names.index(name)}"
            [handles[name]] = axes.plot(steps, mean, "o-", ms=2.5, color=colour)
            axes.fill_between(steps, low, high, alpha=0.2, color=colour, lw=0)
        points = [point for curves in entrants.values() for curve in curves for point in curve]
        _frame(axes, title, gap, points)
    figure.supxlabel(
        "environment steps (bands: 95% confidence intervals of the mean)", size="medium"
    )
    shown = labels(list(handles), 70)
    wide = max(map(len, shown)) > 25
    figure.legend(
        handles.values(), shown, loc="outside upper center", ncols=1 if wide else 3, frameon=False
    )
    return figure


def _frame(axes: Axes, title: str, gap: str, points: Curve) -> None:
    """The points set the scale of a regret, since the band of two seeds is too wide to."""
    is_score = points[0].regret is None
    top = 1 if is_score else 1.1 * max(0.01, *(p.value for p in points))
    where = f" on {points[0].split} levels" if points[0].split else ""
    axes.set(title=title, xscale="log", ylim=(0, top), ylabel="score" if is_score else gap + where)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    low, high = axes.get_xlim()
    axes.xaxis.set_minor_formatter(NullFormatter() if high > 10 * low else EngFormatter(sep=""))
    axes.grid(alpha=0.25)
