"""A playbook that was searched for, or distilled from an agent.

A playbook is a scripted policy whose lines say what to play in which states. `spoken` writes one in
the reader's language.
"""

from collections.abc import Sequence

from duel_agents.reports.blocks import Block, Script, Table, Text
from duel_agents.reports.report import Report, Sections
from duel_agents.scores import cut_off_warnings
from duel_agents.search.playbooks.results import Distilled, FoundPlaybook, LineReport
from duel_agents.stats import span
from duel_env.common.language import numeral, tr
from duel_env.duel.playbooks.syntax import spoken


def report(found: FoundPlaybook, title: str) -> Report:
    """The best playbook found, what each line is worth, and the best one of each length."""
    told = tr("{title}: the best playbook found scores {result}.", title=title, result=found.result)
    by_length = dict(enumerate(found.by_length, start=1))
    header = [tr("lines"), tr("score"), tr("95% confidence interval"), tr("best playbook found")]
    rows = [
        [
            tr("at most {n}", n=length),
            numeral(each.score, ".4f"),
            each.result.interval,
            spoken(each.playbook),
        ]
        for length, each in by_length.items()
    ]
    sections: Sections = {
        "answer": [Text(told), Script(spoken(found.playbook))],
        "lines": line_table(found.lines),
        "lengths": [Table(header, rows, words=(0, 3))],
    }
    scores = [
        (tr("the playbook of length {n}", n=length), each.result)
        for length, each in by_length.items()
    ]
    return Report.of_sections(title, sections, cut_off_warnings(scores))


def report_distilled(found: Distilled, title: str, agent: str) -> Report:
    """A playbook that imitates the agent named `agent`: how often they agree, and its score."""
    agrees = tr(
        "plays the same move as {agent} on {agreement:.0%} of turns",
        agent=agent,
        agreement=found.agreement,
    )
    told = tr(
        "{title}: this playbook {agrees}, and scores {result}.",
        title=title,
        agrees=agrees,
        result=found.result,
    )
    sections: Sections = {
        "answer": [Text(told), Script(spoken(found.playbook))],
        "lines": line_table(found.lines),
    }
    warnings = cut_off_warnings([(tr("the playbook"), found.result)])
    return Report.of_sections(title, sections, warnings)


def line_table(lines: Sequence[LineReport]) -> list[Block]:
    """A table of each line's share of the turns and the cost of removing it, if it has several."""
    if len(lines) < 2:
        return []
    rows = [
        [
            spoken(each.line),
            numeral(each.share, ".1%"),
            numeral(each.cost or 0, "z.4f"),
            span(each.cost_ci95) if each.cost_ci95 else tr("exact"),
        ]
        for each in lines
    ]
    return [
        Table(
            [tr("line"), tr("turns"), tr("cost of removing it"), tr("95% confidence interval")],
            rows,
        )
    ]
