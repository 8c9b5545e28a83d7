"""A league's balance: the heroes who are out of line, the one-sided pairs, and the powers.

A league is heroes who all meet one another. An outlier wins too much or too little with
its own chain, or scripted policy. A power's gain is the score with it minus that without it.
"""

from functools import partial
from typing import Any

from duel_agents.analysis.balance import ONE_SIDED, Balance, PowerWorth
from duel_agents.analysis.verdict import IN_LINE, TOO_STRONG, TOO_WEAK, Outlier
from duel_agents.reports.blocks import Block, Heading, Picture, Table, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import (
    gain_cell,
    how_sure,
    on_brackets,
    or_others,
    reach,
    shift,
    signed,
    too_close,
    wins,
)
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import first_few

_MOST_NAMED = 6  # Heroes in a sentence.
_MOST_LISTED = 40  # Heroes in a table's cell.


def answer(found: Balance) -> list[str]:
    """Sentences on the outliers, the one-sided pairs, and the best and worst powers."""
    return [*_on_the_heroes(found), _on_the_pairs(found), *_on_the_powers(found)]


def report(found: Balance) -> Report:
    """The answer, the changes that would fix the outliers, the pairs, and the powers' worth."""
    sections: Sections = {
        "answer": texts(*answer(found), *found.rules.notice),
        "changes": _changes(found),
        "pairs": _one_sided_pairs(found),
        "powers": _powers(found),
        "chart": [Picture(partial(_chart, found), tr("What each power gains"))],
        "method": _method(found),
    }
    return Report.of_sections(tr("Balance"), sections, found.warnings)


def _on_the_heroes(found: Balance) -> list[str]:
    """Who is too strong and who too weak, the most extreme first, and who is borderline."""
    told = []
    for verdict, ranked in ((TOO_STRONG, found.outliers), (TOO_WEAK, found.outliers[::-1])):
        judged = [each for each in ranked if each.verdict == verdict]
        names = [f"{each.hero.name} ({wins(each.result)})" for each in judged]
        if names:
            told.append(placed(tr(verdict).capitalize(), f"{first_few(names, _MOST_NAMED)}."))
    if not told:
        told.append(tr("No hero is clearly too strong or too weak."))
    low, high = IN_LINE
    limits = tr(
        "A balanced hero wins {:.0%} to {:.0%} against the others, when all play their own chains.",
        low,
        high,
    )
    told.append(limits)
    if found.borderline:
        close = first_few(found.borderline, _MOST_NAMED)
        told.append(tr("Too close to those limits to call: {close}.", close=close))
    return told


def _on_the_pairs(found: Balance) -> str:
    """How many pairs are one-sided, with the range that sampling error leaves open."""
    low, high = (numeral(share, ".0%") for share in found.one_sided_range)
    doubt = ""
    if low != high:
        doubt = tr(", or {low} to {high} with those too close to call", low=low, high=high)
    return tr(
        "One-sided pairs, in which one hero wins {one_sided:.0%} or more: {count:,}"
        " of {pairs:,} ({share:.0%}{doubt}).",
        one_sided=ONE_SIDED,
        count=len(found.one_sided_pairs),
        pairs=found.pairs,
        share=found.one_sided,
        doubt=doubt,
    )


def _on_the_powers(found: Balance) -> list[str]:
    """The best and the worst power, each with those that the noise could put in its place."""
    best, *after_best = found.powers
    worst, *before_worst = reversed(found.powers)
    return [
        tr(
            "On average over {studied}, the power worth the most is {label}: {gain}.",
            studied=_studied(found),
            label=best.power.label,
            gain=signed(best.gain),
        ),
        *_too_close_to(best, after_best),
        tr("{label} is worth the least: {gain}.", label=worst.power.label, gain=signed(worst.gain)),
        *_too_close_to(worst, before_worst),
    ]


