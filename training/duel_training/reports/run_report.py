"""A run's report."""

from pathlib import Path
from typing import Any

from duel_env.common.outputs import spare_runs
from duel_env.common.writing import PathLike, write_file
from duel_training.reports.pages import render
from duel_training.reports.run_charts import curve_chart, landscape_chart, move_chart
from duel_training.runs.folder import RunFolder, load_results
from duel_training.runs.results import DuelResults, Results
from duel_training.runs.storage import write_model


def report(run: PathLike, out: PathLike | None = None) -> Path:
    """Write a finished run's report, by default in its folder, and return its path."""
    own = RunFolder.open(run).report
    path = own if out is None else Path(out)
    if path.resolve() != own.resolve():
        spare_runs(path)
    write_file(path, _page(load_results(run)))
    return path


def publish(folder: RunFolder, results: Results) -> None:
    """The results go last: they mark the run as finished."""
    write_file(folder.report, _page(results))
    write_model(folder.results, results)


def _page(results: Results) -> str:
    pictures: dict[str, Any] = {"curve": curve_chart(results) if results.curve else None}
    if isinstance(results, DuelResults):
        pictures["move_maps"] = [move_chart(moves) for moves in results.move_maps]
        pictures["landscape"] = landscape_chart(results.landscape, results.chain)
    is_duel = isinstance(results, DuelResults)
    return render("run.html", title=results.title, results=results, is_duel=is_duel, **pictures)
