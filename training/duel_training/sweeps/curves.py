"""Regret as training goes on: each cell's curve, and their mean across seeds."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter
from pydantic import BaseModel
from scipy import stats

from duel_agents.reports.charts import labels, new_figure
from duel_agents.scores import Score
from duel_env.common.arrays import Floats
from duel_env.common.errors import require_whole

_LEAST_GROWTH = 1.1  # Of the steps, from one point to the next.


class RegretPoint(BaseModel, frozen=True):
    """The interval is that of the fights behind the point."""

    steps: int
    cpu_seconds: float
    regret: float
    ci95: tuple[float, float]


Curve = Sequence[RegretPoint]


class Recorder:
    """A cell's clock and its curve. Scoring is off the clock."""

    def __init__(self) -> None:
        self.curve: list[RegretPoint] = []
        self._started = time.process_time()

    @property
    def seconds(self) -> float:
        return time.process_time() - self._started

    def is_due(self, steps: int) -> bool:
        require_whole("the steps that are reported", steps, 0)
        return not self.curve or steps > self.curve[-1].steps * _LEAST_GROWTH

    @contextmanager
    def paused(self) -> Iterator[float]:
        """Gives the seconds so far."""
        yield (seconds := self.seconds)
        self._started = time.process_time() - seconds

    def add(self, steps: int, seconds: float, best: float, score: Score) -> None:
        low, high = score.ci95 or (score.score, score.score)
        interval = best - high, best - low
        point = RegretPoint(
            steps=steps, cpu_seconds=seconds, regret=best - score.score, ci95=interval
        )
        self.curve = [*(each for each in self.curve if each.steps < steps), point]


def mean_curve(curves: Sequence[Curve]) -> Floats:
    """Rows of steps, mean regret and its 95% interval: Student's across seeds, or a lone one's own.

    It covers the steps that all the curves span, and joins each one's points by straight lines.
    """
    first, last = max(each[0].steps for each in curves), min(each[-1].steps for each in curves)
    if len(curves) == 1:
        return np.array([(p.steps, p.regret, *p.ci95) for p in curves[0]]).T
    steps = sorted({p.steps for each in curves for p in each if first <= p.steps <= last})
    regrets = np.array(
        [np.interp(steps, [p.steps for p in each], [p.regret for p in each]) for each in curves]
    )
    mean, error = regrets.mean(axis=0), regrets.std(axis=0, ddof=1) / math.sqrt(len(curves))
    margin = stats.t.ppf(0.975, len(curves) - 1) * error
    return np.array([steps, mean, mean - margin, mean + margin])


def curves_chart(panels: Mapping[str, Mapping[str, Sequence[Curve]]]) -> Figure:
    """By the panel's title and the entrant's label, the curve of each seed."""
    names = list(dict.fromkeys(name for entrants in panels.values() for name in entrants))
    columns = min(2, len(panels))
    rows = -(-len(panels) // columns)
    figure = new_figure(
        6.4 if columns == 1 else 8, (4 if rows == 1 else 2.6 * rows) + len(names) / 5
    )
    handles = {}
    titled = zip(labels(list(panels), 50), panels.values(), strict=True)
    for number, (title, entrants) in enumerate(titled, 1):
        axes = figure.add_subplot(rows, columns, number)
        for name, curves in entrants.items():
            steps, mean, low, high = mean_curve(curves)
            colour = f"C{names.index(name)}"
            [handles[name]] = axes.plot(steps, mean, "o-", ms=2.5, color=colour)
            axes.fill_between(steps, low, high, alpha=0.2, color=colour, lw=0)
        _frame(axes, title, max(p.regret for c in entrants.values() for each in c for p in each))
    figure.supxlabel("environment steps. The bands are 95% intervals of the mean.", size="medium")
    shown = labels(list(handles), 70)
    wide = max(map(len, shown)) > 25
    figure.legend(
        handles.values(), shown, loc="outside upper center", ncols=3 - 2 * wide, frameon=False
    )
    return figure


def _frame(axes: Axes, title: str, highest: float) -> None:
    """A band of two seeds is too wide to set the scale."""
    axes.set(title=title, xscale="log", ylabel="regret", ylim=(0, 1.1 * max(highest, 0.01)))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    low, high = axes.get_xlim()
    axes.xaxis.set_minor_formatter(NullFormatter() if high > 10 * low else EngFormatter(sep=""))
    axes.grid(alpha=0.25)