def _too_close_to(worth: PowerWorth, others: list[PowerWorth]) -> list[str]:
    """A sentence on the other powers whose intervals overlap this one's, if any do."""
    return too_close([each.power.label for each in others if each.gain.overlaps(worth.gain)])


def _studied(found: Balance) -> str:
    """How many heroes the powers were tried on, in words."""
    count = len(found.heroes)
    if found.left_out:
        return tr("{count} of the {total} heroes", count=count, total=count + found.left_out)
    return tr("{count} heroes", count=count)


def _changes(found: Balance) -> list[Block]:
    """A table of the change that would bring each outlier into line."""
    if not found.outliers:
        return []
    header = [tr("hero"), tr("is"), tr("change"), tr("wins")]
    scores = [each.result for each in found.outliers]
    scores += [each.fixed_result for each in found.outliers if each.fixed_result]
    advice = tr(
        "Each change was tried alone, so make one or two and then check again. A new chain was"
        " never tried together with a change of stat."
    )
    return [
        Heading(tr("The smallest change found that balances each hero")),
        Table(header, [_change_row(each) for each in found.outliers], words=(0, 1, 2)),
        aside(advice),
        how_sure(scores),
    ]


def _change_row(outlier: Outlier) -> list[str]:
    after = outlier.fixed_result
    won = wins(outlier.result) if after is None else shift(outlier.result, after)
    return [outlier.hero.name, tr(outlier.verdict), outlier.change or tr("none found"), won]


def _one_sided_pairs(found: Balance) -> list[Block]:
    """A table of each hero who wins such a pair, and whom it beats."""
    beaten: dict[str, list[str]] = {}
    for pair in found.one_sided_pairs:
        beaten.setdefault(pair.winner, []).append(pair.loser)
    if not beaten:
        return []
    winners = sorted(beaten, key=lambda name: -len(beaten[name]))
    header = [tr("hero"), tr("wins {one_sided:.0%} or more against", one_sided=ONE_SIDED)]
    rows = [[name, first_few(beaten[name], _MOST_LISTED)] for name in winners]
    return [Heading(tr("The one-sided pairs")), Table(header, rows, words=(0, 1))]


def _powers(found: Balance) -> list[Block]:
    """A table of each power's mean gain, its holders, and the hero that it helps most."""
    header = [tr("power"), tr("gain"), tr("held by"), tr("best for")]
    rows = [
        [each.power.label, gain_cell(each.gain), each.holders, _best_for(each)]
        for each in found.powers
    ]
    return [Heading(tr("What each power is worth")), Table(header, rows, words=(0, 3))]


def _best_for(worth: PowerWorth) -> str:
    """The cell that names the hero who gains most by a power."""
    if worth.best_for is None:
        return "-"
    name, gain = worth.best_for
    return f"{name} ({signed(gain)}){or_others(worth.as_good_for)}"


def _method(found: Balance) -> list[Block]:
    """Side notes on what a gain is, and its margin of error."""
    margin = reach((each.gain.value, each.gain.ci95) for each in found.powers)
    drawn = (
        tr("allowing for the random choice of heroes")
        if found.is_sample
        else tr("for these heroes")
    )
    meaning = tr(
        "A gain is how much more a hero wins with the power than without it, with its best chain"
        " each time."
    )
    accuracy = tr(
        "Each gain is accurate to {margin} (95% confidence interval), {drawn}.",
        margin=margin,
        drawn=drawn,
    )
    return [aside(meaning), aside(accuracy), *on_brackets(each.gain for each in found.powers)]


def _chart(found: Balance) -> Any:
    from duel_agents.reports.charts import gain_chart, titled

    gains = {each.power.label: each.gain for each in found.powers}
    dots = [[gain.value for gain in each.by_hero.values()] for each in found.powers]
    title = tr("What a power is worth, over {studied}", studied=_studied(found))
    return gain_chart(gains, titled(title + found.rules.suffix), dots)
