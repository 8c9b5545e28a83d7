"""Scores as a player says them: "wins 22% → 46%".

"Wins" is the score as a percentage, so a draw counts as half a win. A gain is one score minus
another. It is clear if its 95% confidence interval leaves out 0, and else too close to call.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from duel_agents.reports.blocks import Block, Cell, Table, Text, aside
from duel_agents.scores import Gain, Score
from duel_agents.stats import from_to
from duel_env.common.language import numeral, tr, trn
from duel_env.common.text import first_few

_BAR_WIDTH = 20
_MOST_NAMED = 4


def share(value: float, digits: int = 0) -> str:
    """A percentage, which is 0 or 100 only if the value is."""
    if value <= 0 or value >= 1:
        return numeral(value, "z.0%")
    if min(value, 1 - value) < 0.0005:
        return tr("under 0.1%") if value < 0.5 else tr("over 99.9%")
    return numeral(value, f".{1 if min(value, 1 - value) < 0.01 else digits}%")


def wins(score: Score) -> str:
    """The score as a percentage, as in "46%"."""
    return share(score.score)


def shift(before: Score, after: Score) -> str:
    """Two scores, as in "22% → 46%". They get a decimal if they clearly differ but round alike."""
    digits = int(Gain.between(before, after).is_clear and wins(before) == wins(after))
    return f"{share(before.score, digits)} → {share(after.score, digits)}"


def signed(gain: Gain) -> str:
    """A gain in percentage points."""
    return numeral(gain.value, "+z.0%" if abs(gain.value) >= 0.095 else "+z.1%")


def range_of(score: Score) -> str:
    """A score's 95% interval, as in "45.1% to 46.9%", or "exact"."""
    if score.ci95 is None:
        return tr("exact")
    return tr("{low} to {high}", low=share(score.ci95[0], 1), high=share(score.ci95[1], 1))


def cell(score: Score) -> Cell:
    """A table's cell for a score, with its interval as the detail that a page shows."""
    return Cell(wins(score), range_of(score))


def gain_cell(gain: Gain) -> Cell:
    """A table's cell for a gain, in brackets if it is neither clear nor 0."""
    detail = from_to(gain.ci95, "+z.1%") if gain.ci95 else tr("exact")
    return Cell(signed(gain) if gain.is_clear or not gain.value else f"({signed(gain)})", detail)


def too_close(names: Sequence[str]) -> list[str]:
    """A sentence on the runners-up that the noise could put first, if there are any."""
    if not names:
        return []
    return [tr("Too close to tell apart from it: {names}.", names=first_few(names, _MOST_NAMED))]


def too_close_to_first(ranked: Sequence[tuple[str, Score]]) -> list[str]:
    """`too_close`, for named scores with the best first."""
    (_, first), *behind = ranked
    return too_close([name for name, score in behind if not Gain.between(score, first).is_clear])


def or_others(close: Sequence[str]) -> str:
    """What follows a name in a table, if the noise could put others in its place."""
    return trn(" or {n:,} other", " or {n:,} others", len(close)) if close else ""


def bar(value: float) -> str:
    """A bar of text whose length shows a value from 0 to 1."""
    return "█" * round(_BAR_WIDTH * value)


def reach(intervals: Iterable[tuple[float, tuple[float, float] | None]]) -> str:
    """One margin that covers all these pairs of a value and its interval, as in "±0.3%"."""
    most = max((abs(end - value) for value, ci95 in intervals for end in ci95 or ()), default=0)
    return tr("±{margin:g}%", margin=math.ceil(1_000 * most) / 10)


def how_sure(scores: Iterable[Score]) -> Text:
    """The one sentence on the intervals of all of a report's scores."""
    margin = reach((each.score, each.ci95) for each in scores)
    return aside(
        tr(
            "A draw counts as half a win. Each figure is accurate to {margin} (95% confidence"
            " interval), and comes from simulated fights that were not used to choose a chain.",
            margin=margin,
        )
    )


def wins_against(scores: Mapping[str, Score], heading: str) -> list[Block]:
    """A table of the wins against each opponent, the hardest first."""
    rows = [[name, cell(scores[name])] for name in sorted(scores, key=lambda n: scores[n].score)]
    margin = reach((each.score, each.ci95) for each in scores.values())
    return [
        Table([heading, tr("wins")], rows),
        aside(tr("Against a single opponent, a figure is accurate to {margin}.", margin=margin)),
    ]


def on_brackets(gains: Iterable[Gain]) -> list[Block]:
    """A side note on what the brackets of `gain_cell` mean, if any of these gains has them."""
    if all(gain.is_clear or not gain.value for gain in gains):
        return []
    return [aside(tr("A gain in brackets is too close to call: it may be due to chance."))]
