"""Prints a command's answer on stdout and its warnings on stderr, and saves its files.

Whatever a user wrote, such as a hero's name, is printed as plain text.
"""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duel_cli.language import tr

if TYPE_CHECKING:
    from duel_agents import Score
    from duel_agents.reports.blocks import Block
    from duel_agents.reports.report import Report
    from duel_env import Rules

UNSAVED: list[str] = []  # Why outputs of the command under way were not written.

# How the library's messages name an argument: `max_turns=`, `export=False` or `method="grid"`.
_ARGUMENT = re.compile(r'`(?P<name>\w+)=(?:(?P<switch>True|False)|"(?P<value>[^`]*)")?`')
# And how they name a house rule: `rules={"armour_rounding": "up"}`.
_ONE_RULE = re.compile(r'`rules=\{"(\w+)": "(\w+)"\}`')


def show(
    as_json: bool,
    value: Any,
    report: "Report | Sequence[Block]",
    against: "Mapping[str, Score] | None" = None,
    after: Sequence[str] = (),
    details: bool = True,
    rules: "Rules | None" = None,
) -> None:
    """Print a command's answer, as JSON or in words, after the report's warnings.

    Args:
        as_json: Whether to print `value`, in place of the report.
        value: The answer as JSON data. It must be a dict if `against` or `rules` add to it.
        report: The answer in words: a report, or only its blocks.
        against: The score against each opponent, by name, for `--field`.
        after: Remarks that follow the report.
        details: Whether to print the report's detailed tables.
        rules: The house rules, for the JSON of a result that does not hold its own.
    """
    from duel_agents.reports.blocks import Details, against_each, aside
    from duel_agents.reports.report import Report
    from duel_agents.reports.terminal import WIDE
    from duel_agents.scores import by_opponent

    if not isinstance(report, Report):
        report = Report("", report)
    for warning in report.warnings:
        warn(warning)
    if as_json:
        more: dict[str, Any] = {}
        if against:
            more["against"] = by_opponent(against)
        if rules:
            more |= rules.entry
        print_json(value | more if more else value)
        return
    closing: list[Block] = [Details(against_each(against or {})), *map(aside, after)]
    whole = replace(report, blocks=[*report.blocks, *closing])
    width = None if sys.stdout.isatty() else WIDE  # None is the terminal's own width.
    print(whole.text(width, details=details))


def show_run(
    results: Any, as_json: bool, details: bool, against: "Mapping[str, Score] | None" = None
) -> None:
    """Print the results of a training run of any problem, whether it was exported or not."""
    from duel_env.common.layout import RunFile
    from duel_training.reports.run_report import report_of_run
    from duel_training.runs.results import LearningResults

    rules = results.description.rules
    if isinstance(results, LearningResults):
        report = _report_of_learning(results)
        show(as_json, results.to_json(), report, rules=rules)
        return
    report = report_of_run(results)
    files = [f"Run: {results.run}", f"Report: {Path(results.run, RunFile.REPORT)}"]
    show(as_json, results.to_json(), report, against, after=files, details=details, rules=rules)


def _report_of_learning(results: Any) -> "Report":
    """For a run that stopped before its export: its last score, and the command that goes on."""
    from duel_agents.reports.blocks import texts
    from duel_agents.reports.report import Report

    if results.description.skirmish:
        next_step = "To export it: duel skirmish export"
    elif results.description.levels:
        next_step = "To score it: duel train --resume --out"
    else:
        next_step = "To export it: duel export"
    last = results.curve[-1]
    player = "The agent" if last.split is None else f"On the {last.split} levels, the agent"
    interval = f"95% confidence interval {last.low:.3f} to {last.high:.3f}"
    score = f"{player} scores {last.score:.3f} ({interval})."
    if last.mean_exploitability is not None:
        score = (
            f"On the first few {last.split} levels, the agent's discounted exploitability is"
            f" {last.mean_exploitability:.3f}."
        )
    blocks = texts(score, f"Run: {results.run}", f"{next_step} {results.run}")
    return Report(results.title, blocks, subtitle=f"{results.algo}, {results.steps:,} steps")


def print_json(value: Any) -> None:
    """Print a value as JSON. A dict gets the version of its format as its first key."""
    from duel_env.common.writing import FORMAT

    if isinstance(value, dict):
        value = {"format": FORMAT} | value
    print(json.dumps(value, indent=1))


def say(*lines: object) -> None:
    """Print lines on stdout at once, as plain text."""
    from duel_env.common.text import printable

    print(*(printable(str(line)) for line in lines), sep="\n", flush=True)


def warn(message: str) -> None:
    complain(tr("warning: {message}", message=message))


def complain(message: str) -> None:
    """Print on stderr, with a flag for each argument that the library names, as in `out=`."""
    from duel_env.common.text import printable

    def as_flag(found: re.Match[str]) -> str:
        name = found["name"].replace("_", "-")
        value = found["value"]
        if found["switch"] == "False":
            return f"--no-{name}"
        return f"--{name}" if value is None else f"--{name} {value}"

    message = _ONE_RULE.sub(r"--rule \1=\2", message)
    print(printable(_ARGUMENT.sub(as_flag, message)), file=sys.stderr)


def save(path: Path | None, write: Callable[[Path], object]) -> None:
    """Write an output, if it was asked for. A failure waits until the answer has been printed."""
    from duel_env.common.errors import InputError

    if path is not None:
        try:
            write(path)
        except (InputError, OSError) as error:
            why = getattr(error, "strerror", None) or error
            UNSAVED.append(tr("cannot write {path}: {why}", path=path, why=why))
