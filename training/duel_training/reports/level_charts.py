"""The pictures of a run on levels.

A level is a numbered, procedurally generated duel between two heroes. A level's optimum is the
score of perfect play, and regret is the gap to that. A self-play run is measured by exploitability
instead: how far a best response holds it below the equilibrium's score, with later turns
discounted. Each function returns a Matplotlib figure.
"""

from itertools import groupby

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from duel_agents.evaluation.levels.exploitability import WORST
from duel_agents.evaluation.levels.regret import LevelScores
from duel_agents.reports.charts import new_figure
from duel_training.runs.plain_names import UNIFORM_RANDOM, plain_name
from duel_training.runs.results import LevelResults, SelfPlayResults


def regret_chart(results: LevelResults) -> Figure:
    """The mean regret as training goes on, and those of the baselines."""
    figure = new_figure(6.4, 4.0)
    axes = figure.subplots()
    optimum = results.test.optimum
    lowest = 0.0
    for split, points in groupby(results.curve, lambda point: point.split):
        steps, regret, score, low, high = np.array(
            [(p.steps, p.regret, p.score, p.low, p.high) for p in points]
        ).T
        axes.plot(steps, regret, "o-", ms=3, label=f"agent, on {split} levels")
        least = regret + score - high
        most = regret + score - low
        axes.fill_between(steps, least, most, alpha=0.25)
        lowest = min(lowest, least.min())
    axes.plot(results.steps, results.mean_regret, "k*", ms=10, label="final agent, on test levels")
    for (name, score), style in zip(results.baselines.items(), ("--", ":"), strict=True):
        told = f"{plain_name(name)}, on test levels"
        axes.axhline(optimum - score.score, color="0.35", ls=style, label=told)
    axes.set(xlabel="environment steps", xlim=(0, None))
    axes.set_ylabel("mean regret (95% confidence interval)")
    axes.set_ylim(lowest, None)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def spread_chart(scores: LevelScores) -> Figure:
    """A dot for each level: the agent's score against the optimum."""
    figure = new_figure(6.4, 4.4)
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), color="0.35", lw=1, label="perfect play")
    optima, reached = np.array([(each.optimum, each.score) for each in scores.levels]).T
    axes.scatter(optima, reached, s=14, alpha=0.6, label="a test level")
    axes.set(xlabel="score of perfect play (exact)", ylabel="agent's score")
    axes.grid(alpha=0.25)
    axes.legend(loc="upper left", frameon=False)
    return figure


def exploitability_chart(results: SelfPlayResults) -> Figure:
    """A dot for each level, and the mean with its interval."""
    figure = new_figure(7, 2.6)
    axes = figure.subplots()
    policies = {
        f"the {UNIFORM_RANDOM}": (results.even_odds, "#a9b1bd"),
        "the trained agent": (results.test, "#e69f00"),
    }
    for row, (found, colour) in enumerate(policies.values()):
        each = [level.exploitability for level in found.levels]
        mean = found.mean_exploitability
        axes.scatter(each, row + np.linspace(-0.2, 0.2, len(each)), s=12, color=colour)
        axes.hlines(row, *(found.ci95 or (mean, mean)), color="black")
        axes.plot(mean, row, "k|", ms=14)
        axes.text(mean, row - 0.28, f"{mean:.3f}", ha="center")
    axes.set_yticks(range(len(policies)), list(policies))
    axes.set(xlim=(0, WORST), ylim=(len(policies) - 0.6, -0.55), title=results.title)
    axes.set_xlabel(
        "discounted exploitability (lower is better)\n"
        "dots: test levels; lines: the mean and its 95% confidence interval"
    )
    axes.grid(axis="x", alpha=0.25)
    return figure


def exploitability_curve(results: SelfPlayResults) -> Figure:
    """The mean exploitability as training goes on."""
    figure = new_figure(6.4, 4.0)
    axes = figure.subplots()
    steps = [point.steps for point in results.curve]
    gaps = [WORST - point.score for point in results.curve]
    axes.plot(steps, gaps, "o-", ms=3, label="the first few validation levels")
    axes.plot(
        results.steps, results.mean_exploitability, "k*", ms=10, label="final agent, on test levels"
    )
    axes.set(
        xlabel="environment steps",
        ylabel="mean discounted exploitability",
        xlim=(0, None),
        ylim=(0, WORST),
    )
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
