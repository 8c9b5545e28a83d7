"""Printing. Whatever a user wrote is printed as plain text."""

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

_ARGUMENT = re.compile(r'`(\w+)=(?:(True|False)|"([^`]*)")?`')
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
    """A command's answer, as JSON or in words, and its score `against` each hero of a field.

    `rules` are for the JSON of a result that does not hold its own.
    """
    from duel_agents.reports.blocks import Details, against_each, aside
    from duel_agents.reports.report import Report
    from duel_agents.reports.terminal import WIDE
    from duel_agents.scores import by_opponent

    report = report if isinstance(report, Report) else Report("", report)
    for warning in report.warnings:
        warn(warning)
    if as_json:
        more = ({"against": by_opponent(against)} if against else {}) | (
            rules.entry if rules else {}
        )
        print_json(value | more if more else value)
        return
    closing: list[Block] = [Details(against_each(against or {})), *map(aside, after)]
    whole = replace(report, blocks=[*report.blocks, *closing])
    print(whole.text(None if sys.stdout.isatty() else WIDE, details=details))


def show_run(
    results: Any, as_json: bool, details: bool, against: "Mapping[str, Score] | None" = None
) -> None:
    """The results of a run of any problem, whether it was exported or not."""
    from duel_agents.reports.blocks import texts
    from duel_agents.reports.report import Report
    from duel_env.common.layout import RunFile
    from duel_training.reports.run_report import report_of_run
    from duel_training.runs.results import LearningResults

    place = f"Run: {results.run}"
    description = results.description
    rules = description.rules
    if not isinstance(results, LearningResults):
        report = report_of_run(results)
        files = [place, f"Report: {Path(results.run, RunFile.REPORT)}"]
        show(as_json, results.to_json(), report, against, files, details, rules)
        return
    next_step = "To export it: duel export"
    if description.skirmish:
        next_step = "To export it: duel skirmish export"
    elif description.levels:
        next_step = "To score it: duel train --resume --out"
    last = results.curve[-1]
    player = "The agent" if last.split is None else f"On the {last.split} levels, the agent"
    score = f"{player} scores {last.score:.3f} (95% interval {last.low:.3f} to {last.high:.3f})."
    if last.mean_exploitability is not None:
        score = (
            f"On the first few {last.split} levels, the agent's exploitability is"
            f" {last.mean_exploitability:.3f}."
        )
    blocks = texts(score, place, f"{next_step} {results.run}")
    subtitle = f"{results.algo}, {results.steps:,} steps"
    show(as_json, results.to_json(), Report(results.title, blocks, subtitle=subtitle), rules=rules)


def print_json(value: Any) -> None:
    from duel_env.common.writing import FORMAT

    print(json.dumps({"format": FORMAT} | value if isinstance(value, dict) else value, indent=1))


def say(*lines: object) -> None:
    from duel_env.common.text import printable

    print(*(printable(str(line)) for line in lines), sep="\n", flush=True)


def warn(message: str) -> None:
    complain(tr("warning: {message}", message=message))


def complain(message: str) -> None:
    """Print on stderr, with a flag for each argument that the library names, as in `out=`."""
    from duel_env.common.text import printable

    def as_flag(found: re.Match[str]) -> str:
        name = found[1].replace("_", "-")
        switch = found[2]
        value = found[3]
        if switch == "False":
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
