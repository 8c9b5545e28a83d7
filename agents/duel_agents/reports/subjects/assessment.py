"""How a skirmish goes: who wins, how long it takes, and who may die."""

from duel_agents.reports.blocks import Table, score_blocks, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.scores import cut_off_warnings
from duel_agents.skirmish.assessment import Assessment
from duel_agents.stats import from_to, span
from duel_env.common.language import numeral, tr
from duel_env.skirmish import Teams


def report(found: Assessment, teams: Teams) -> Report:
    """The allies' score, the mean length of a fight, and a table of the risks of death."""
    length = tr(
        "A fight takes {rounds:.2f} rounds on average ({interval}).",
        rounds=found.rounds,
        interval=span(found.rounds_ci95, digits=2),
    )
    header = [tr("character"), tr("side"), tr("risk of death"), tr("95% confidence interval")]
    rows = [
        [each.character, tr(each.side), numeral(each.risk, ".1%"), from_to(each.ci95, ".1%")]
        for each in found.deaths
    ]
    sections: Sections = {
        "answer": [*texts(teams), *score_blocks(found.result), *texts(length, teams.lives)],
        "risks": [Table(header, rows, words=(0, 1))],
    }
    warnings = cut_off_warnings([("", found.result)], limit="`max_rounds=`")
    return Report.of_sections(str(teams), sections, warnings)
