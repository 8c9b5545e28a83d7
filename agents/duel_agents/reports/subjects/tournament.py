"""A tournament: the ranking, and each entrant's score against each opponent."""

from functools import partial
from textwrap import fill
from typing import Any

from duel_agents.reports.blocks import Matrix, Picture, Table, aside
from duel_agents.reports.report import Report, Sections
from duel_agents.scores import cut_off_warnings
from duel_agents.stats import from_to
from duel_agents.tournaments.round_robin import Tournament
from duel_env.common.language import numeral, tr

# The half-width of a 95% interval at its widest, in percentage points, for a single fight.
_WIDEST_MARGIN = 1.96 * 50
_TITLE_WIDTH = 60  # Characters, on a line above the chart.


def report(found: Tournament) -> Report:
    """The ranking, the matrix of scores with its margin of error, and a heat map."""
    margin = tr(
        "{fights_a_pair}: each pair's score is accurate to ±{margin:.1f} percentage points (95%"
        " confidence interval).",
        fights_a_pair=fights_a_pair(found),
        margin=_WIDEST_MARGIN / found.fights**0.5,
    )
    sections: Sections = {
        "ranking": [_ranking(found)],
        "matrix": [Matrix(found.entrants, found.opponents, found.cells)],
        "method": [aside(margin)],
        "rules": [aside(each) for each in found.rules.notice],
        "chart": [heat_map(found)],
    }
    cut_off = [
        (tr("{own} against {others}", own=entrant, others=opponent), score)
        for entrant, opponent, score in found.cut_off
    ]
    return Report.of_sections(tr("A tournament"), sections, cut_off_warnings(cut_off))


def fights_a_pair(found: Tournament) -> str:
    """How many fights each pair played, in words: a range, if some played fewer."""
    count = numeral(found.fights)
    if found.fights != found.most_fights:
        count = from_to((found.fights, found.most_fights), ",")
    return tr("{count} fights per pair", count=count)


def heat_map(found: Tournament, *above: str) -> Picture:
    """The matrix as a picture, with any lines `above` its title."""
    return Picture(partial(_chart, found, above), tr("Each row's score against each column"))


def _ranking(found: Tournament) -> Table:
    """A table of each entrant's score, whom it does worst against, and whom best."""
    header = [
        "#",
        tr("name"),
        tr("score"),
        tr("95% confidence interval"),
        tr("countered by"),
        tr("best against"),
    ]
    rows = [
        [
            each.rank,
            each.name,
            numeral(each.result.score, ".3f"),
            each.result.interval,
            each.countered_by or "-",
            each.counters or "-",
        ]
        for each in found.ranking
    ]
    return Table(header, rows, words=(1, 4, 5))


def _chart(found: Tournament, above: tuple[str, ...]) -> Any:
    from duel_agents.reports import charts

    lines = [*above, tr("Row against column, {fights_a_pair}", fights_a_pair=fights_a_pair(found))]
    if found.cut_off:
        count = len(found.cut_off)
        lines.append(tr("Truncated fights count as draws in {count:,} of the pairs", count=count))
    lines += [fill(each, _TITLE_WIDTH) for each in found.rules.notice]
    return charts.heat_map(found.matrix, found.entrants, found.opponents, "\n".join(lines))
