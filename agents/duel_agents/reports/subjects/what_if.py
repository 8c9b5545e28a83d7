"""The words for a `WhatIf`: what one change to a hero's stats or powers does to its wins.

"Wins" is the score as a percentage. A chain is a hero's scripted policy, and its own chain is the
one that it came with. `shift` writes two scores as "22% → 46%", and `range_of` one score's 95%
confidence interval. A gain is clear if its own interval leaves out 0.
"""

from duel_agents.analysis.what_if import WhatIf
from duel_agents.reports.blocks import Block, Script, Table, Text, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import cell, gain_cell, how_sure, on_brackets, range_of, reach, shift
from duel_agents.scores import Gain, cut_off_warnings
from duel_env.common.language import tr
from duel_env.common.text import quoted
from duel_env.duel.changes import in_words


def answer(found: WhatIf) -> str:
    """One sentence: the wins before and after, and whether the difference is clear."""
    told = tr(
        "With {change}, {name} wins {shift}",
        change=quoted(in_words(found.hero_before, found.hero)),
        name=found.hero.name,
        shift=shift(found.before, found.result),
    )
    # Both heroes are scored on the same random numbers. If their results are identical, the change
    # never came up in a fight, and `what_if` marks that by giving the gain no interval.
    if found.gain.ci95 is None:
        return tr("{told}: it makes no difference.", told=told)
    if found.gain.is_clear:
        return f"{told}."
    return tr(
        "{told}: too close to call ({interval}, then {other_interval}).",
        told=told,
        interval=range_of(found.before),
        other_interval=range_of(found.result),
    )


def report(found: WhatIf) -> Report:
    """The answer, the chains, the gain against each opponent, and how sure the figures are."""
    sections: Sections = {
        "answer": texts(answer(found)),
        "chains": _chains(found),
        "opponents": _by_opponent(found),
        "method": [how_sure([found.before, found.result, *found.as_written])],
    }
    warnings = cut_off_warnings([(tr("before"), found.before), (tr("after"), found.result)])
    title = tr("What if: {matchup}", matchup=found.matchup.briefly)
    return Report.of_sections(title, sections, warnings)


def _chains(found: WhatIf) -> list[Block]:
    """The best chain after the change and before it, and how the hero's own chain does."""
    terms = tr(
        "This is {matchup}, with its best chain each time. After the change, that chain is:",
        matchup=found.matchup.briefly,
    )
    before = tr("Before: {chain}", chain=found.hero_before.behaviour)
    if found.hero_before.behaviour == found.chain:
        before = tr("That chain was the best before, too.")
    written_before, written_after = found.as_written
    own = tr("With its own chain, it wins {shift}.", shift=shift(written_before, written_after))
    return [Text(terms), Script(str(found.chain)), Text(before), Text(own)]


def _by_opponent(found: WhatIf) -> list[Block]:
    """A table of the gain against each opponent, the largest first, if there are several."""
    if len(found.against) < 2:
        return []
    before = found.against_before
    after = found.against
    gains = {name: Gain.between(before[name], after[name]) for name in after}
    rows = [
        [name, cell(before[name]), cell(after[name]), gain_cell(gains[name])]
        for name in sorted(gains, key=lambda name: -gains[name].value)
    ]
    scores = [*before.values(), *after.values()]
    # The widest margin of error among them, as in "±0.3%".
    margin = reach((each.score, each.ci95) for each in scores)
    return [
        Table([tr("against"), tr("before"), tr("after"), tr("gain")], rows),
        aside(tr("Against a single opponent, a figure is accurate to {margin}.", margin=margin)),
        *on_brackets(gains.values()),  # Explains the brackets around any gain that is not clear.
    ]
