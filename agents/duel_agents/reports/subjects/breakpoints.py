"""A sweep of one stat: where the hero breaks even, and where one more point matters.

Each value has two scores: with the best chain found, and with the hero's own chain. A chain is
a hero's scripted policy. To break even is to score a half. A step, which is shown as a "jump", is
a place where one more point of the stat moves the score far more than usual.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from duel_agents.analysis.breakpoints import EVEN, Breakpoints, Point
from duel_agents.reports.blocks import Picture, Table, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import bar, cell, how_sure, range_of, share, shift, signed
from duel_agents.scores import NOTABLE, Score, cut_off_warnings
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import first_few
from duel_env.duel.hero import stat_label

_MOST_NAMED = 4  # Steps or values in a sentence.
_LEAST_SLOPE = NOTABLE / 10  # A mean gain for each point that is any smaller goes untold.


def answer(found: Breakpoints) -> list[str]:
    """Sentences on the scores at both ends, the break-even value, and the steps."""
    first = found.points[0]
    last = found.points[-1]
    span = tr(
        "As {stat} goes from {value:,} to {other_value:,}, {name} wins {shift}, with its best"
        " chain each time.",
        stat=stat_label(found.stat),
        value=first.value,
        other_value=last.value,
        name=found.matchup.hero.name,
        shift=shift(first.result, last.result),
    )
    return [
        span,
        _on_break_even(found),
        *_on_close_calls(found),
        _on_own_chain(found),
        *_on_what_matters_more(found),
        _on_steps(found),
    ]


def report(found: Breakpoints) -> Report:
    """The answer, with a chart and a table of every value tried."""
    stat = stat_label(found.stat)
    matchup = found.matchup.briefly
    terms = tr(
        "This is {matchup}. The best chain is searched again at each value.", matchup=matchup
    )
    scores = [point.result for point in (*found.points, *found.as_written)]
    sections: Sections = {
        "answer": texts(*answer(found)),
        "chart": [Picture(partial(_chart, found), tr("Wins at each value of {stat}", stat=stat))],
        "values": [_table(found)],
        "method": [aside(terms), how_sure(scores)],
    }
    labelled = [(f"{stat} {numeral(point.value)}", point.result) for point in found.points]
    title = placed(stat.capitalize(), matchup)
    return Report.of_sections(title, sections, cut_off_warnings(labelled))


def _on_break_even(found: Breakpoints) -> str:
    """The values on both sides of where the score crosses a half, or that it never does."""
    if found.crossing is None:
        side = tr("half or more") if found.points[0].score >= EVEN else tr("less than half")
        return tr("It wins {side} at every value tried.", side=side)
    won, lost = found.crossing.better_first
    told = tr(
        "With the chain {chain}, it breaks even at {value:,}, where it wins {share}",
        chain=won.chain,
        value=won.value,
        share=share(won.score, digits=1),
    )
    return tr(
        "{told}; at {value:,} it wins {share}.",
        told=told,
        value=lost.value,
        share=share(lost.score, digits=1),
    )


def _on_close_calls(found: Breakpoints) -> list[str]:
    """A sentence on the values whose confidence interval holds a half, if there are any."""
    close = [point for point in found.points if point.result.side_of(EVEN) == 0]
    if not close:
        return []
    named = [f"{numeral(point.value)} ({range_of(point.result)})" for point in close]
    names = first_few(named, _MOST_NAMED)
    return [tr("These values are too close to 50% to call: {names}.", names=names)]


def _on_own_chain(found: Breakpoints) -> str:
    wins = shift(found.as_written[0].result, found.as_written[-1].result)
    if found.break_even_as_written is None:
        return tr("If it keeps its own chain, it wins {shift}.", shift=wins)
    return tr(
        "If it keeps its own chain, it wins {shift}, and breaks even at {value:,}.",
        shift=wins,
        value=found.break_even_as_written,
    )


def _on_what_matters_more(found: Breakpoints) -> list[str]:
    """A sentence, if a better chain gains more than raising the stat by a tenth."""
    if not (found.now and found.raised and found.chain_matters_more):
        return []
    told = tr(
        "The chain matters more than the stat. Changing only the chain, to {chain}, wins {wins}."
        " Changing only {stat}, to {value:,}, wins {other_wins}.",
        chain=found.now.chain,
        wins=share(found.now.score),
        stat=stat_label(found.stat),
        value=found.raised.value,
        other_wins=share(found.raised.score),
    )
    return [told]


def _on_steps(found: Breakpoints) -> str:
    """The largest steps or, if there are none, what a point is worth on average."""
    named = [
        f"{numeral(step.before.value)} → {numeral(step.after.value)} ({signed(step.gain)})"
        for step in found.steps[:_MOST_NAMED]
    ]
    if named:
        return tr("One more point matters most at {listed}.", listed=", ".join(named))
    first = found.points[0]
    last = found.points[-1]
    slope = (last.score - first.score) / (last.value - first.value)
    usual = ""
    if abs(slope) >= _LEAST_SLOPE:
        usual = tr(": each is worth {each:+.1%} on average", each=slope)
    return tr("No single point stands out from the others{usual}.", usual=usual)


def _marks(found: Breakpoints) -> dict[str, list[int]]:
    """The values that the table and the chart point out, by what they are."""
    now = getattr(found.matchup.hero, found.stat)
    is_in_range = found.points[0].value <= now <= found.points[-1].value
    return {
        tr("jump"): [step.after.value for step in found.steps],
        tr("break-even"): [] if found.break_even is None else [found.break_even],
        tr("now"): [now] if is_in_range else [],
    }


def _table(found: Breakpoints) -> Table:
    """A row for each value: both scores, a bar, any marks, and the best chain."""
    marks = _marks(found)
    own = _by_value(found.as_written)
    header = [
        stat_label(found.stat),
        tr("own chain"),
        tr("best chain"),
        "",
        "",
        tr("with the chain"),
    ]
    rows = [
        [
            numeral(point.value),
            cell(own[point.value]),
            cell(point.result),
            bar(point.score),
            ", ".join(name for name, values in marks.items() if point.value in values),
            point.chain,
        ]
        for point in found.points
    ]
    return Table(header, rows, words=(3, 4, 5))


def _chart(found: Breakpoints) -> Any:
    from duel_agents.reports.charts import sweep_chart, titled

    return sweep_chart(
        best=_by_value(found.points),
        own=_by_value(found.as_written),
        marks=_marks(found),
        stat=stat_label(found.stat),
        title=titled(found.matchup.briefly),
    )


def _by_value(points: Sequence[Point]) -> dict[int, Score]:
    return {point.value: point.result for point in points}
