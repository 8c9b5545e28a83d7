"""What the searches for a playbook return."""

from dataclasses import dataclass
from typing import Any

from duel_agents.scores import Score
from duel_agents.wording import Report, subjects
from duel_env import Playbook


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
        """The playbook, what each line does, and the best of each length."""
        return subjects.playbook.report(self, title)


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
        """The playbook, how well it imitates the `agent`, and what each line does."""
        return subjects.playbook.report_distilled(self, title, agent)
