"""The end of a run, in the terminal."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from duel_cli.output import (
    SCORE_HEADER,
    against_json,
    counter_lines,
    indented,
    print_against,
    print_lines,
    print_table,
    print_tables,
    say,
    score_cells,
    show,
    warn,
)

if TYPE_CHECKING:
    from duel_agents import Score
    from duel_training.runs.results import (
        DuelResults,
        LearningResults,
        LevelResults,
        Results,
        SkirmishResults,
    )


def print_duel_run(results: "DuelResults", against: "dict[str, Score]", as_json: bool) -> None:
    from duel_training.reports.answer import answer

    if not _open(results, as_json, **against_json(against)):
        return
    for sentence, script in answer(results):
        say(sentence, *(indented(script) if script else ()))
    say(
        "",
        "A score is the chance of a win plus half that of a draw; its 95% interval is in brackets.",
    )
    say("The original game knows only chains, not playbooks.", "")
    print_against(against, "the chain against")
    print_lines(results.playbook_lines)
    _print_comparison(results)
    for row in results.rows:
        if row.kind == "solved" and row.chain:
            say(f"The solver's best chain found is {row.chain}.")
    say(*counter_lines(results.counters))
    if results.exploitability is not None:
        say(f"The sampled agent's exploitability is {results.exploitability:.3f}.")
    for unseen in results.held_out:
        say("", f"Never trained on: {unseen.opponent}")
        say(f"  agent {unseen.agent}", f"  chain {unseen.chain}")
    stages = (
        [s.label, s.chain, f"{s.result.score:.3f}", s.result.interval] for s in results.stages
    )
    say("")
    print_table(["export stage", "chain", *SCORE_HEADER[-2:]], stages, words=(0, 1))
    _close(results)


def print_level_run(results: "LevelResults", as_json: bool) -> None:
    from duel_agents.evaluation.levels.tables import sentences

    if _open(results, as_json):
        say(
            "The agent is scored on test levels, which training never draws.",
            *sentences(results.test),
        )
        print_tables(results.tables())
        _close(results)


def print_skirmish_run(results: "SkirmishResults", as_json: bool) -> None:
    if not _open(results, as_json):
        return
    chains = (f"    {unit}: {chain}" for unit, chain in results.chains_by_unit)
    say("The exported chains, in the game's percentage format:", "", *chains, "")
    _print_comparison(results)
    _close(results)


def print_learning(results: "LearningResults", next_step: str, as_json: bool) -> None:
    last = results.curve[-1]
    score = f"{last.score:.3f} (95% interval {last.low:.3f} to {last.high:.3f})"
    lines = f"The agent scores {score}.", f"Run: {results.run}"
    going_on = f"{next_step} {results.run}"
    show(as_json, results.to_json(), _title(results), "", *lines, going_on)


def _title(results: "Results | LevelResults | LearningResults") -> str:
    return f"{results.title}: {results.algo}, {results.steps:,} steps"


def _open(results: "Results | LevelResults", as_json: bool, **more: object) -> bool:
    """Whether the text goes on."""
    for warning in results.warnings:
        warn(warning)
    show(as_json, results.to_json() | more, _title(results), "")
    return not as_json


def _print_comparison(results: "Results") -> None:
    with_regret = results.rows[0].regret is not None
    lines: list[list[str]] = []
    for kind, rows in groupby(results.rows, lambda row: row.kind):
        lines.append([f"{kind}:"])
        for row in rows:
            regret = [f"{row.regret:z.3f}"] if with_regret else []
            lines.append([f"  {row.label}", *score_cells(row.result), *regret])
    print_table(["player", *SCORE_HEADER, *["regret"] * with_regret], lines)
    exact = " Regret, against the best response, is exact." * with_regret
    say("", f"Each row is {results.fights} fresh fights.{exact}", *results.notes)


def _close(results: "Results | LevelResults") -> None:
    say("", f"Run: {results.run}", f"Report: {Path(results.run) / 'report.html'}")
