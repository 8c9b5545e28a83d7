"""A benchmark's report, and its tables for a spreadsheet."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from duel_agents.evaluation.levels.exploitability import DEFAULT_DISCOUNT, WORST
from duel_agents.reports.blocks import (
    Block,
    Card,
    Heading,
    PageOnly,
    Panels,
    Picture,
    Script,
    Table,
    aside,
)
from duel_agents.reports.charts import labels, new_figure
from duel_agents.reports.report import Report
from duel_agents.reports.subjects.exploitability import what_it_is
from duel_agents.reports.subjects.levels import about_levels
from duel_agents.scores import VISIBLE_SHARE, percent
from duel_env import InputError
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.problems.self_play import CURVE_LEVELS
from duel_training.sweeps.comparison import compare_players
from duel_training.sweeps.comparison_report import (
    EXPLOITABILITY,
    NO_FIGURE,
    comparison_blocks,
    comparison_chart,
    table_of,
)
from duel_training.sweeps.curves import Curve, curves_chart
from duel_training.sweeps.results import Benchmark, Cell, Entrant, entrant_namer, grouped
from duel_training.sweeps.stopwatch import TARGET_REGRET

_SMALLEST_REGRET = 1e-4  # The left edge of a logarithmic axis.
_CSV_FIGURES = (
    *("regret", "mean_regret", "median_regret", "training_regret", "agent_score", "steps"),
    *("cpu_seconds", "steps_to_target", "cpu_seconds_to_target", "chain", "chain_score"),
    *("chain_gap", "playbook_regret", "mean_exploitability"),
)


def sweep_report(result: Benchmark) -> Report:
    """The comparison of all players; then the learners in detail, their method and their curves."""
    name = entrant_namer(result)
    gap = gap_name(result)
    blocks: list[Block] = []
    if result.references:
        blocks += [comparison_picture(result), *comparison_table(result).blocks]
    if result.cells:
        methods = _methods(result) + _about_levels(result)
        methods.append(
            "An interquartile mean is the mean of the middle half of the training runs. With"
            " several seeds, its 95% confidence interval is in brackets."
        )
        blocks += [Heading("Agents: means over seeds"), _agents(result, name)]
        blocks += [Heading("Interquartile means"), _aggregates(result, name)]
        blocks += map(aside, methods)
    if any(cell.regret is not None for cell in result.cells):
        blocks.append(Picture(partial(_regret_chart, result), f"The {gap} of each training run"))
    if curves := curves_of(result):
        picture = Picture(partial(curves_chart, curves, gap), "Each algorithm's learning curve")
        blocks.append(PageOnly([Heading("As training goes on"), picture]))
    playbooks = [
        Card(f"{reference.scenario}: the best playbook found", [Script(each.playbook)])
        for reference in result.references
        for each in reference.baselines.values()
        if each.playbook
    ]
    versions = ", ".join(f"{package} {version}" for package, version in result.versions.items())
    blocks += [Panels(playbooks), PageOnly([aside(versions)])]
    return Report("Benchmark", blocks, _warnings(result, name))


def comparison_table(result: Benchmark) -> Report:
    """The table of every scenario's players, with its notes."""
    return Report("", comparison_blocks(compare_players(result), self_play=result.self_play))


def comparison_picture(result: Benchmark) -> Picture:
    """The same players as a figure."""
    if not result.references:
        raise InputError("this benchmark has no scores to draw: all its jobs failed")
    return Picture(partial(comparison_chart, compare_players(result)), "The score of each policy")


def gap_name(result: Benchmark) -> str:
    """What a benchmark calls its distance from perfect play."""
    return EXPLOITABILITY if result.self_play else "regret"


def _about_levels(result: Benchmark) -> list[str]:
    trained_on = (cell.levels for cell in result.cells if cell.levels)
    told = (line for each in trained_on for line in about_levels(each.difficulty, each.rules))
    return list(dict.fromkeys(told))


