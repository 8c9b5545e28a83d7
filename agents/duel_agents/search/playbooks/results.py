"""What the searches for a playbook return.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A score is the chance of a win, plus half that of a draw.
"""

from dataclasses import dataclass
from typing import Any

from duel_agents.scores import Score
from duel_agents.wording import Report, subjects
from duel_env import Playbook


@dataclass(frozen=True)
class LineReport:
    """What one line of a playbook does for it.

    Attributes:
        line: The line, as text.
        share: Of the turns on which the hero has a choice, the part that this line plays.
        cost: The score that is lost without the line. Without `else`, the line above takes its
            turns. None for a playbook's only line.
        cost_ci95: The 95% confidence interval of that cost. None if it is exact.
    """

    line: str
    share: float
    cost: float | None = None
    cost_ci95: tuple[float, float] | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class ScoredPlaybook:
    """A playbook with its score.

    Attributes:
        playbook: The playbook.
        result: Its score, with the chances of a win, a draw and a loss.
    """

    playbook: Playbook
    result: Score

    @property
    def score(self) -> float:
        """The chance of a win, plus half that of a draw."""
        return self.result.score

    @property
    def method(self) -> str:
        """How the score was found: "exact" or "simulate"."""
        return self.result.method

    def to_json(self) -> dict[str, Any]:
        """The playbook's text and its score, as JSON data."""
        return {"playbook": str(self.playbook), **self.result.to_json()}

    def __str__(self) -> str:
        return f"{self.playbook}\n# It scores {self.result}."


@dataclass(frozen=True)
class FoundPlaybook(ScoredPlaybook):
    """The best playbook that a search found, which is not proved to be the best.

    Attributes:
        playbook: That playbook.
        result: Its score.
        lines: How often each line applies, and the score that is lost without it.
        by_length: `by_length[n - 1]` is the best playbook found of at most `n` lines.
    """

    lines: tuple[LineReport, ...]
    by_length: tuple[ScoredPlaybook, ...]

    def to_json(self) -> dict[str, Any]:
        """The playbook, its score, its lines and the best of each length, as JSON data."""
        lengths = [{"length": n, **each.to_json()} for n, each in enumerate(self.by_length, 1)]
        lines = [line.to_json() for line in self.lines]
        return super().to_json() | {"lines": lines, "by_length": lengths}

    def report(self, title: str = "The matchup") -> Report:
        """Describe the result in words.

        Args:
            title: The report's title.

        Returns:
            A report of the playbook, what each line does, and the best playbook of each length.
        """
        return subjects.playbook.report(self, title)


@dataclass(frozen=True)
class Distilled(ScoredPlaybook):
    """A playbook that imitates an agent.

    Attributes:
        playbook: That playbook.
        result: Its own score.
        agreement: The share of the agent's own turns on which the playbook makes the same move, in
            fights that it was not fitted to. Where they mix their moves, a turn counts for the
            overlap of the two distributions.
        lines: How often each line applies, and the score that is lost without it.
    """

    agreement: float
    lines: tuple[LineReport, ...]

    def to_json(self) -> dict[str, Any]:
        """The playbook, its score, its agreement and its lines, ready for `json.dumps`."""
        lines = [line.to_json() for line in self.lines]
        return super().to_json() | {"agreement": self.agreement, "lines": lines}

    def report(self, title: str = "The matchup", agent: str = "the agent") -> Report:
        """Describe the result in words.

        Args:
            title: The report's title.
            agent: What the report calls the agent.

        Returns:
            A report of the playbook, how well it imitates the agent, and what each line does.
        """
        return subjects.playbook.report_distilled(self, title, agent)
