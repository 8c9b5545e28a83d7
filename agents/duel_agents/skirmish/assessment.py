"""What a skirmish costs, beside who wins it: its length, and each character's risk of death.

It is read from a tally, the simulator's array of counts. After the turns and the results, that has
the sum of the fights' rounds, the sum of their squares, and the deaths of each character.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from duel_agents.scores import Score
from duel_agents.stats import bounded_interval, margin_of_mean
from duel_agents.wording import Report, subjects
from duel_env.common.arrays import Ints
from duel_env.common.language import N_
from duel_env.jit.tally import TALLY_SIZE, WIN
from duel_env.skirmish.engine.actions import CHARACTERS
from duel_env.skirmish.engine.simulator import DEATHS, ROUNDS, ROUNDS_SQUARED
from duel_env.skirmish.teams import MOST_ROUNDS, Teams


class Risk(NamedTuple):
    """One character's risk of death.

    Attributes:
        character: Its name, with a number if another has the same.
        side: "allies" or "enemies".
        risk: The probability that it is dead when the fight ends.
        ci95: The 95% confidence interval of `risk`.
    """

    character: str
    side: str
    risk: float
    ci95: tuple[float, float]


@dataclass(frozen=True)
class Assessment:
    """How a skirmish goes, over many simulated fights.

    Attributes:
        result: The allies' score.
        deaths: Each character's risk of death, the allies first.
        rounds: A fight's mean length, counting the round that it ends in.
        rounds_ci95: The 95% confidence interval of `rounds`.
    """

    result: Score
    deaths: tuple[Risk, ...]
    rounds: float
    rounds_ci95: tuple[float, float]

    @classmethod
    def of(cls, teams: Teams, tally: Ints) -> "Assessment":
        """Read the simulator's counts.

        Args:
            teams: Who fought.
            tally: The counts of results, rounds and deaths in their fights.

        Returns:
            The means, with their intervals.
        """
        fights = int(tally[WIN:TALLY_SIZE].sum())
        counts = tally.tolist()
        rounds = counts[ROUNDS] / fights
        variance = max(0.0, counts[ROUNDS_SQUARED] / fights - rounds**2)
        most = float(teams.max_rounds or max(MOST_ROUNDS, 2 * rounds))
        deviation = (variance * fights / max(1, fights - 1)) ** 0.5
        margin = margin_of_mean(deviation, fights) if fights > 1 else most
        interval = max(1.0, rounds - margin), min(most, rounds + margin)
        return cls(
            result=Score.from_tallies(tally[None, :TALLY_SIZE]),
            deaths=tuple(_risks(teams, counts, fights)),
            rounds=rounds,
            rounds_ci95=interval,
        )

    def to_json(self) -> dict[str, Any]:
        """The score, the rounds and the risks, ready for `json.dumps`."""
        rounds = {"rounds": self.rounds, "rounds_ci95": self.rounds_ci95}
        return self.result.to_json() | rounds | {"deaths": [each._asdict() for each in self.deaths]}

    def report(self, teams: Teams) -> Report:
        """Describe the result in words.

        Args:
            teams: The teams that were assessed.

        Returns:
            A report of their score, the length of their fights, and each one's risk of death.
        """
        return subjects.assessment.report(self, teams)


def _risks(teams: Teams, counts: list[int], fights: int) -> Iterator[Risk]:
    """Each character's risk. The tally has `CHARACTERS` places a side, however many are used."""
    allies, enemies = teams.labels
    for side, labels, first in ((N_("allies"), allies, 0), (N_("enemies"), enemies, CHARACTERS)):
        for place, label in enumerate(labels):
            risk = counts[DEATHS + first + place] / fights
            yield Risk(label, side, risk, ci95=bounded_interval(risk, risk, fights))
