"""Printing. Whatever a user wrote is printed as plain text."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duel_agents import Score
    from duel_agents.search.playbooks.results import LineReport

UNSAVED: list[str] = []  # Why outputs of the command under way were not written.

_WIDE = 400  # A file or a pipe has no edge to wrap at.


def print_json(value: Any) -> None:
    from duel_env.common.writing import FORMAT

    print(json.dumps({"format": FORMAT} | value if isinstance(value, dict) else value, indent=1))


def show(
    as_json: bool, value: Any, *lines: object, against: "Mapping[str, Score] | None" = None
) -> None:
    """A command's answer, as JSON or in words, and its score `against` each hero of a field."""
    if as_json:
        print_json(value | against_json(against) if against else value)
    else:
        say(*lines)
        print_against(against or {})


def against_json(scores: "Mapping[str, Score]") -> dict[str, Any]:
    from duel_agents.scores import by_opponent

    return {"against": by_opponent(scores)} if scores else {}


def print_against(scores: "Mapping[str, Score]", heading: str = "against") -> None:
    if scores:
        hardest_first = sorted(scores.items(), key=lambda entry: entry[1].score)
        say("")
        print_table([heading, *SCORE_HEADER], ([n, *score_cells(s)] for n, s in hardest_first))
        counts = [each.fights for each in scores.values() if each.fights]
        told = [f"Each simulated row has {min(counts):,} fights or more."] if counts else []
        say("", *told)


def say(*lines: object) -> None:
    from duel_env.common.text import printable

    print(*(printable(str(line)) for line in lines), sep="\n")


def warn(message: str) -> None:
    from duel_env.common.text import printable

    print(f"warning: {printable(message)}", file=sys.stderr)


def save(path: Path | None, write: Callable[[Path], object]) -> None:
    """Write an output, if it was asked for. A failure waits until the answer has been printed."""
    from duel_env.common.errors import InputError

    if path is not None:
        try:
            write(path)
        except (InputError, OSError) as error:
            UNSAVED.append(f"cannot write {path}: {getattr(error, 'strerror', None) or error}")


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], words: Sequence[int] = (0,)
) -> None:
    """Columns in `words` are left-aligned and may wrap. A cell that is a list has several lines."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from duel_env.common.text import printable

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, name in enumerate(header):
        if index in words:
            table.add_column(Text(printable(name)), overflow="fold")
        else:
            table.add_column(Text(printable(name)), justify="right", no_wrap=True)
    for row in rows:
        cells = (cell if isinstance(cell, list) else [cell] for cell in row)
        table.add_row(*(Text("\n".join(printable(str(x)) for x in cell)) for cell in cells))
    console = Console(width=None if sys.stdout.isatty() else _WIDE, highlight=False)
    with console.capture() as capture:
        console.print(table)
    print(*(line.rstrip() for line in capture.get().splitlines()), sep="\n")


def print_tables(tables: Mapping[str, Sequence[Sequence[str]]]) -> None:
    """Each under its title."""
    for title, (header, *rows) in tables.items():
        say("", title, "")
        print_table(header, rows, [0, *(n for n, name in enumerate(header) if name == "powers")])


SCORE_HEADER = ("win", "draw", "loss", "score", "95% interval")


def score_cells(score: "Score") -> list[str]:
    return [*(f"{x:.3f}" for x in (score.win, score.draw, score.loss, score.score)), score.interval]


def score_lines(score: "Score") -> list[str]:
    probabilities = f"win {score.win:.4f}  draw {score.draw:.4f}  loss {score.loss:.4f}"
    return [probabilities, f"{'score' if score.ci95 is None else 'simulated score'} {score}"]


def warn_of_cut_offs(
    scores: "Iterable[tuple[str, Score]]", flag: str | None = "--max-turns"
) -> None:
    from duel_agents.scores import cut_off_warnings

    for warning in cut_off_warnings(scores, flag):
        warn(warning)


def indented(script: object) -> list[str]:
    """A chain or a playbook, set apart so that it is easy to copy."""
    return ["", *(f"    {line}" for line in str(script).split("\n")), ""]


def print_lines(reports: "Sequence[LineReport]") -> None:
    from duel_agents.search.playbooks.results import line_table

    if len(reports) > 1:
        header, *rows = line_table(reports)
        print_table(header, rows)
        say("")


def counter_lines(counters: Iterable[Any]) -> list[str]:
    return [
        f"If {c.opponent} answers with {c.chain}, the chain scores {c.result} against it."
        for c in counters
    ]
