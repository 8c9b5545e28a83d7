"""A skirmish's party on its best chains, beside its other ways to play.

The party is the allies' team, and a chain is a unit's scripted policy. The other ways are with its
own chains (`as_written`), and with everyone always attacking (`all_out`).
"""

from duel_agents.reports.blocks import Block, Script, Table, Text, aside
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.words import cell, how_sure, range_of, reach, share, shift
from duel_agents.scores import Gain, cut_off_warnings
from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.party import BestChains
from duel_env.common.language import numeral, placed, tr
from duel_env.skirmish.chain import ALL_OUT


def report(found: BestChains) -> Report:
    """The gain, the chains, and the three ways to play side by side."""
    sections: Sections = {
        "answer": [Text(_answer(found))],
        "chains": [script(found)],
        "comparison": [_comparison(found)],
        "method": _method(found),
    }
    scores = [(name, each.result) for name, each in plays(found).items()]
    warnings = cut_off_warnings(scores, limit="`max_rounds=`")
    title = tr("The best chains: {name}", name=found.teams.name)
    return Report.of_sections(title, sections, warnings)


def plays(found: BestChains) -> dict[str, Assessment]:
    """The three ways to play that are compared, by their labels."""
    return {
        tr("own chains"): found.as_written,
        tr("always attack"): found.all_out,
        tr("best chains"): found.best,
    }


def script(found: BestChains) -> Script:
    """Each ally's best chain, one to a line."""
    return Script("\n".join(placed(label, chain) for label, chain in found.chains.items()))


def _answer(found: BestChains) -> str:
    """The wins with its own chains and with the best, and their intervals if those are close."""
    before = found.as_written.result
    after = found.best.result
    told = tr("With the best chains found, the party wins {shift}", shift=shift(before, after))
    if not Gain.between(before, after).is_clear:
        told += tr(
            ", which is too close to call ({interval}, then {other_interval})",
            interval=range_of(before),
            other_interval=range_of(after),
        )
    return f"{told}."


def _comparison(found: BestChains) -> Table:
    """The wins, the rounds and each ally's risk, with a column for each way to play."""
    columns = plays(found)
    rows: list[list[object]] = [
        [tr("wins"), *(cell(each.result) for each in columns.values())],
        [tr("rounds"), *(numeral(each.rounds, ",.1f") for each in columns.values())],
    ]
    allies, _ = found.teams.labels
    for place, label in enumerate(allies):
        risks = [share(each.deaths[place].risk) for each in columns.values()]
        rows.append([tr("{label} dies", label=label), *risks])
    return Table([tr("the party"), *columns], rows)


def _method(found: BestChains) -> list[Block]:
    """Side notes on the chain that always attacks, and on the margins of error."""
    assessments = plays(found).values()
    margin = reach((death.risk, death.ci95) for each in assessments for death in each.deaths)
    told = tr(
        "To always attack, everyone plays {all_out}. A risk of death is accurate to {margin}.",
        all_out=ALL_OUT,
        margin=margin,
    )
    return [aside(told), how_sure(each.result for each in assessments)]
