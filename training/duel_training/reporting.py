"""The report of whatever a training or a sweep returns."""

from duel_agents.reports.report import Report
from duel_training.reports.run_report import report_of_run
from duel_training.runs.results import Finished
from duel_training.sweeps.report import sweep_report
from duel_training.sweeps.results import Benchmark


def report_of(results: Finished | Benchmark) -> Report:
    """A finished run's or a sweep's report, which prints as text and saves as a page.

    Args:
        results: What a `train`, an `export_run`, a benchmark or one of their loaders returned.

    Returns:
        The report. No file is read or written.
    """
    if isinstance(results, Benchmark):
        return sweep_report(results)
    return report_of_run(results)
