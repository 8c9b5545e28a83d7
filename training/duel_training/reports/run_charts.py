"""The pictures of a run's report.

Each `_chart` function returns a Matplotlib figure. A chain is a policy of fixed move probabilities,
and a playbook is a short list of if-then lines. A `Row` is one policy in the run's comparison
table. Perfect play is the solver's best response. Where an exact solve is slow, it is approximated
on a coarser grid of states.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from duel_agents.reports.charts import label, labels, new_figure
from duel_agents.scores import Score
from duel_env import Chain, Move
from duel_env.duel.moves import MOVE_COLOURS, MOVE_NAMES
from duel_training.reports.answer import (
    AGENT,
    ANSWERED,
    BEST_FOUND,
    CHAIN,
    CHAINS,
    PERFECT,
    PLAYBOOK,
    perfect_score,
)
from duel_training.runs.maps import Landscape, MoveMap
from duel_training.runs.plain_names import row_name
from duel_training.runs.results import Results
from duel_training.runs.rows import Label, Row

_LINE_STYLES = (("#009e73", "--"), ("#d55e00", ":"), ("#555555", "-."))
_PLAIN_BAR = "#a9b1bd"
_BARS = {
    CHAIN: "#0072b2",
    CHAINS: "#0072b2",
    ANSWERED: "#9cc3de",
    PLAYBOOK: "#009e73",
    AGENT: "#e69f00",
    PERFECT: "0.25",
    BEST_FOUND: "0.4",
}
_FADED = 0.18  # The opacity of a state that the agent never met.
_PRECISE = 0.02  # The width of an interval under which a curve can show gaps as small.


def scores_chart(scores: Mapping[str, Score], title: str) -> Figure:
    """A bar for each score, with its interval unless it is exact."""
    figure = new_figure(6.4, 1.1 + 0.34 * len(scores))
    axes = figure.subplots()
    for row, (name, score) in enumerate(scores.items()):
        axes.barh(row, score.score, height=0.68, color=_BARS.get(name, _PLAIN_BAR))
        low, high = score.ci95 or (score.score, score.score)
        axes.hlines(row, low, high, color="black", lw=1.4)
        axes.text(high + 0.012, row, f"{score.score:.3f}", va="center")
    axes.set_yticks(range(len(scores)), labels(list(scores)))
    axes.set_xticks(np.linspace(0, 1, 5))
    axes.set(xlim=(0, 1.12), ylim=(len(scores) - 0.5, -0.5), axisbelow=True)
    meaning = "score: the chance of a win plus half that of a draw"
    if any(score.ci95 for score in scores.values()):
        meaning += "\nlines: 95% confidence intervals"
    axes.set(title=label(title, 48), xlabel=meaning)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.tick_params(length=0)
    axes.grid(axis="x", color="0.9")
    return figure


def curve_chart(results: Results) -> Figure:
    """The agent's gap to perfect play or, if that is unknown, its score among the baselines."""
    figure = new_figure(6.4, 4.0)
    axes = figure.subplots()
    best = perfect_score(results)

    def scaled(scores: Any) -> Any:
        return scores if best is None else best - np.asarray(scores)

    steps = [point.steps for point in results.curve]
    score, low, high = scaled(np.array([(p.score, p.low, p.high) for p in results.curve]).T)
    axes.plot(steps, score, "o-", ms=3, label="agent, with its 95% confidence interval")
    axes.fill_between(steps, low, high, alpha=0.25)
    for row, (colour, style) in zip(_marked_rows(results), _LINE_STYLES, strict=False):
        told = f"{label(row_name(row, results.rows))} (score {row.result.score:.3f})"
        axes.axhline(scaled(row.result.score), color=colour, ls=style, label=told)
    gaps = [p.exploitability for p in results.curve if p.exploitability is not None]
    if len(gaps) == len(steps):
        axes.plot(steps, gaps, "s-", ms=3, color="#cc79a7", label="undiscounted exploitability")
    if best is None:
        _frame_scores(axes, on_a_grid=results.row(Label.BEST_ON_A_GRID))
    else:
        is_precise = abs(high[-1] - low[-1]) < _PRECISE
        _frame_gaps(axes, optimum=best, least_gap=high.min(), is_precise=is_precise)
    axes.set(xlabel="environment steps", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _marked_rows(results: Results) -> list[Row]:
    """Those to draw a line for: the searched chain, the playbook, and the best baseline."""
    marked = [row for row in results.rows if row.kind == "searched"]
    playbook = results.row(Label.PLAYBOOK)
    if playbook is not None:
        marked.append(playbook)
    baselines = (row for row in results.rows if row.kind == "baseline")
    return [*marked, max(baselines, key=lambda row: row.result.score)]


def _frame_scores(axes: Axes, *, on_a_grid: Row | None) -> None:
    """Set up the y axis for scores, with a line for the grid's best response if there is one."""
    axes.set(ylabel="score", ylim=(0, 1.03))
    if on_a_grid is not None:
        told = f"{on_a_grid.label} (score {on_a_grid.result.score:.3f})"
        axes.axhline(on_a_grid.result.score, color="black", lw=1, label=told)


def _frame_gaps(axes: Axes, *, optimum: float, least_gap: float, is_precise: bool) -> None:
    """Set up the y axis for gaps. It is logarithmic only above the noise, not to magnify that."""
    fine_ticks = [0.01, 0.02] if is_precise else []
    axes.set_yscale("symlog", linthresh=_PRECISE if is_precise else 0.1)
    axes.set_yticks([0, *fine_ticks, 0.05, 0.1, 0.2, 0.5, 1])
    axes.axhline(0, color="black", lw=1)
    axes.set(ylabel=f"regret (perfect play scores {optimum:.3f})")
    axes.set_ylim(min(-0.002, least_gap), 1.1)
    axes.yaxis.set_major_formatter("{x:g}")


def move_chart(moves: MoveMap) -> Figure:
    """The agent's likeliest move, as a colour, for each pair of manas."""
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
    """The scores of the chains around one, which has a star."""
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
