"""The words for a `RulingCheck`: whether a matchup's best chain depends on our rulings.

A ruling is our choice where the game's text can be read in several ways, each a "reading".

A chain is a hero's scripted policy. The best chain holds under a reading unless another chain is
clearly better there.
"""

from duel_agents.analysis.rulings import RulingCheck
from duel_agents.reports.blocks import Block, Script, Table, Text, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import cell, how_sure, shift, wins
from duel_agents.scores import NOTABLE, Gain, cut_off_warnings, worst_cut_offs
from duel_env.common.language import N_, placed, tr, trn
from duel_env.duel.rules import HOUSE_RULES

_HOLDS = {True: N_("yes"), False: N_("no"), None: N_("too close to call")}


def report(found: RulingCheck) -> Report:
    """Whether the best chain holds, which scores move, and a table of the readings."""
    usual = tr(
        "{matchup}: the hero wins {sheet} with its own chain, and {best} with the best chain.",
        matchup=found.matchup.briefly,
        sheet=wins(found.result),
        best=wins(found.best),
    )
    scores = [(tr("the hero's own chain"), found.result), (tr("the best chain"), found.best)]
    scores += [(str(each), score) for each in found.rulings for score in (each.result, each.best)]
    sections: Sections = {
        "answer": [Text(_on_the_chain(found)), Script(str(found.best_chain))],
        "scores": texts(usual, *_on_the_scores(found)),
        "readings": _readings(found),
        "method": [how_sure(score for _, score in scores)],
    }
    title = tr("The rulings: {matchup}", matchup=found.matchup.briefly)
    return Report.of_sections(title, sections, cut_off_warnings(worst_cut_offs(scores)))


def _on_the_chain(found: RulingCheck) -> str:
    """The sentence that leads to the chain: under which readings it fails, if any."""
    if not found.rulings:
        return tr(
            "No ruling can matter to these heroes, so this chain holds under every reading of the"
            " rules:"
        )
    failed = [str(each) for each in found.rulings if each.holds is False]
    unsure = [str(each) for each in found.rulings if each.holds is None]
    told = tr("This chain holds under every reading of the rules")
    if failed:
        told = trn(
            "This chain holds under every reading but one ({readings})",
            "This chain fails under {n} of the {count} other readings ({readings})",
            len(failed),
            count=len(found.rulings),
            readings=", ".join(failed),
        )
    if unsure:
        told += tr(", though it is too close to call with {listed}", listed=", ".join(unsure))
    return placed(told, "").rstrip()  # With the language's own colon.


def _on_the_scores(found: RulingCheck) -> list[str]:
    """The readings that move the score of the hero's own chain or of the best chain."""
    told = []
    verdicts = []  # For each score under each reading: whether it moves, or None if unsure.
    for ruling in found.rulings:
        moved = []
        own_gain = Gain.between(found.result, ruling.result)
        for name, before, after, gain in (
            (tr("the hero's own chain"), found.result, ruling.result, own_gain),
            (tr("the best chain"), found.best, ruling.best, ruling.gain),
        ):
            verdicts.append(gain.matters)
            if gain.matters:
                moved.append(tr("{name} wins {shift}", name=name, shift=shift(before, after)))
        if moved:
            changes = tr(" and ").join(moved)
            told.append(tr("With {reading}, {changes}.", reading=ruling, changes=changes))
    if None in verdicts:
        doubt = trn(
            "Whether {n} score would move is too close to call.",
            "Whether {n} scores would move is too close to call.",
            verdicts.count(None),
        )
        told.append(doubt)
    elif verdicts and not any(verdicts):
        told.append(
            tr("No other reading clearly moves either score by {notable:.0%}.", notable=NOTABLE)
        )
    return told


def _readings(found: RulingCheck) -> list[Block]:
    """A table of the scores under each other reading, with what each reading means."""
    if not found.rulings:
        return []
    header = [
        tr("reading"),
        tr("own chain wins"),
        tr("this chain wins"),
        tr("best chain wins"),
        tr("holds"),
        tr("the best chain"),
    ]
    rows = [
        [
            each,
            cell(each.result),
            cell(each.kept),
            cell(each.best),
            tr(_HOLDS[each.holds]),
            each.best_chain,
        ]
        for each in found.rulings
    ]
    meanings = [placed(each, HOUSE_RULES[each.rule].sentence(each.value)) for each in found.rulings]
    holds = tr(
        "A chain holds unless another clearly wins at least {notable:.0%} more.", notable=NOTABLE
    )
    return [Table(header, rows, words=(0, 4, 5)), *map(aside, meanings), aside(holds)]
