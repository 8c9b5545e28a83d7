"""A sweep's report, and its tables for a spreadsheet."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from duel_agents.evaluation.levels.exploitability import DEFAULT_DISCOUNT, WORST
from duel_agents.reports.blocks import (
    WHAT_A_SCORE_IS,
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
from duel_agents.stats import span
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.problems.self_play import CURVE_LEVELS
from duel_training.sweeps.curves import Curve, curves_chart
from duel_training.sweeps.results import Benchmark, Cell, Entrant, Outcome, grouped
from duel_training.sweeps.stopwatch import TARGET_REGRET

_SMALLEST_REGRET = 1e-4  # The left edge of a logarithmic axis.
_NONE = "-"
_CSV_FIGURES = (
    *("regret", "mean_regret", "median_regret", "training_regret", "agent_score", "steps"),
    *("cpu_seconds", "steps_to_target", "cpu_seconds_to_target", "chain", "chain_score"),
    *("chain_gap", "playbook_regret", "mean_exploitability"),
)


def sweep_report(result: Benchmark) -> Report:
    """Tables of the agents and of the baselines, how they were scored, and two pictures."""
    name = _namer(result)
    gap = gap_name(result)
    methods = _methods(result) + _about_levels(result)
    blocks: list[Block] = []
    if result.cells:
        blocks += [Heading("Agents: means over seeds"), _agents(result, name)]
        blocks += [Heading("Interquartile means"), _aggregates(result, name)]
        methods.append("Given several seeds, an interquartile mean has its 95% interval.")
    baselines = _self_play_baselines(result) if result.self_play else _baselines(result)
    blocks += [Heading("Baselines"), baselines, *map(aside, methods)]
    if any(cell.regret is not None for cell in result.cells):
        blocks.append(Picture(partial(_regret_chart, result), f"The {gap} of each cell"))
    if curves := curves_of(result):
        picture = Picture(partial(curves_chart, curves, gap), "Each entrant's curve, across seeds")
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


def gap_name(result: Benchmark) -> str:
    """What a sweep calls its distance from perfect play."""
    return "exploitability" if result.self_play else "regret"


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
            f"It is exact on each test level. A cell's 95% interval over others like them is within"
            f" ±{widest:.4f}. A curve is on {CURVE_LEVELS} validation levels.",
            *seen,
        ]
    methods = [f"{WHAT_A_SCORE_IS}."]
    if any(reference.optimum is not None for reference in result.references):
        methods.append("Regret is the score of perfect play minus the player's.")
    if any(point.split == "validation" for cell in result.cells for point in cell.curve):
        methods.append(f"Curves, and the time to {TARGET_REGRET}, are on the validation levels.")
    if not any(cell.is_simulated for cell in result.cells):
        return [*methods, *seen, "Every score is exact."]
    return [*methods, *seen, f"The 95% interval of each simulated cell is within ±{widest:.4f}."]


def curves_of(result: Benchmark) -> dict[str, dict[str, list[Curve]]]:
    """The curve of each seed, by scenario and entrant."""
    name = _namer(result)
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
    }


def _namer(result: Benchmark) -> Callable[[Entrant], str]:
    """Each entrant goes by its label, and by whatever else differs between those of one label."""

    def traits(entrant: Entrant) -> dict[str, str]:
        steps = f"{entrant.planned_steps:,} steps" if entrant.planned_steps else "default steps"
        return {
            "levels": str(entrant.levels or ""),
            "observation": entrant.observation if entrant.observation in OBSERVATION_KINDS else "",
            "steps": steps,
            "device": entrant.device,
        }

    def name(entrant: Entrant) -> str:
        namesakes = [traits(cell) for cell in result.cells if cell.label == entrant.label]
        parts = [entrant.label]
        for trait, own in traits(entrant).items():
            if own and any(other[trait] not in (own, "") for other in namesakes):
                parts.append(own)
        return ", ".join(parts)

    return name


def _agents(result: Benchmark, name: Callable[[Entrant], str]) -> Table:
    def mean(cells: Sequence[Cell], figure: str, style: str, missing: str = _NONE) -> str:
        known = [value for cell in cells if (value := getattr(cell, figure)) is not None]
        part = f" ({len(known)} of {len(cells)})" if len(known) < len(cells) else ""
        return f"{np.mean(known):{style}}{part}" if known else missing

    gap = gap_name(result)
    rows = []
    for cells in grouped(result.cells, lambda cell: (cell.scenario, cell.key)):
        regrets = [cell.regret for cell in cells if cell.regret is not None]
        never = "never" if regrets else _NONE
        is_simulated = any(cell.is_simulated for cell in cells)
        row = {
            "scenario": cells[0].scenario,
            "algorithm": f"{name(cells[0])} (simulated)" if is_simulated else name(cells[0]),
            "seeds": str(len(cells)),
            "steps": mean(cells, "steps", ",.0f"),
            "score": _NONE if result.self_play else mean(cells, "agent_score", ".4f"),
            gap: mean(cells, "regret", "z.4f"),
            f"worst {gap}": f"{max(regrets):z.4f}" if regrets else _NONE,
            "median level's regret": mean(cells, "median_regret", "z.4f"),
            "playbook's regret": mean(cells, "playbook_regret", "z.4f"),
            f"steps to {TARGET_REGRET}": mean(cells, "steps_to_target", ",.0f", never),
            f"CPU s to {TARGET_REGRET}": mean(cells, "cpu_seconds_to_target", ".1f", never),
            "CPU s": mean(cells, "cpu_seconds", ".0f"),
        }
        rows.append(row)
    return _table(rows, "scenario", "algorithm")


def _aggregates(result: Benchmark, name: Callable[[Entrant], str]) -> Table:
    rows = [
        {
            "algorithm": name(each),
            "scenarios": str(len(each.scenarios)),
            "cells": str(each.cells),
            "score": _NONE if each.regret else str(each.agent_score),
            gap_name(result): str(each.regret or _NONE),
            "playbook's regret": str(each.playbook_regret or _NONE),
            "training regret": str(each.training_regret or _NONE),
        }
        for each in result.aggregates
    ]
    return _table(rows, "algorithm")


def _self_play_baselines(result: Benchmark) -> Table:
    rows = []
    for reference in result.references:
        for player, each in reference.baselines.items():
            low, high = each.ci95 or (0, WORST)
            row = {
                "scenario": reference.scenario,
                "player": player,
                "exploitability": f"{WORST - each.agent_score:.4f}",
                "95% interval": span((WORST - high, WORST - low)),
            }
            rows.append(row)
    return _table(rows, "scenario", "player")


def _baselines(result: Benchmark) -> Table:
    rows = []
    for reference in result.references:
        best = reference.optimum
        players = dict(reference.baselines)
        if best is not None:
            players["perfect play"] = Outcome(agent_score=best)
        for player, each in players.items():
            row = {
                "scenario": reference.scenario,
                "player": player,
                "score": f"{each.agent_score:.4f}",
                "95% interval": span(each.ci95) if each.ci95 else "exact",
                "regret": _NONE if best is None else f"{best - each.agent_score:z.4f}",
                "chain": each.chain or _NONE,
            }
            rows.append(row)
    return _table(rows, "scenario", "player", "chain")


def _table(rows: Sequence[dict[str, str]], *words: str) -> Table:
    """A table of the columns in which some row has a figure. `words` name those set flush left."""
    header = [name for name in (rows[0] if rows else ()) if any(row[name] != _NONE for row in rows)]
    left = [number for number, name in enumerate(header) if name in words]
    return Table(header, [[row[name] for name in header] for row in rows], left)


def _warnings(result: Benchmark, name: Callable[[Entrant], str]) -> list[str]:
    told = [f"{name(cell)}: {note}" for cell in result.cells for note in cell.notes]
    cut = max((cell.cut_off for cell in result.cells), default=0)
    if cut >= VISIBLE_SHARE:
        told.append(f"Up to {percent(cut)} of a cell's fights were cut off, and count as draws.")
    return list(dict.fromkeys([*told, *map(str, result.failures)]))


def _regret_chart(result: Benchmark) -> Figure:
    """A line for each scenario, with a dot for each cell and a colour for each entrant."""
    solved = [cell for cell in result.cells if cell.regret is not None]
    entrants = grouped(solved, lambda cell: cell.key)
    name = _namer(result)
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
    axes.axvline(TARGET_REGRET, color="0.4", ls=":", label=f"{gap_name(result)} of {TARGET_REGRET}")
    axes.set_ylim(len(scenarios) - 0.5, -0.5)
    if result.self_play:
        axes.set(xlim=(0, WORST), xlabel="exploitability of each seed")
    else:
        told = f"regret of each seed (the scale stops at {_SMALLEST_REGRET:g})"
        axes.set(xscale="log", xlim=(0.7 * _SMALLEST_REGRET, 1.2), xlabel=told)
    axes.set_yticks(range(len(scenarios)), labels(scenarios))
    axes.grid(axis="x", alpha=0.25)
    figure.legend(
        loc="outside lower center", ncols=2 if max(map(len, shown)) > 12 else 4, frameon=False
    )
    return figure
