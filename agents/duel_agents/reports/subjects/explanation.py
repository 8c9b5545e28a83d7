"""Why a matchup goes as it does: the life that is lost, by source, meeting of moves and power.

A source is what took the life, such as attacks or a power. A meeting is the pair of moves that the
two sides played on a turn. All amounts are means for one fight.
"""

from functools import partial
from typing import Any

from duel_agents.analysis.explanation.explain import Explanation
from duel_agents.reports.blocks import Block, Heading, Picture, Table, aside, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import how_sure, range_of, share, wins
from duel_agents.scores import NOTABLE, cut_off_warnings, percent
from duel_env import Power
from duel_env.common.language import N_, numeral, placed, tr, trn

_MEETINGS_SHOWN = 5
_LABELS = {  # Any other source is a power.
    "attack": N_("attacks"),
    "fireball": N_("fireballs"),
    "own_pestilence": N_("self-inflicted Pestilence"),
}


def answer(found: Explanation) -> list[str]:
    """Sentences on each side's main source of damage, the costliest meeting, and the score."""
    name = found.matchup.hero.name
    opponent = tr("an opponent") if _has_pool(found) else tr("the opponent")
    return [
        _on_largest_source(found.damage_taken, name) or tr("{name} loses no life.", name=name),
        _on_largest_source(found.shares_dealt, opponent) or tr("The opponent loses no life."),
        *_on_costliest_meeting(found),
        _on_the_score(found),
    ]


def report(found: Explanation) -> Report:
    """The answer, a chart, and tables of the sources, the meetings and the powers."""
    sections: Sections = {
        "answer": texts(*answer(found)),
        "sources": _sources(found),
        "chart": [Picture(partial(_chart, found), tr("The life lost and dealt, by source"))],
        "meetings": _meetings(found),
        "powers": _powers(found),
        "method": _method(found),
    }
    warnings = cut_off_warnings([("", found.result)])
    if found.unfinished:
        told = tr(
            "{share} of the fights are too long to follow to the end, so the figures for life and"
            " moves cover only their start",
            share=percent(found.unfinished),
        )
        warnings.append(told)
    title = tr("Why: {matchup}", matchup=found.matchup.briefly)
    return Report.of_sections(title, sections, warnings)


def _has_pool(found: Explanation) -> bool:
    """Whether the hero faces several opponents."""
    return len(found.matchup.opponents) > 1


def _on_largest_source(sources: dict[str, float], who: str) -> str | None:
    """A sentence on the source that takes most of `who`'s life. None if it loses none."""
    if not sources:
        return None
    source = max(sources, key=lambda each: sources[each])
    told = tr(
        "{share} of the life that {who} loses is lost to {source}.",
        share=share(sources[source] / sum(sources.values())),
        who=who,
        source=_label(source),
    )
    return told[0].upper() + told[1:]


def _on_costliest_meeting(found: Explanation) -> list[str]:
    worst = found.meetings[0]
    if not worst.lost:
        return []
    told = tr(
        "{name} loses the most life when it plays {move} against {opponent_move}: {lost} of the"
        " {life_lost} that it loses per fight.",
        name=found.matchup.hero.name,
        move=tr(worst.move),
        opponent_move=tr(worst.opponent_move),
        lost=_amount(worst.lost),
        life_lost=_amount(found.life_lost),
    )
    return [told]


def _on_the_score(found: Explanation) -> str:
    """The score, with its draws if they are many, or else its interval if it is about even."""
    result = found.result
    told = tr("it wins {wins}", wins=wins(result))
    if result.draw >= 2 * NOTABLE:
        told += tr(
            ", counting each draw ({draws} of the fights) as half a win", draws=share(result.draw)
        )
    elif result.side_of(0.5) == 0:
        told += tr(", about even ({interval})", interval=range_of(result))
    return placed(found.matchup.briefly, f"{told}.")


