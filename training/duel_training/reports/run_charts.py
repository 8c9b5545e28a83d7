"""The pictures of a run's report."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from duel_agents.reports.charts import label, new_figure
from duel_env import Chain, Move
from duel_env.duel.moves import MOVE_COLOURS, MOVE_NAMES
from duel_training.runs.results import Landscape, MoveMap, Results

_LINE_STYLES = (("#009e73", "--"), ("#d55e00", ":"), ("#555555", "-."))
_FADED = 0.18


def curve_chart(results: Results) -> Figure:
    """The agent's score under the solved scores or, failing those, among the baselines."""
    figure = new_figure(6.4, 4.0)
    axes = figure.subplots()
    steps = [point.steps for point in results.curve]
    axes.plot(steps, [p.score for p in results.curve], "o-", ms=3, label="agent, 95% interval")
    lows, highs = [p.low for p in results.curve], [p.high for p in results.curve]
    axes.fill_between(steps, lows, highs, alpha=0.25)
    solved = [row for row in results.rows if row.kind == "solved"][::-1]
    ranked = sorted(results.rows, key=lambda row: -row.result.score)
    for row, (colour, style) in zip(
        solved or [row for row in ranked if row.kind == "baseline"][:2], _LINE_STYLES, strict=False
    ):
        score = row.result.score if row.exact is None else row.exact
        axes.axhline(score, color=colour, ls=style, label=f"{label(row.label)} ({score:.3f})")
    gaps = [p.exploitability for p in results.curve if p.exploitability is not None]
    if len(gaps) == len(steps):
        axes.plot(steps, gaps, "s-", ms=3, color="#cc79a7", label="exploitability")
    axes.set(xlabel="environment steps", ylabel="score", ylim=(0, 1.03), xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def move_chart(moves: MoveMap) -> Figure:
    figure = new_figure(3.3, 3.8)
    axes = figure.subplots()
    colours = ListedColormap(MOVE_COLOURS[: len(Move)])
    cells = moves.manas, moves.opponent_manas, moves.moves
    alpha: Any = None if moves.met is None else np.where(moves.met, 1.0, _FADED)
    axes.pcolormesh(*cells, cmap=colours, vmin=-0.5, vmax=3.5, alpha=alpha, ec="w", lw=0.3)
    axes.set(title=moves.title, xlabel="own mana", ylabel="opponent's mana")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    patches = [Patch(color=MOVE_COLOURS[move], label=MOVE_NAMES[move]) for move in Move]
    figure.legend(handles=patches, loc="outside lower center", ncols=2, frameon=False)
    return figure


def landscape_chart(landscape: Landscape, chain: Chain) -> Figure:
    figure = new_figure(5.6, 4.4)
    axes = figure.subplots()
    scores = np.array(landscape.scores, dtype=np.float64)
    figure.colorbar(axes.pcolormesh(landscape.shares, landscape.shares, scores), label="score")
    x, y = landscape.moves
    axes.plot(chain.distribution[x], chain.distribution[y], "*", ms=18, mfc="white", mec="black")
    axes.set(xlabel=f"share of {MOVE_NAMES[x]}", ylabel=f"share of {MOVE_NAMES[y]}")
    axes.set_title(f"{MOVE_NAMES[landscape.rest]} makes up the rest")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
