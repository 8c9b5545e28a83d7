"""The questions of the League screen, where every hero of the table fights every other.

A question is a function that a browser tab calls by name (see `tabs.py`), and whose answer is JSON
data. A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. `drawn` turns a report into HTML, and `narrow` asks for pictures that fit a phone.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import duel_agents
from duel_agents.analysis.field import Field
from duel_agents.reports.blocks import Table, texts
from duel_agents.reports.html import draw_blocks
from duel_agents.reports.subjects.league import on_the_matrix
from duel_agents.reports.words import cell, too_close_to_first, wins
from duel_cli.web.answers.drawing import BUDGET, KEPT_RESULTS, Answer, drawn
from duel_cli.web.sheets import League
from duel_env.common.language import tr

# Results are kept by their heroes and rules.
_round_robin = lru_cache(KEPT_RESULTS)(Field.round_robin)
_league = lru_cache(KEPT_RESULTS)(duel_agents.league)
_balance = lru_cache(KEPT_RESULTS)(duel_agents.balance)


def tournament(league: League) -> Answer:
    """A round robin with the heroes' own chains, on the same fights as the other two answers."""
    heroes, rules = league.read()
    found = _round_robin(Field.of(heroes, least=2, seed=0, budget=BUDGET, rules=rules))
    grid = _grid(league, found.entrants, found.cells)
    # Each of a pair has played fights of its own. The first's are shown, as in the balance.
    for earlier, later in combinations(league.heroes, 2):
        grid["scores"][later.id][earlier.id] = 1 - grid["scores"][earlier.id][later.id]
    first = found.ranking[0]
    told = tr(
        "When all play their own chains, {name} ranks first, and wins {wins}.",
        name=first.name,
        wins=wins(first.result),
    )
    rows = [
        [each.rank, each.name, cell(each.result), each.countered_by or "-", each.counters or "-"]
        for each in found.ranking
    ]
    header = ["#", tr("name"), tr("wins"), tr("countered by"), tr("best against")]
    doubts = too_close_to_first([(each.name, each.result) for each in found.ranking])
    lead = texts(told, *doubts, *rules.sentences)
    answer = drawn(found.report(), lead=lead, left_out=["ranking", "matrix", "chart"])
    return answer | {"grid": grid, "ranking": draw_blocks([Table(header, rows, words=(1, 3, 4))])}


def best_chains(league: League, narrow: bool = False) -> Answer:
    """The league with each hero on its best chain found, and those chains by row id."""
    heroes, rules = league.read()
    found = _league(tuple(heroes), rules=rules, budget=BUDGET)
    report = found.report()
    lead = [*texts(*found.answer, *rules.sentences), on_the_matrix(found)]
    left_out = ["answer", "ranking", "matrix", "heroes"]
    sheets = zip(league.heroes, found.sheets, strict=True)
    return drawn(report, lead=lead, left_out=left_out, narrow=narrow) | {
        "grid": _grid(league, [entry.name for entry in found.heroes], found.cells),
        "ranking": draw_blocks(report.pick("ranking")),
        "chains": {row.id: str(hero.behaviour) for row, hero in sheets},
    }


def balance(league: League, narrow: bool = False) -> Answer:
    """The library's report on the league's balance, with the changes that it suggests."""
    heroes, rules = league.read()
    found = _balance(tuple(heroes), rules=rules, budget=BUDGET)
    return drawn(found.report(), ["answer", "changes"], narrow=narrow)


def _grid(league: League, names: Sequence[str], cells: list[list[float | None]]) -> Answer:
    """The rows' ids, best first, and each one's score against each other, by id."""
    ids = {row.cells["name"].strip(): row.id for row in league.heroes}
    ranked = [ids[name] for name in names]
    rows = [dict(zip(ranked, row, strict=True)) for row in cells]
    return {"ranked": ranked, "scores": dict(zip(ranked, rows, strict=True))}
