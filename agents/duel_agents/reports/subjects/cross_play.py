"""Cross-play: a tournament of agents, each of which plays both seats, or sides, of a duel."""

import numpy as np

from duel_agents.reports.blocks import Table, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.subjects import tournament
from duel_agents.reports.words import too_close_to_first
from duel_agents.tournaments.cross_play import CrossPlay
from duel_env.common.language import placed, tr
from duel_env.common.text import shorten, shorten_apart

_MOST_WITH_INTERVALS = 8  # Agents. The matrix of more would be too wide.
_TITLE_WIDTH = 60  # Characters, for the heroes above the chart.
_COLUMN_WIDTH = 13  # Characters, for an agent's name above its column.


def report(found: CrossPlay) -> Report:
    """A tournament's report, with who comes first and, for few agents, each pair's margin."""
    plain = tournament.report(found)
    matrix = plain.pick("matrix")
    method = plain.pick("method")
    if len(found.entrants) <= _MOST_WITH_INTERVALS:
        matrix = [_matrix_with_intervals(found)]
        margins = tr(
            "{fights_a_pair}. After each ± is the margin of a 95% confidence interval.",
            fights_a_pair=tournament.fights_a_pair(found),
        )
        method = [aside(margins)]
    heroes = shorten(found.title.removesuffix(found.rules.suffix), _TITLE_WIDTH)
    sections: Sections = {
        "answer": texts(_answer(found)),
        "ranking": plain.pick("ranking"),
        "matrix": matrix,
        "method": [
            *method,
            aside(tr("In each pair, both play the hero and the opponent equally often.")),
        ],
        "chart": [tournament.heat_map(found, heroes)],
    }
    return Report.of_sections("Cross-play", sections, plain.warnings)


def _answer(found: CrossPlay) -> str:
    """Who comes first, and who is too close to tell apart from it."""
    first = found.ranking[0]
    leader = tr(
        "{name} comes first, with a score of {score:.3f} ({interval}).",
        name=first.name,
        score=first.result.score,
        interval=first.result.interval,
    )
    doubts = too_close_to_first([(each.name, each.result) for each in found.ranking])
    return " ".join([placed(found.title, leader), *doubts])


def _matrix_with_intervals(found: CrossPlay) -> Table:
    """Each pair's score, plus or minus the wider side of its 95% interval."""
    margins = np.abs(found.ci95 - found.matrix[..., None]).max(axis=-1)
    rows = [
        [name, *map(_cell, found.matrix[row], margins[row])]
        for row, name in enumerate(found.entrants)
    ]
    return Table([tr("score against"), *shorten_apart(found.opponents, _COLUMN_WIDTH)], rows)


def _cell(score: float, margin: float) -> str:
    return "-" if np.isnan(score) else tr("{:.3f} ± {:.3f}", score, margin)
