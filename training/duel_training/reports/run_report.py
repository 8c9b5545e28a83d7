"""A run's report."""

from pathlib import Path
from typing import Any

from duel_agents.evaluation.levels.tables import sentences
from duel_agents.reports.html import render
from duel_agents.search.playbooks.results import line_table
from duel_env.common.outputs import spare_runs
from duel_env.common.writing import PathLike, write_file
from duel_training.reports import TEMPLATES
from duel_training.reports.answer import answer
from duel_training.reports.level_charts import regret_chart, spread_chart
from duel_training.reports.run_charts import curve_chart, landscape_chart, move_chart
from duel_training.runs.description import DuelPlan
from duel_training.runs.folder import RunFolder, load_results
from duel_training.runs.results import DuelResults, LevelResults, Results
from duel_training.runs.storage import write_model


def report(run: PathLike, out: PathLike | None = None) -> Path:
    """Write a finished run's report, by default in its folder, and return its path."""
    folder = RunFolder.open(run)
    own = folder.report
    path = own if out is None else Path(out)
    if path.resolve() != own.resolve():
        spare_runs(path)
    write_file(path, _page(folder, load_results(run)))
    return path


def publish(folder: RunFolder, results: LevelResults | Results) -> None:
    """The results go last: they mark the run as finished."""
    write_file(folder.report, _page(folder, results))
    write_model(folder.results, results)


def _page(folder: RunFolder, results: LevelResults | Results) -> str:
    if isinstance(results, LevelResults):
        return _level_page(results)
    parts: dict[str, Any] = {"curve": curve_chart(results) if results.curve else None}
    if isinstance(results, DuelResults):
        parts["answer"], parts["line_table"] = answer(results), line_table(results.playbook_lines)
        parts["sheets"] = _sheets(folder.description.plan)
        parts["move_maps"] = [move_chart(moves) for moves in results.move_maps]
        parts["landscape"] = landscape_chart(results.landscape, results.chain)
    is_duel = isinstance(results, DuelResults)
    return render(
        TEMPLATES / "run.html", title=results.title, results=results, is_duel=is_duel, **parts
    )


def _level_page(results: LevelResults) -> str:
    return render(
        TEMPLATES / "levels.html",
        title=f"An agent trained on {results.title}",
        results=results,
        sentences=sentences(results.test),
        curve=regret_chart(results) if results.curve else None,
        spread=spread_chart(results.test),
        tables=results.tables(),
    )


def _sheets(plan: DuelPlan) -> list[dict[str, Any]]:
    """The hero's and each opponent's, with its player where that is not the sheet's chain."""
    sheets = [plan.hero.to_mapping() | {"player": None}]
    for each in plan.opponents:
        player = each.playbook or (each.played_by and f"a {each.played_by}")
        sheets.append(each.hero.to_mapping() | {"player": player and str(player)})
    return sheets
