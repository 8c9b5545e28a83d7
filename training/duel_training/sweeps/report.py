"""A sweep's report."""

import numpy as np
from matplotlib.figure import Figure

from duel_agents.reports.charts import labels, new_figure
from duel_agents.reports.html import render
from duel_training.reports import TEMPLATES
from duel_training.sweeps.level_summary import LevelBenchmark
from duel_training.sweeps.summary import Benchmark
from duel_training.sweeps.tasks import TARGET_REGRET

_SMALLEST_REGRET = 1e-4  # The left edge of a logarithmic axis.


def benchmark_page(result: Benchmark | LevelBenchmark, curves: Figure | None) -> str:
    on_levels = isinstance(result, LevelBenchmark)
    chart = _regret_chart(result) if isinstance(result, Benchmark) and result.cells else None
    parts = {"on_levels": on_levels, "chart": chart, "curves": curves, "tables": result.tables()}
    title = "Duel benchmark" + " on levels" * on_levels
    return render(TEMPLATES / "benchmark.html", title=title, result=result, **parts)


def _regret_chart(result: Benchmark) -> Figure:
    names = [reference.scenario for reference in result.references]
    figure = new_figure(6.4, 1.8 + 0.5 * len(names) + 0.12 * len(result.aggregates))
    axes = figure.subplots()
    offsets = np.linspace(-0.4, 0.4, len(result.aggregates) + 2)[1:-1]
    shown = labels([aggregate.label for aggregate in result.aggregates], 40)
    for offset, aggregate, name in zip(offsets, result.aggregates, shown, strict=True):
        cells = [cell for cell in result.cells if cell.label == aggregate.label]
        regrets = [max(cell.regret, _SMALLEST_REGRET) for cell in cells]
        heights = [names.index(cell.scenario) + offset for cell in cells]
        axes.scatter(regrets, heights, s=22, alpha=0.7, label=name)
    if found := [(n, r) for n, r in enumerate(result.references) if r.best_playbook is not None]:
        regrets = [
            max(r.best_response - (r.best_playbook or 0), _SMALLEST_REGRET) for _, r in found
        ]
        axes.scatter(
            regrets, [n for n, _ in found], s=160, c="black", marker="|", label="best playbook"
        )
    axes.axvline(TARGET_REGRET, color="0.4", ls=":")
    axes.set(xscale="log", xlim=(0.7 * _SMALLEST_REGRET, 1.2), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel(f"regret of each seed (less than {_SMALLEST_REGRET:g} is drawn there)")
    axes.set_yticks(range(len(names)), labels(names))
    axes.grid(axis="x", alpha=0.25)
    long_labels = any(len(aggregate.label) > 12 for aggregate in result.aggregates)
    figure.legend(loc="outside lower center", ncols=2 if long_labels else 4, frameon=False)
    return figure
