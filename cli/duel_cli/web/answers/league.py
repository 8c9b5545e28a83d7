"""The questions of the League screen."""

from functools import lru_cache
from itertools import combinations

import duel_agents
from duel_agents.analysis.field import Field
from duel_agents.reports.blocks import Heading, Matrix, PageOnly, Panels, Table, Text, texts
from duel_agents.reports.html import draw_blocks
from duel_agents.reports.report import Report
from duel_agents.reports.words import cell, wins
from duel_agents.scores import too_close_to_first
from duel_cli.web.answers.drawing import BUDGET, KEPT_RESULTS, Answer, drawn
from duel_cli.web.sheets import League
from duel_env.common.language import tr

# Results are kept by their heroes and rules.
_round_robin = lru_cache(KEPT_RESULTS)(Field.round_robin)
_league = lru_cache(KEPT_RESULTS)(duel_agents.league)
_balance = lru_cache(KEPT_RESULTS)(duel_agents.balance)


def tournament(league: League) -> Answer:
    """The heroes as written, on the same fights as in the other two answers."""
    heroes, rules = league.read()
    found = _round_robin(Field.of(heroes, least=2, seed=0, budget=BUDGET, rules=rules))
    grid = _grid(league, Matrix(found.entrants, found.opponents, found.cells))
    # Each of a pair has played fights of its own. The first's are shown, as in the balance.
    for first, second in combinations(league.heroes, 2):
        grid["scores"][second.id][first.id] = 1 - grid["scores"][first.id][second.id]
    first = found.ranking[0]
    told = tr(
        "As written, {name} ranks first, and wins {wins}.", name=first.name, wins=wins(first.result)
    )
    rows = [
        [each.rank, each.name, cell(each.result), each.countered_by or "-", each.counters or "-"]
        for each in found.ranking
    ]
    header = ["#", tr("name"), tr("wins"), tr("countered by"), tr("best against")]
    doubts = too_close_to_first([(each.name, each.result) for each in found.ranking])
    lead = texts(told, *doubts, *rules.sentences)
    return drawn(_without(found.report(), Table, Matrix), None, lead=lead) | {
        "grid": grid,
        "ranking": draw_blocks([Table(header, rows, words=(1, 3, 4))]),
    }


def best_chains(league: League, narrow: bool = False) -> Answer:
    heroes, rules = league.read()
    found = _league(tuple(heroes), rules=rules, budget=BUDGET)
    report = found.report()
    ranking = next(block for block in report.blocks if isinstance(block, Table))
    rest = Report("", report.blocks[report.blocks.index(ranking) + 1 :], report.warnings)
    lead = [*texts(*found.answer, *rules.sentences), found.on_the_matrix()]
    sheets = zip(league.heroes, found.sheets, strict=True)
    return drawn(_without(rest, PageOnly, Panels), None, narrow, lead) | {
        "grid": _grid(league, found.matrix()),
        "ranking": draw_blocks([ranking]),
        "chains": {row.id: str(hero.behaviour) for row, hero in sheets},
    }


def balance(league: League, narrow: bool = False) -> Answer:
    heroes, rules = league.read()
    found = _balance(tuple(heroes), rules=rules, budget=BUDGET)
    report = found.report()
    headings = [n for n, block in enumerate(report.blocks) if isinstance(block, Heading)]
    end = headings[1 if found.outliers else 0]  # Of the verdict, and of the changes that it asks.
    rest = Report("", report.blocks[end:], report.warnings)
    return drawn(rest, Text, narrow, report.blocks[:end])


def _without(report: Report, *kinds: type) -> Report:
    blocks = [block for block in report.blocks if not isinstance(block, kinds)]
    return Report(report.title, blocks, report.warnings)


def _grid(league: League, matrix: Matrix) -> Answer:
    """The rows' ids, best first, and each one's score against each other, by id."""
    ids = {row.cells["name"].strip(): row.id for row in league.heroes}
    columns = [ids[name] for name in matrix.columns]
    scores = {
        ids[name]: dict(zip(columns, row, strict=True))
        for name, row in zip(matrix.rows, matrix.scores, strict=True)
    }
    return {"ranked": list(scores), "scores": scores}