def _sources(found: Explanation) -> list[Block]:
    """A table of the life lost and dealt by each source, and of that regained."""
    taken = found.damage_taken
    dealt = found.damage_dealt
    rows = []
    for source in taken | dealt:
        lost_cells = _part(source, amounts=taken, shares=taken)
        dealt_cells = _part(source, amounts=dealt, shares=found.shares_dealt)
        rows.append([_label(source), *lost_cells, *dealt_cells])
    rows.append([tr("in all"), _amount(sum(taken.values())), "", _amount(sum(dealt.values())), ""])
    if any(found.life_regained):
        own, opponents = found.life_regained
        rows.append([tr("regained"), _amount(own), "", _amount(opponents), ""])
    header = [tr("source"), tr("lost"), tr("share"), tr("dealt"), tr("share")]
    blocks: list[Block] = [Heading(tr("Life in an average fight")), Table(header, rows)]
    if _has_pool(found):
        told = tr(
            "In the shares of life dealt, each opponent counts equally, however much life it has."
        )
        blocks.append(aside(told))
    return blocks


def _part(source: str, amounts: dict[str, float], shares: dict[str, float]) -> tuple[str, str]:
    """A source's amount and its share, as two cells. `shares` need not add up to 1."""
    if source not in amounts:
        return "-", ""
    return _amount(amounts[source]), share(shares[source] / sum(shares.values()))


def _meetings(found: Explanation) -> list[Block]:
    """A table of the pairs of moves that cost the hero most life."""
    header = [
        tr("its move"),
        tr("opponent's"),
        tr("turns per fight"),
        tr("life lost"),
        tr("life dealt"),
    ]
    rows = [
        [
            tr(each.move),
            tr(each.opponent_move),
            _amount(each.turns),
            _amount(each.lost),
            _amount(each.dealt),
        ]
        for each in found.meetings[:_MEETINGS_SHOWN]
    ]
    return [
        Heading(tr("The pairs of moves that cost the most life")),
        Table(header, rows, words=(0, 1)),
    ]


def _powers(found: Explanation) -> list[Block]:
    """A table of how often each side's powers fire, if there are any."""
    sides = (found.matchup.hero.name, found.powers), (tr("the opponent"), found.opponent_powers)
    rows = [
        [power.label, holder, _amount(times)]
        for holder, fired in sides
        for power, times in fired.items()
    ]
    if not rows:
        return []
    header = [tr("power"), tr("of"), tr("times per fight")]
    return [Heading(tr("How often each power fires")), Table(header, rows, words=(0, 1))]


def _method(found: Explanation) -> list[Block]:
    """Side notes on the number of fights, and on how sure the score is."""
    sample = tr(
        "These are averages over {fights}, which last {turns} turns on average. The extra damage"
        " of a critical hit or of Berserk is counted with the blow that dealt it.",
        fights=trn("{n:,} fight", "{n:,} fights", found.sample.fights or 0),
        turns=_amount(found.sample.mean_turns or 0),
    )
    if found.result.ci95:
        return [aside(sample), how_sure([found.result])]
    return [aside(sample), aside(tr("The chance to win is exact. A draw counts as half a win."))]


def _chart(found: Explanation) -> Any:
    from duel_agents.reports.charts import share_chart, titled

    sides = {}
    for side, sources in ((tr("lost"), found.damage_taken), (tr("dealt"), found.damage_dealt)):
        labelled = {_label(source): life for source, life in sources.items()}
        sides[side] = labelled or {_label("attack"): 0}
    return share_chart(sides, tr("life in an average fight"), titled(found.matchup.briefly))


def _label(source: str) -> str:
    """A source's name, in the reader's language."""
    return tr(_LABELS[source]) if source in _LABELS else Power(source).label


def _amount(number: float) -> str:
    """A number as text, with more decimals the smaller it is."""
    if number >= 100 or number == 0:
        return numeral(number, ",.0f")
    return numeral(number, ",.1f" if number >= 1 else ",.2f")
