"""How a matchup went, and how sure that is."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from duel_agents.stats import bounded_interval, from_to, span
from duel_env.common.arrays import Floats, Ints
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import first_few
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, TALLY_SIZE, TURNS, WIN

ALIKE = 0.0005  # Of score: what rounding to three decimals hides.
NOTABLE = 0.01  # Of score: the least that a player would care about.
_MOST_NAMED = 4
_STALLING = 0.02  # The share of fights cut off from which a player is said to stall.
VISIBLE_SHARE = 0.0005  # That from which the cut-off can move a score's last printed digit.


@dataclass(frozen=True)
class Score:
    """Probabilities of each result, and `score = win + draw / 2`.

    A simulated score has its 95% interval, its number of fights, their mean length, and the
    share of them that were cut off and counted as draws.
    """

    win: float
    draw: float
    loss: float
    score: float
    method: Literal["exact", "simulate"]
    ci95: tuple[float, float] | None = None
    fights: int | None = None
    cut_off: float | None = None
    mean_turns: float | None = None

    @classmethod
    def exact(cls, win: float, loss: float) -> "Score":
        win, loss = (min(1.0, max(0.0, float(chance))) for chance in (win, loss))
        return cls(win, max(0.0, 1 - win - loss), loss, (1 + win - loss) / 2, "exact")

    @classmethod
    def from_tallies(cls, tallies: Ints, weights: Floats | None = None) -> "Score":
        """The score of `[pairing, TALLY_SIZE]` counts, with `weights` for the pairings."""
        fights = tallies[:, WIN:].sum(axis=1)
        weights = fights / fights.sum() if weights is None else weights
        mean = (weights @ (tallies / fights[:, None])).tolist()
        draw = mean[DRAW] + mean[CUT_OFF]
        score = mean[WIN] + draw / 2
        interval = bounded_interval(
            score, mean[WIN] + draw / 4, 1 / float((weights**2 / fights).sum())
        )
        details = int(fights.sum()), mean[CUT_OFF], mean[TURNS]
        return cls(mean[WIN], draw, mean[LOSS], score, "simulate", interval, *details)

    @classmethod
    def of_strata(cls, tallies: Ints, weights: Floats | None = None) -> "Score":
        """The score of equally many fights of each pairing, whose differences are not luck."""
        weights = np.ones(len(tallies)) if weights is None else weights
        shares = weights / weights.sum()
        fights = int(tallies[0, WIN:].sum())
        pooled = cls.from_tallies(tallies, shares)
        if len(tallies) == 1 or fights == 1:
            return pooled
        scores = tally_scores(tallies)
        squares = (tallies[:, WIN] + (tallies[:, DRAW] + tallies[:, CUT_OFF]) / 4) / fights
        within = float(np.average(squares - scores**2, weights=shares**2)) * fights / (fights - 1)
        interval = bounded_interval(
            pooled.score, within + pooled.score**2, fights / float(shares @ shares)
        )
        return replace(pooled, ci95=interval)

    def swapped(self) -> "Score":
        """The same result, as the opponent sees it."""
        ci95 = self.ci95 and (1 - self.ci95[1], 1 - self.ci95[0])
        return replace(self, win=self.loss, loss=self.win, score=1 - self.score, ci95=ci95)

    def side_of(self, value: float) -> int:
        """1 if it is clearly above `value`, -1 if clearly below, and else 0."""
        low, high = self.ci95 or (self.score, self.score)
        return (low > value) - (high < value)

    @property
    def stalls(self) -> bool:
        return (self.cut_off or 0) >= _STALLING

    @property
    def rests_on_cut_off(self) -> bool:
        return (self.cut_off or 0) >= VISIBLE_SHARE

    @property
    def interval(self) -> str:
        return tr("exact") if self.ci95 is None else span(self.ci95, 3)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        if self.ci95 is None:
            return f"{numeral(self.score, '.4f')} ({self.interval})"
        about = tr(
            "95% interval {interval}, {fights:,} fights", interval=self.interval, fights=self.fights
        )
        if self.rests_on_cut_off:
            about += tr(", {cut_off} of them cut off as draws", cut_off=percent(self.cut_off or 0))
        return f"{numeral(self.score, '.3f')} ({about})"


@dataclass(frozen=True)
class Gain:
    """One score minus another, with its 95% interval unless both are exact."""

    value: float
    ci95: tuple[float, float] | None

    @classmethod
    def between(cls, before: Score, after: Score) -> "Gain":
        """The gain, with Newcombe's interval, which errs wide on common random numbers."""
        value = after.score - before.score
        if before is after or not (before.ci95 or after.ci95):
            return cls(value, None)
        a, b = (np.abs(np.subtract(s.ci95 or (s.score,) * 2, s.score)) for s in (after, before))
        return cls(value, (value - math.hypot(a[0], b[1]), value + math.hypot(a[1], b[0])))

    @property
    def is_clear(self) -> bool:
        """Whether its interval leaves out 0."""
        low, high = _bounds(self)
        return low > 0 or high < 0

    @property
    def is_clear_rise(self) -> bool:
        return self.is_clear and self.value > 0

    @property
    def matters(self) -> bool | None:
        """Whether it is clear and notable. None if the noise leaves that open."""
        if self.is_clear and abs(self.value) >= NOTABLE:
            return True
        return False if max(map(abs, _bounds(self))) < 2 * NOTABLE else None

    def reversed(self) -> "Gain":
        """The gain of undoing the change."""
        return Gain(0 - self.value, self.ci95 and (-self.ci95[1], -self.ci95[0]))

    def overlaps(self, other: "Gain") -> bool:
        own = _bounds(self)
        others = _bounds(other)
        return own[0] <= others[1] and others[0] <= own[1]

    @property
    def interval(self) -> str:
        return tr("exact") if self.ci95 is None else from_to(self.ci95, "+z.3f")

    def __str__(self) -> str:
        return f"{numeral(self.value, '+z.3f')} ({self.interval})"


