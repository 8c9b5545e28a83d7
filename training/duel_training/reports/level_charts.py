"""The pictures of a run on levels."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from duel_agents.evaluation.levels.regret import LevelScores
from duel_agents.reports.charts import new_figure
from duel_training.runs.results import LevelResults


def regret_chart(results: LevelResults) -> Figure:
    figure, optimum = new_figure(6.4, 4.0), results.test.optimum
    axes, steps = figure.subplots(), [point.steps for point in results.curve]
    regret, high, low = optimum - np.array([(p.score, p.low, p.high) for p in results.curve]).T
    axes.plot(steps, regret, "o-", ms=3, label="agent, 95% interval")
    axes.fill_between(steps, low, high, alpha=0.25)
    for (name, score), style in zip(results.baselines.items(), ("--", ":"), strict=True):
        axes.axhline(optimum - score.score, color="0.35", ls=style, label=name)
    axes.set(xlabel="environment steps", ylabel="mean regret on the test levels", xlim=(0, None))
    axes.set_ylim(min(0, low.min()), None)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def spread_chart(scores: LevelScores) -> Figure:
    figure = new_figure(6.4, 4.4)
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), color="0.35", lw=1, label="perfect play")
    optima, reached = np.array([(each.optimum, each.score) for each in scores.levels]).T
    axes.scatter(optima, reached, s=14, alpha=0.6, label="a test level")
    axes.set(xlabel="exact optimum", ylabel="agent's score")
    axes.grid(alpha=0.25)
    axes.legend(loc="upper left", frameon=False)
    return figure
