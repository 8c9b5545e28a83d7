"""The report of whatever a training or a sweep returns."""

from duel_agents.reports.report import Report
from duel_training.reports.run_report import run_report
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import Finished
from duel_training.sweeps.report import sweep_report
from duel_training.sweeps.results import Benchmark


def report_of(results: Finished | Benchmark) -> Report:
    """A finished run's or a sweep's report, which prints as text and saves as a page."""
    if isinstance(results, Benchmark):
        return sweep_report(results)
    return run_report(RunFolder.open(results.run), results)