def _bounds(gain: Gain) -> tuple[float, float]:
    return gain.ci95 or (gain.value, gain.value)


def ranks_of(scores: Sequence[Score]) -> list[int]:
    """Each score's rank, from 1. Equal scores share one."""
    values = np.array([each.score for each in scores])
    behind = np.searchsorted(np.sort(values), values + 1e-12, side="right")
    return [1 + len(values) - count for count in behind.tolist()]


def by_opponent(scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    """Scores by opponent, as JSON."""
    return [{"opponent": name, **score.to_json()} for name, score in scores.items()]


def percent(share: float) -> str:
    return numeral(share, ".0%" if share >= 0.01 else ".1%")


def cut_off_warnings(scores: Iterable[tuple[str, Score]], limit: str = "`max_turns=`") -> list[str]:
    """One line for all the labelled scores that rest on fights that were cut off, if any do."""
    cut = [(label, score.cut_off or 0) for label, score in scores if score.rests_on_cut_off]
    if not cut:
        return []
    cut.sort(key=lambda entry: -entry[1])
    who = first_few([label for label, _ in cut], _MOST_NAMED)
    least = percent(cut[-1][1])
    most = percent(cut[0][1])
    shares = least if least == most else tr("{low} to {high}", low=least, high=most)
    told = tr(
        "{shares} of the fights were cut off as draws: they stalled for good, or reached {limit}",
        shares=shares,
        limit=limit,
    )
    return [placed(who, told) if who else told]


def worst_cut_offs(scores: Iterable[tuple[str, Score]]) -> list[tuple[str, Score]]:
    """For each label, the one of its scores in which most fights were cut off."""
    worst: dict[str, Score] = {}
    for label, score in scores:
        if label not in worst or (score.cut_off or 0) > (worst[label].cut_off or 0):
            worst[label] = score
    return list(worst.items())


def fights_in(tallies: Ints) -> Ints:
    return np.asarray(tallies[..., WIN:TALLY_SIZE].sum(axis=-1))


def cut_off_share(tallies: Ints) -> Floats:
    return np.asarray(tallies[..., CUT_OFF] / np.maximum(fights_in(tallies), 1))


def tally_scores(tallies: Ints) -> Floats:
    """The score of each tally."""
    return np.asarray((1 + (tallies[..., WIN] - tallies[..., LOSS]) / fights_in(tallies)) / 2)
