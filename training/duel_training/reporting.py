"""The report of whatever a training or a sweep returns.

A run is one training, with the folder that holds its files. A sweep is a benchmark of many
trainings. This module tells the two apart, and hands the results to the code that words each.
"""

from pathlib import Path

from duel_agents.reports.blocks import Picture
from duel_agents.reports.charts import save_picture
from duel_agents.reports.report import Report
from duel_env.common.layout import RunFile, SweepFile
from duel_env.common.outputs import check_writable, require_distinct, spare_runs
from duel_env.common.writing import PathLike, picture_format, write_file
from duel_training.reports.run_report import report_of_run, scores_picture
from duel_training.runs.folder import load_results
from duel_training.runs.results import Finished
from duel_training.sweeps.folder import is_sweep, load_benchmark
from duel_training.sweeps.report import comparison_picture, sweep_report
from duel_training.sweeps.results import Benchmark


def report(run: PathLike, out: PathLike | None = None, *, plot: PathLike | None = None) -> Path:
    """Write the report of a finished run or of a benchmark, as one HTML page that works offline.

    Args:
        run: The folder of the run or of the benchmark.
        out: The file to write. Default: `report.html` in that folder.
        plot: A PNG, SVG or PDF file, in which also to save the picture that opens the report.

    Returns:
        The path of the page.

    Raises:
        InputError: If the folder has no results yet, or a file cannot be written.
    """
    if is_sweep(Path(run)):
        results: Finished | Benchmark = load_benchmark(run)
        own_page = Path(run, SweepFile.REPORT)
    else:
        results = load_results(run)
        own_page = Path(results.run, RunFile.REPORT)
    page = own_page if out is None else Path(out)
    if page.resolve() != own_page.resolve():
        spare_runs(page)
    check_writable(page)
    if plot is not None:  # Before anything is written.
        require_distinct([page, plot])
        check_writable(spare_runs(plot))
        picture_format(plot)
    write_file(page, report_of(results).html())
    if plot is not None:
        save_picture(plot, _first_picture(results).draw())
    return page


def report_of(results: Finished | Benchmark) -> Report:
    """Make the report of a finished run or of a benchmark, to print or to save as a page.

    Args:
        results: What a `train`, an `export_run`, a benchmark or one of their loaders returned.

    Returns:
        The report. No file is read or written.
    """
    if isinstance(results, Benchmark):
        return sweep_report(results)
    return report_of_run(results)


def _first_picture(results: Finished | Benchmark) -> Picture:
    if isinstance(results, Benchmark):
        return comparison_picture(results)
    return scores_picture(results)
