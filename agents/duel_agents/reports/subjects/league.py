"""A league in which every hero has taken its best chain.

A league is heroes who all meet one another, and a chain is a hero's scripted policy. Either each
hero adapts alone, to the others on the chains that they are written with, or all adapt to each
other in rounds of best responses, which is called settling.
"""

from functools import partial
from typing import Any

from duel_agents.analysis.best_response_dynamics import Settling
from duel_agents.analysis.league import Entry, League
from duel_agents.reports.blocks import (
    Block,
    Card,
    Heading,
    Matrix,
    PageOnly,
    Panels,
    Picture,
    Script,
    Table,
    Text,
    aside,
    texts,
)
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.sheets import sheet_blocks
from duel_agents.reports.subjects.chain import OUTLOOKS
from duel_agents.reports.words import (
    cell,
    gain_cell,
    how_sure,
    on_brackets,
    or_others,
    reach,
    shift,
    too_close,
    too_close_to_first,
    wins,
)
from duel_agents.scores import cut_off_warnings, worst_cut_offs
from duel_env.common.language import placed, tr
from duel_env.common.text import first_few
from duel_env.duel.moves import CONVERSIONS

_MOST_NAMED = 6  # Heroes in a sentence.


def answer(found: League) -> list[str]:
    """Sentences on how any settling ended, who ranks first, and who gains most."""
    first = found.heroes[0]
    leader = tr(" {name} ranks first, and wins {wins}.", name=first.name, wins=wins(first.result))
    if found.settling:
        told = [_on_settling(found.settling), tr("When all play their new chains,") + leader]
    else:
        told = [
            tr("When each hero takes its best chain found and the others keep theirs,") + leader
        ]
    told += too_close_to_first([(entry.name, entry.result) for entry in found.heroes])
    return [*told, *_on_the_largest_gain(found)]


def report(found: League) -> Report:
    """The answer, the ranking and the gains. A page adds a chart, the matrix and hero cards."""
    names = [entry.name for entry in found.heroes]
    grid: list[Block] = [
        Heading(tr("Who beats whom")),
        on_the_matrix(found),
        Matrix(names, names, found.cells),
    ]
    sections: Sections = {
        "answer": texts(*answer(found), *found.rules.notice),
        "ranking": [_ranking(found)],
        "gains": _gains(found),
        "method": _method(found),
        "chart": [Picture(partial(_chart, found), tr("Each hero's wins, before and after"))],
        "matrix": [PageOnly(grid)],
        "heroes": [
            PageOnly([Heading(tr("The heroes"))]),
            Panels([_card(entry) for entry in found.heroes]),
        ],
    }
    scores = [(each.name, score) for each in found.heroes for score in (each.result, each.before)]
    title = tr("A league of {count} heroes", count=len(found.heroes))
    return Report.of_sections(title, sections, cut_off_warnings(worst_cut_offs(scores)))


def on_the_matrix(found: League) -> Text:
    """A side note on how to read the matrix of each hero's wins against each other hero."""
    if found.settling:
        told = tr(
            "Each cell shows how often the row's hero beats the column's, in %, when both play"
            " their new chains. The two cells of a pair come from different fights."
        )
    else:
        told = tr(
            "Each cell shows how often the row's hero beats the column's, in %, when only the"
            " row's hero plays its new chain. So the two cells of a pair need not add up to 100."
        )
    return aside(told)


def _on_settling(settling: Settling) -> str:
    """Whether the best responses converged, went round in a cycle, or were still changing."""
    if settling.outcome == "settled":
        return tr(
            "The league settles: in round {rounds}, no hero clearly gained by changing its chain.",
            rounds=settling.rounds,
        )
    who = first_few(settling.restless, _MOST_NAMED)
    told = tr("The league has not settled, and these still gain by changing: {who}.", who=who)
    if settling.outcome == "circle":
        told = tr(
            "The league goes round in a circle, with these changing their chains: {who}.", who=who
        )
    return tr(
        "{told} The chains are those of round {rounds}, which may favour whoever changed last.",
        told=told,
        rounds=settling.rounds,
    )


def _on_the_largest_gain(found: League) -> list[str]:
    most = max(found.heroes, key=lambda entry: entry.gain.value)
    if not most.gain.is_clear_rise:
        return [tr("No hero clearly gains.")]
    told = tr(
        "{name} gains the most: it wins {shift}.",
        name=most.name,
        shift=shift(most.before, most.result),
    )
    others = [entry for entry in found.heroes if entry is not most]
    return [told, *too_close([entry.name for entry in others if entry.gain.overlaps(most.gain)])]


def _ranking(found: League) -> Table:
    """A table of each hero's rank and wins, before and after, with its new chain."""
    header = ["#", tr("old rank"), tr("name"), tr("wins before"), tr("after"), tr("new chain")]
    rows = [
        [each.rank, each.rank_before, each.name, cell(each.before), cell(each.result), each.chain]
        for each in found.heroes
    ]
    return Table(header, rows, words=(2, 5))


def _gains(found: League) -> list[Block]:
    """A table of each hero's gain, moves and hardest opponent, and whose chain hardly matters."""
    header = [tr("name"), tr("gain"), tr("the chain chooses"), tr("hardest opponent")]
    rows = []
    for entry in found.heroes:
        opponent, score = entry.hardest[0]
        hardest = f"{opponent} ({wins(score)}){or_others(entry.as_hard)}"
        moves = entry.chain.distribution.in_words()
        rows.append([entry.name, gain_cell(entry.gain), moves, hardest])
    outlooks = [
        placed(entry.name, tr(OUTLOOKS[entry.outlook])) for entry in found.heroes if entry.outlook
    ]
    return [Table(header, rows, words=(0, 2, 3)), *texts(*outlooks)]


def _method(found: League) -> list[Block]:
    """Side notes on what "before" and "after" mean, and on the margins of error."""
    terms = tr(
        "Before, all play their own chains. After, only the hero of that row has changed its chain."
    )
    if found.settling:
        terms = tr(
            "Before, all play their own chains. After, all have adapted, so a hero can lose"
            " ground. They adapt in the file's order, and another order may give other chains."
        )
    pairs = [score for entry in found.heroes for score in entry.against.values()]
    margin = reach((each.score, each.ci95) for each in pairs)
    return [
        aside(terms),
        aside(tr(CONVERSIONS)),
        how_sure(score for entry in found.heroes for score in (entry.before, entry.result)),
        aside(tr("Against a single opponent, a figure is accurate to {margin}.", margin=margin)),
        *on_brackets(entry.gain for entry in found.heroes),
    ]


def _card(entry: Entry) -> Card:
    """One hero's box on a page: its stats, its chains and its hardest opponents."""
    play = tr(
        "It chooses {moves}, and wins {shift}.",
        moves=entry.chain.distribution.in_words(),
        shift=shift(entry.before, entry.result),
    )
    hardest = ", ".join(f"{name} ({wins(score)})" for name, score in entry.hardest)
    blocks = [
        *sheet_blocks(entry.hero),
        Script(str(entry.chain)),
        Text(play),
        aside(tr("Before: {chain}", chain=entry.chain_before)),
        Text(tr("Hardest opponents: {listed}.", listed=hardest)),
    ]
    return Card(f"{entry.rank}. {entry.name}", blocks)


def _chart(found: League) -> Any:
    from duel_agents.reports.charts import arrow_chart, titled

    rows = [(entry.name, entry.score_before, entry.score) for entry in found.heroes]
    title = tr("Once all have adapted") if found.settling else tr("If each hero adapts alone")
    return arrow_chart(rows, titled(title + found.rules.suffix))