def _methods(result: Benchmark) -> list[str]:
    """Sentences on what the figures are, and how precise."""
    kinds = [kind for kind in OBSERVATION_KINDS if any(c.observation == kind for c in result.cells)]
    seen = [f"The duel's agents had the {' or '.join(kinds)} observation."] if kinds else []
    widest = max((np.ptp(cell.ci95 or 0) for cell in result.cells), default=0) / 2
    if result.self_play:
        return [
            f"{what_it_is(DEFAULT_DISCOUNT)} Models sample their moves.",
            "It is exact on each test level. For others like them, a training run's mean is"
            f" accurate to ±{widest:.4f} (95% confidence interval).",
            f"Learning curves are measured on {CURVE_LEVELS} validation levels.",
            *_on_the_target(result),
            *seen,
        ]
    methods = _on_the_target(result)
    if any(point.split == "validation" for cell in result.cells for point in cell.curve):
        methods.append("Those columns and the learning curves are measured on validation levels.")
    if not any(cell.is_simulated for cell in result.cells):
        return [*methods, *seen, "Every training run's score is exact."]
    margin = f"Each simulated score is accurate to ±{widest:.4f} (95% confidence interval)."
    return [*methods, *seen, margin]


def _on_the_target(result: Benchmark) -> list[str]:
    """What the two columns on `TARGET_REGRET` mean, if the table has them."""
    if all(cell.regret is None for cell in result.cells):
        return []
    gap = gap_name(result)
    return [
        f'The columns "to {TARGET_REGRET}" give the steps and CPU seconds that an agent took to'
        f" get its {gap} down to {TARGET_REGRET}."
    ]


def curves_of(result: Benchmark) -> dict[str, dict[str, list[Curve]]]:
    """The curve of each seed, by scenario and entrant."""
    name = entrant_namer(result)
    drawn = [cell for cell in result.cells if cell.curve]
    curves: dict[str, dict[str, list[Curve]]] = {}
    for seeds in grouped(drawn, lambda cell: (cell.scenario, cell.key)):
        by_entrant = curves.setdefault(seeds[0].scenario, {})
        by_entrant[name(seeds[0])] = [cell.curve for cell in seeds]
    return curves


def cell_rows(result: Benchmark) -> list[dict[str, Any]]:
    """A row for each cell, for `results.csv`."""
    rows = []
    for cell in result.cells:
        row = _csv_key(cell) | {name: getattr(cell, name) for name in _CSV_FIGURES}
        row["method"] = "simulated" if cell.is_simulated else "exact"
        row["score_low"], row["score_high"] = cell.ci95 or (None, None)
        row["learned_chain"] = cell.learned_chain and cell.learned_chain.chain
        row["learned_chain_score"] = cell.learned_chain and cell.learned_chain.agent_score
        row["playbook"] = cell.playbook and cell.playbook.replace("\n", "; ")
        rows.append(row)
    return rows


def point_rows(result: Benchmark) -> list[dict[str, Any]]:
    """A row for each point of each curve, for `curves.csv`."""
    return [
        _csv_key(cell)
        | point.model_dump(exclude={"ci95"})
        | {"ci95_low": point.ci95[0], "ci95_high": point.ci95[1]}
        for cell in result.cells
        for point in cell.curve
    ]


def _csv_key(cell: Cell) -> dict[str, Any]:
    """The columns that tell one cell from another."""
    return {
        "scenario": cell.scenario,
        "algo": cell.algo,
        "settings": cell.settings_text,
        "seed": cell.seed,
        "start_level": cell.levels.start_level if cell.levels else None,
        "num_levels": cell.levels.num_levels if cell.levels else None,
        "observation": cell.observation,
        "planned_steps": cell.planned_steps,
        "device": cell.device,
        "wrapper": cell.wrapper,
    }


