"""What a skirmish costs, beside who wins it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from duel_agents.reports.blocks import Table, score_blocks, texts
from duel_agents.reports.report import Report
from duel_agents.scores import Score, cut_off_warnings
from duel_agents.stats import bounded_interval, from_to, margin_of_mean, span
from duel_env.common.arrays import Ints
from duel_env.common.language import N_, numeral, tr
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
            Risk(label, side, dead / fights, bounded_interval(dead / fights, dead / fights, fights))
            for side, labels, first in zip(
                (N_("allies"), N_("enemies")), teams.labels, (0, CHARACTERS), strict=True
            )
            for label, dead in zip(labels, counts[DEATHS + first :], strict=False)
        )
        rounds = counts[ROUNDS] / fights
        variance = max(0.0, counts[ROUNDS_SQUARED] / fights - rounds**2)
        most = float(teams.max_rounds or max(MOST_ROUNDS, 2 * rounds))
        deviation = (variance * fights / max(1, fights - 1)) ** 0.5
        margin = margin_of_mean(deviation, fights) if fights > 1 else most
        interval = max(1.0, rounds - margin), min(most, rounds + margin)
        return cls(Score.from_tallies(tally[None, :TALLY_SIZE]), deaths, rounds, interval)

    def to_json(self) -> dict[str, Any]:
        rounds = {"rounds": self.rounds, "rounds_ci95": self.rounds_ci95}
        return self.result.to_json() | rounds | {"deaths": [each._asdict() for each in self.deaths]}

    def report(self, teams: Teams) -> Report:
        length = tr(
            "A fight takes {rounds:.2f} rounds on average ({interval}).",
            rounds=self.rounds,
            interval=span(self.rounds_ci95, 2),
        )
        rows = [
            [each.character, tr(each.side), numeral(each.risk, ".1%"), from_to(each.ci95, ".1%")]
            for each in self.deaths
        ]
        blocks = [*texts(teams), *score_blocks(self.result), *texts(length, teams.lives)]
        blocks.append(
            Table(
                [tr("character"), tr("side"), tr("risk of death"), tr("95% interval")], rows, (0, 1)
            )
        )
        return Report(str(teams), blocks, cut_off_warnings([("", self.result)], "`max_rounds=`"))
