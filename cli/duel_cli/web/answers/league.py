"""The questions of the League screen."""

import duel_agents
from duel_agents.reports.blocks import Heading, Matrix, PageOnly, Panels, Table, Text, texts
from duel_agents.reports.report import Report
from duel_agents.reports.words import cell, wins
from duel_agents.scores import too_close_to_first
from duel_cli.web.answers.drawing import BUDGET, Answer, drawn
from duel_cli.web.sheets import League
from duel_env.common.language import tr


def tournament(league: League) -> Answer:
    heroes, rules = league.read()
    found = duel_agents.tournament(heroes, rules=rules, budget=BUDGET)
    first = found.ranking[0]
    told = tr(
        "As written, {name} ranks first, and wins {wins}.", name=first.name, wins=wins(first.result)
    )
    rows = [
        [each.rank, each.name, cell(each.result), each.countered_by or "-", each.counters or "-"]
        for each in found.ranking
    ]
    header = ["#", tr("name"), tr("wins"), tr("countered by"), tr("best against")]
    lead = [
        *texts(told, *too_close_to_first([(each.name, each.result) for each in found.ranking])),
        Matrix(found.entrants, found.opponents, found.cells),
        Table(header, rows, (1, 3, 4)),
    ]
    answer = drawn(_without(found.report(), Table, Matrix), None, lead=lead)
    return answer | {"grid": _places(league, found.entrants)}


def best_chains(league: League, narrow: bool = False) -> Answer:
    heroes, rules = league.read()
    found = duel_agents.league(heroes, rules=rules, budget=BUDGET)
    report = found.report()
    ranking = next(block for block in report.blocks if isinstance(block, Table))
    rest = [block for block in report.blocks[len(found.answer) :] if block is not ranking]
    lead = [*texts(*found.answer), *found.who_beats_whom(), ranking]
    answer = drawn(
        _without(Report("", rest, report.warnings), PageOnly, Panels), None, narrow, lead
    )
    chains = {row.id: str(h.behaviour) for row, h in zip(league.heroes, found.sheets, strict=True)}
    return answer | {"chains": chains, "grid": _places(league, [e.name for e in found.heroes])}


def balance(league: League, narrow: bool = False) -> Answer:
    heroes, rules = league.read()
    found = duel_agents.balance(heroes, rules=rules, budget=BUDGET)
    report = found.report()
    headings = [n for n, block in enumerate(report.blocks) if isinstance(block, Heading)]
    end = headings[1 if found.outliers else 0]  # Of the verdict, and of the changes that it asks.
    rest = Report("", report.blocks[end:], report.warnings)
    return drawn(rest, Text, narrow, report.blocks[:end])


def _without(report: Report, *kinds: type) -> Report:
    blocks = [block for block in report.blocks if not isinstance(block, kinds)]
    return Report(report.title, blocks, report.warnings)


def _places(league: League, names: tuple[str, ...] | list[str]) -> list[str]:
    """The id of each hero of a grid."""
    ids = {row.cells["name"].strip(): row.id for row in league.heroes}
    return [ids[name] for name in names]
