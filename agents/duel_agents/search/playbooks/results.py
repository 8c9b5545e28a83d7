"""What the searches for a playbook return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duel_agents.reports.blocks import Block, Script, Table, Text
from duel_agents.reports.report import Report
from duel_agents.scores import Score, cut_off_warnings
from duel_agents.stats import span
from duel_env import Playbook
from duel_env.common.language import numeral, tr
from duel_env.duel.playbooks.syntax import spoken


@dataclass(frozen=True)
class LineReport:
    """A line's `share` of the turns with a choice, and the score that is lost without it.

    Without `else`, the line above takes its turns. A playbook's only line has no `cost`, and an
    exact cost no `cost_ci95`.
    """

    line: str
    share: float
    cost: float | None = None
    cost_ci95: tuple[float, float] | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class ScoredPlaybook:
    playbook: Playbook
    result: Score

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def method(self) -> str:
        return self.result.method

    def to_json(self) -> dict[str, Any]:
        return {"playbook": str(self.playbook), **self.result.to_json()}

    def __str__(self) -> str:
        return f"{self.playbook}\n# It scores {self.result}."


@dataclass(frozen=True)
class FoundPlaybook(ScoredPlaybook):
    """The best playbook found, which is not proved to be the best, and what its `lines` do.

    `by_length[n - 1]` is the best found of at most `n` lines.
    """

    lines: tuple[LineReport, ...]
    by_length: tuple[ScoredPlaybook, ...]

    def to_json(self) -> dict[str, Any]:
        lengths = [{"length": n, **each.to_json()} for n, each in enumerate(self.by_length, 1)]
        lines = [line.to_json() for line in self.lines]
        return super().to_json() | {"lines": lines, "by_length": lengths}

    def report(self, title: str = "The matchup") -> Report:
        lengths = list(enumerate(self.by_length, 1))
        rows = [
            [
                tr("at most {n}", n=n),
                numeral(each.score, ".4f"),
                each.result.interval,
                spoken(each.playbook),
            ]
            for n, each in lengths
        ]
        blocks = [
            Text(
                tr(
                    "{title}: the best playbook found scores {result}.",
                    title=title,
                    result=self.result,
                )
            ),
            Script(spoken(self.playbook)),
            *line_table(self.lines),
            Table(
                [tr("lines"), tr("score"), tr("95% interval"), tr("best playbook found")],
                rows,
                (0, 3),
            ),
        ]
        scores = ((tr("the playbook of length {n}", n=n), each.result) for n, each in lengths)
        return Report(title, blocks, cut_off_warnings(scores))


@dataclass(frozen=True)
class Distilled(ScoredPlaybook):
    """A playbook that imitates an agent, and what its `lines` do.

    `agreement` is the share of the agent's own turns on which the playbook makes the same move,
    in fights that it was not fitted to. Between two mixes it counts the chance that they share.
    """

    agreement: float
    lines: tuple[LineReport, ...]

    def to_json(self) -> dict[str, Any]:
        lines = [line.to_json() for line in self.lines]
        return super().to_json() | {"agreement": self.agreement, "lines": lines}

    def report(self, title: str = "The matchup", agent: str = "the agent") -> Report:
        agrees = tr(
            "makes the move of {agent} on {agreement:.0%} of turns",
            agent=agent,
            agreement=self.agreement,
        )
        blocks = [
            Text(
                tr(
                    "{title}: this playbook {agrees}, and scores {result}.",
                    title=title,
                    agrees=agrees,
                    result=self.result,
                )
            ),
            Script(spoken(self.playbook)),
            *line_table(self.lines),
        ]
        return Report(title, blocks, cut_off_warnings([(tr("the playbook"), self.result)]))


def line_table(reports: Sequence[LineReport]) -> list[Block]:
    """What each line of a playbook does, if it has several."""
    if len(reports) < 2:
        return []
    rows = [
        [
            spoken(e.line),
            numeral(e.share, ".1%"),
            numeral(e.cost or 0, "z.4f"),
            span(e.cost_ci95) if e.cost_ci95 else tr("exact"),
        ]
        for e in reports
    ]
    return [Table([tr("line"), tr("turns"), tr("cost of removing it"), tr("95% interval")], rows)]
