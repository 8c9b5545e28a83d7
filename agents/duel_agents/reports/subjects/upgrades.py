"""What each change to a hero is worth, or its best builds.

A build is a way to spend an allowance, which is a number of steps that raise a stat and of new
powers. Each changed hero plays the best chain, or scripted policy, that was found for it. Its gain
is over the unchanged hero on its own best chain.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from duel_agents.analysis.allowance import Allowance
from duel_agents.analysis.upgrades import Upgrade, Upgrades
from duel_agents.reports.blocks import Picture, Table, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import (
    cell,
    gain_cell,
    how_sure,
    on_brackets,
    shift,
    too_close_to_first,
    wins,
)
from duel_agents.scores import cut_off_warnings
from duel_env.common.language import tr, trn
from duel_env.common.text import quoted
from duel_env.duel.changes import in_words
from duel_env.duel.hero import STATS, stat_label


def answer(found: Upgrades) -> list[str]:
    """Sentences on the best change, the best change of a stat, and the unchanged hero."""
    unchanged = tr(
        "With its own chain, {name} wins {wins}. With the chain {chain} and no other change, it"
        " wins {other_wins}. Each gain comes on top of that.",
        name=found.hero.name,
        wins=wins(found.sheet),
        chain=found.hero.behaviour,
        other_wins=wins(found.result),
    )
    return [*_on_the_best(found), *_on_the_best_stat(found), unchanged]


def report(found: Upgrades) -> Report:
    """The answer, with a table and a chart of what each change gains."""
    terms = [tr("This is {matchup}.", matchup=found.matchup.briefly)]
    if found.allowance is not None:
        terms.append(_on_the_allowance(found.allowance))
    scores = [(tr("the hero's own chain"), found.sheet), (tr("the unchanged hero"), found.result)]
    scores += [(quoted(_name(found, each)), each.result) for each in found.ranked]
    sections: Sections = {
        "answer": texts(*answer(found), *terms),
        "changes": [_table(found)],
        "chart": [Picture(partial(_chart, found), tr("What each change gains"))],
        "method": [
            how_sure(score for _, score in scores),
            *on_brackets(each.gain for each in found.ranked),
        ],
    }
    title = tr("Upgrades for {name}", name=found.hero.name)
    return Report.of_sections(title, sections, cut_off_warnings(scores))


def _on_the_best(found: Upgrades) -> list[str]:
    """The best change or build and its close rivals, or that none clearly helps."""
    best = found.ranked[0]
    name = found.hero.name
    if not best.helps and found.builds:
        return [tr("No build found clearly helps {name}.", name=name)]
    if not best.helps:
        return [tr("No single change clearly helps {name}.", name=name)]
    worth = _worth(found, best)
    if found.builds:
        told = tr("The best build found for {name} is {worth}.", name=name, worth=worth)
    else:
        told = tr("The best single change for {name} is {worth}.", name=name, worth=worth)
    return [told, *_on_close_rivals(found, found.ranked)]


def _on_the_best_stat(found: Upgrades) -> list[str]:
    """The best change of a stat, if it helps and is not the best change of all.

    A power usually wins, and a player may have only stats to spend on.
    """
    best = found.ranked[0]
    stats = found.of_stats
    if not (best.helps and stats and stats[0].helps) or stats[0] is best:
        return []
    told = tr("The best change to a stat is {stat}.", stat=_worth(found, stats[0]))
    return [told, *_on_close_rivals(found, stats)]


def _on_close_rivals(found: Upgrades, ranked: Sequence[Upgrade]) -> list[str]:
    """A sentence on the changes that are too close to tell apart from the first, if any are."""
    return too_close_to_first([(quoted(_name(found, each)), each.result) for each in ranked])


def _on_the_allowance(allowance: Allowance) -> str:
    """What the hero has to spend, and what each stat costs."""
    told = []
    if allowance.points:
        steps = allowance.points
        told.append(trn("It has {n:,} step to spend.", "It has {n:,} steps to spend.", steps))
        told += [
            tr(
                "The cost of one point of {stat}, in steps, is {cost:g}.",
                stat=stat_label(stat),
                cost=cost,
            )
            for stat, cost in allowance.costs.items()
        ]
        if len(allowance.costs) < len(STATS):
            told.append(tr("If a stat has no cost of its own, one step raises it by a tenth."))
    if allowance.powers:
        told.append(trn("It picks {n} new power.", "It picks {n} new powers.", allowance.powers))
    return " ".join(told)


def _name(found: Upgrades, upgrade: Upgrade) -> str:
    """What an upgrade changes in the hero, in words."""
    return in_words(found.hero, upgrade.hero)


def _worth(found: Upgrades, upgrade: Upgrade) -> str:
    """An upgrade's name, with the wins before and after it."""
    change = quoted(_name(found, upgrade))
    return tr("{change}: it wins {shift}", change=change, shift=shift(found.result, upgrade.result))


def _table(found: Upgrades) -> Table:
    kind = tr("build") if found.builds else tr("change")
    rows = [
        [_name(found, each), cell(each.result), gain_cell(each.gain), each.hero.behaviour]
        for each in found.ranked
    ]
    return Table([kind, tr("wins"), tr("gain"), tr("with the chain")], rows, words=(0, 3))


def _chart(found: Upgrades) -> Any:
    from duel_agents.reports.charts import gain_chart, titled

    gains = {_name(found, each): each.gain for each in found.ranked}
    title = tr("What a change is worth: {matchup}", matchup=found.matchup.briefly)
    return gain_chart(gains, titled(title))