def _agents(result: Benchmark, name: Callable[[Entrant], str]) -> Table:
    def mean(cells: Sequence[Cell], figure: str, style: str, missing: str = NO_FIGURE) -> str:
        known = [value for cell in cells if (value := getattr(cell, figure)) is not None]
        part = f" ({len(known)} of {len(cells)})" if len(known) < len(cells) else ""
        return f"{np.mean(known):{style}}{part}" if known else missing

    gap = gap_name(result)
    rows = []
    for cells in grouped(result.cells, lambda cell: (cell.scenario, cell.key)):
        regrets = [cell.regret for cell in cells if cell.regret is not None]
        never = "never" if regrets else NO_FIGURE
        is_simulated = any(cell.is_simulated for cell in cells)
        row = {
            "scenario": cells[0].scenario,
            "algorithm": f"{name(cells[0])} (simulated)" if is_simulated else name(cells[0]),
            "seeds": str(len(cells)),
            "steps": mean(cells, "steps", ",.0f"),
            "score": NO_FIGURE if result.self_play else mean(cells, "agent_score", ".4f"),
            gap: mean(cells, "regret", "z.4f"),
            f"worst {gap}": f"{max(regrets):z.4f}" if regrets else NO_FIGURE,
            "median level's regret": mean(cells, "median_regret", "z.4f"),
            "playbook's regret": mean(cells, "playbook_regret", "z.4f"),
            f"steps to {TARGET_REGRET}": mean(cells, "steps_to_target", ",.0f", never),
            f"CPU s to {TARGET_REGRET}": mean(cells, "cpu_seconds_to_target", ".1f", never),
            "CPU s": mean(cells, "cpu_seconds", ".0f"),
        }
        rows.append(row)
    return table_of(rows, words=("scenario", "algorithm"))


def _aggregates(result: Benchmark, name: Callable[[Entrant], str]) -> Table:
    rows = [
        {
            "algorithm": name(each),
            "scenarios": str(len(each.scenarios)),
            "training runs": str(each.cells),
            "score": NO_FIGURE if each.regret else str(each.agent_score),
            gap_name(result): str(each.regret or NO_FIGURE),
            "playbook's regret": str(each.playbook_regret or NO_FIGURE),
            "training regret": str(each.training_regret or NO_FIGURE),
        }
        for each in result.aggregates
    ]
    return table_of(rows, words=("algorithm",))


def _warnings(result: Benchmark, name: Callable[[Entrant], str]) -> list[str]:
    told = [f"{name(cell)}: {note}" for cell in result.cells for note in cell.notes]
    cut = max((cell.cut_off for cell in result.cells), default=0)
    if cut >= VISIBLE_SHARE:
        share = percent(cut)
        told.append(f"Up to {share} of an agent's test fights were truncated, and count as draws.")
    return list(dict.fromkeys([*told, *map(str, result.failures)]))


def _regret_chart(result: Benchmark) -> Figure:
    """A line for each scenario, with a dot for each cell and a colour for each entrant."""
    solved = [cell for cell in result.cells if cell.regret is not None]
    entrants = grouped(solved, lambda cell: cell.key)
    name = entrant_namer(result)
    scenarios = list(dict.fromkeys(cell.scenario for cell in solved))
    figure = new_figure(6.4, 1.8 + 0.5 * len(scenarios) + 0.12 * len(entrants))
    axes = figure.subplots()
    shown = labels([name(cells[0]) for cells in entrants], 40)
    offsets = np.linspace(-0.4, 0.4, len(entrants) + 2)[1:-1]
    for offset, cells, label in zip(offsets, entrants, shown, strict=True):
        regrets = [max(cell.regret or 0, _SMALLEST_REGRET) for cell in cells]
        heights = [scenarios.index(cell.scenario) + offset for cell in cells]
        axes.scatter(regrets, heights, s=22, alpha=0.7, label=label)
    playbooks = []  # The regret and the line of each scenario's best one.
    for reference in result.references:
        for found in reference.baselines.values():
            if found.playbook and reference.scenario in scenarios:
                regret = max((reference.optimum or 0) - found.agent_score, _SMALLEST_REGRET)
                playbooks.append((regret, scenarios.index(reference.scenario)))
    if playbooks:
        across, down = np.transpose(playbooks)
        axes.scatter(across, down, s=160, c="black", marker="|", label="best playbook")
    gap = gap_name(result)
    axes.axvline(TARGET_REGRET, color="0.4", ls=":", label=f"{gap} of {TARGET_REGRET}")
    axes.set_ylim(len(scenarios) - 0.5, -0.5)
    if result.self_play:
        axes.set(xlim=(0, WORST), xlabel=f"{gap} of each seed")
    else:
        told = f"regret of each seed (the scale stops at {_SMALLEST_REGRET:g})"
        axes.set(xscale="log", xlim=(0.7 * _SMALLEST_REGRET, 1.2), xlabel=told)
    axes.set_yticks(range(len(scenarios)), labels(scenarios))
    axes.grid(axis="x", alpha=0.25)
    figure.legend(
        loc="outside lower center", ncols=2 if max(map(len, shown)) > 12 else 4, frameon=False
    )
    return figure
