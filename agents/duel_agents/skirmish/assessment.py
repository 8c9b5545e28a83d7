"""What a skirmish costs, beside who wins it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from duel_agents.scores import Z95, Score, share_interval
from duel_env.common.arrays import Ints
from duel_env.jit.tally import TALLY_SIZE, WIN
from duel_env.skirmish.engine.actions import CHARACTERS
from duel_env.skirmish.engine.simulator import DEATHS, ROUNDS, ROUNDS_SQUARED
from duel_env.skirmish.teams import MOST_ROUNDS, Teams


class Risk(NamedTuple):
    character: str
    side: str
    risk: float  # That it is dead when the fight ends.
    ci95: tuple[float, float]


@dataclass(frozen=True)
class Assessment:
    """`rounds` is a fight's mean length, counting the round that it ends in."""

    result: Score
    deaths: tuple[Risk, ...]
    rounds: float
    rounds_ci95: tuple[float, float]

    @classmethod
    def of(cls, teams: Teams, tally: Ints) -> "Assessment":
        fights, counts = int(tally[WIN:TALLY_SIZE].sum()), tally.tolist()
        deaths = tuple(
            Risk(label, side, dead / fights, share_interval(dead / fights, fights))
            for side, labels, first in zip(
                ("allies", "enemies"), teams.labels, (0, CHARACTERS), strict=True
            )
            for label, dead in zip(labels, counts[DEATHS + first :], strict=False)
        )
        rounds = counts[ROUNDS] / fights
        variance = max(0.0, counts[ROUNDS_SQUARED] / fights - rounds**2)
        most = float(teams.max_rounds or MOST_ROUNDS)
        margin = Z95 * (variance / (fights - 1)) ** 0.5 if fights > 1 else most
        interval = max(1.0, rounds - margin), min(most, rounds + margin)
        return cls(Score.from_tallies(tally[None, :TALLY_SIZE]), deaths, rounds, interval)

    def to_json(self) -> dict[str, Any]:
        rounds = {"rounds": self.rounds, "rounds_ci95": self.rounds_ci95}
        return self.result.to_json() | rounds | {"deaths": [each._asdict() for each in self.deaths]}
