"""The score of a matchup, the difference between two scores, and their confidence intervals.

A fight scores 1 for a win, 0.5 for a draw and 0 for a loss. One that is truncated at a turn limit
is "cut off", and counts as a draw.

Simulated results arrive as tallies. A tally is an array of `TALLY_SIZE` counts: the turns played,
then the wins, draws, losses and cut-off fights. There is usually one for each pairing, which is
one hero against one opponent, each with its policy.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from duel_agents.stats import bounded_interval, from_to, interval_of_difference, span
from duel_env.common.arrays import Floats, Ints
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import first_few
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, TALLY_SIZE, TURNS, WIN

ALIKE = 0.0005  # A difference of score that rounding to three decimals hides.
NOTABLE = 0.01  # The least difference of score that a player would care about.
VISIBLE_SHARE = 0.0005  # This share of cut-off fights can move a score's last printed digit.

_STALLING = 0.02  # The share of fights cut off from which a player is said to stall.
_MOST_NAMED = 4  # The labels that a warning lists, before it only counts the rest.
_TIE = 1e-12  # Scores this close share a rank.


@dataclass(frozen=True)
class Score:
    """How a matchup goes for the hero, exactly or in simulated fights.

    Attributes:
        win: The probability of a win.
        draw: The probability of a draw, which includes the fights that were truncated.
        loss: The probability of a loss.
        score: The probability of a win, plus half that of a draw.
        method: "simulate", or "exact" if the solver gave it. The attributes below are then None.
        ci95: The 95% confidence interval of `score`.
        fights: The number of fights that were simulated.
        cut_off: The share of them that were truncated at the turn limit.
        mean_turns: Their mean length.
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
        """The exact score with these probabilities, which are first clipped to 0 to 1."""
        win = min(1.0, max(0.0, float(win)))
        loss = min(1.0, max(0.0, float(loss)))
        draw = max(0.0, 1 - win - loss)
        return cls(win=win, draw=draw, loss=loss, score=(1 + win - loss) / 2, method="exact")

    @classmethod
    def from_tallies(cls, tallies: Ints, weights: Floats | None = None) -> "Score":
        """Pool the simulated fights of some pairings into one score.

        Args:
            tallies: The counts, of shape `[pairing, TALLY_SIZE]`.
            weights: Each pairing's share, adding up to 1. The default is its share of the fights.

        Returns:
            The weighted score, with Agresti and Coull's interval.
        """
        fights = tallies[:, WIN:].sum(axis=1)
        weights = fights / fights.sum() if weights is None else weights
        mean = (weights @ (tallies / fights[:, None])).tolist()
        draw = mean[DRAW] + mean[CUT_OFF]
        score = mean[WIN] + draw / 2
        mean_square = mean[WIN] + draw / 4
        effective_fights = 1 / float((weights**2 / fights).sum())  # Kish's effective sample size.
        return cls(
            win=mean[WIN],
            draw=draw,
            loss=mean[LOSS],
            score=score,
            method="simulate",
            ci95=bounded_interval(score, mean_square, effective_fights),
            fights=int(fights.sum()),
            cut_off=mean[CUT_OFF],
            mean_turns=mean[TURNS],
        )

    @classmethod
    def of_strata(cls, tallies: Ints, weights: Floats | None = None) -> "Score":
        """Pool a stratified sample, in which every pairing has played equally many fights.

        The differences between the pairings are then no sampling error, so the interval rests on
        the variance within each pairing alone.

        Args:
            tallies: The counts, of shape `[pairing, TALLY_SIZE]`.
            weights: The weight of each pairing, on any scale. By default all count alike.

        Returns:
            The weighted score.
        """
        weights = np.ones(len(tallies)) if weights is None else weights
        shares = weights / weights.sum()
        fights = int(tallies[0, WIN:].sum())
        pooled = cls.from_tallies(tallies, shares)
        if len(tallies) == 1 or fights == 1:
            return pooled
        scores = tally_scores(tallies)
        mean_squares = (tallies[:, WIN] + (tallies[:, DRAW] + tallies[:, CUT_OFF]) / 4) / fights
        variances = mean_squares - scores**2
        variance_within = float(np.average(variances, weights=shares**2)) * fights / (fights - 1)
        interval = bounded_interval(
            mean=pooled.score,
            mean_square=variance_within + pooled.score**2,
            count=fights / float(shares @ shares),
        )
        return replace(pooled, ci95=interval)

    def swapped(self) -> "Score":
        """The same result, as the opponent sees it."""
        ci95 = None
        if self.ci95 is not None:
            low, high = self.ci95
            ci95 = (1 - high, 1 - low)
        return replace(self, win=self.loss, loss=self.win, score=1 - self.score, ci95=ci95)

    def side_of(self, value: float) -> int:
        """Compare the score with a number, allowing for sampling error.

        Args:
            value: The number.

        Returns:
            1 if the whole confidence interval is above it, -1 if it is all below, and otherwise 0.
        """
        low, high = self.ci95 or (self.score, self.score)
        return (low > value) - (high < value)

    @property
    def stalls(self) -> bool:
        """Whether 2% or more of the fights were truncated."""
        return (self.cut_off or 0) >= _STALLING

    @property
    def rests_on_cut_off(self) -> bool:
        """Whether enough fights were truncated to move the score's last printed digit."""
        return (self.cut_off or 0) >= VISIBLE_SHARE

    @property
    def interval(self) -> str:
        """The confidence interval in words, or "exact"."""
        return tr("exact") if self.ci95 is None else span(self.ci95, digits=3)

    def to_json(self) -> dict[str, Any]:
        """The attributes that are not None, ready for `json.dumps`."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        if self.ci95 is None:
            return f"{numeral(self.score, '.4f')} ({self.interval})"
        about = tr(
            "95% confidence interval {interval}, {fights:,} fights",
            interval=self.interval,
            fights=self.fights,
        )
        if self.rests_on_cut_off:
            about += tr(
                ", {cut_off} of them truncated and counted as draws",
                cut_off=percent(self.cut_off or 0),
            )
        return f"{numeral(self.score, '.3f')} ({about})"


@dataclass(frozen=True)
class Gain:
    """One score minus another.

    Attributes:
        value: The difference.
        ci95: Its 95% confidence interval. None if it has no sampling error, as when both scores
            are exact.
    """

    value: float
    ci95: tuple[float, float] | None

    @classmethod
    def between(cls, before: Score, after: Score) -> "Gain":
        """Subtract one score from another.

        Args:
            before: The score to compare with.
            after: The new score.

        Returns:
            `after` minus `before`, with Newcombe's interval. That takes the two as independent, so
            it errs wide if they share their random numbers.
        """
        value = after.score - before.score
        if before is after or not (before.ci95 or after.ci95):
            return cls(value, ci95=None)
        ci95 = interval_of_difference(before.score, before.ci95, after.score, after.ci95)
        return cls(value, ci95=ci95)

    @property
    def is_clear(self) -> bool:
        """Whether its interval leaves out 0."""
        low, high = _bounds(self)
        return low > 0 or high < 0

    @property
    def is_clear_rise(self) -> bool:
        """Whether it is positive, and its interval leaves out 0."""
        return self.is_clear and self.value > 0

    @property
    def matters(self) -> bool | None:
        """Whether it is clear, and 0.01 or more in size. None if that is too close to call."""
        if self.is_clear and abs(self.value) >= NOTABLE:
            return True
        low, high = _bounds(self)
        is_surely_small = max(abs(low), abs(high)) < 2 * NOTABLE
        return False if is_surely_small else None

    def reversed(self) -> "Gain":
        """The gain of undoing the change."""
        value = 0 - self.value  # Unlike a minus sign, this never gives -0.0.
        if self.ci95 is None:
            return Gain(value, ci95=None)
        low, high = self.ci95
        return Gain(value, ci95=(-high, -low))

    def overlaps(self, other: "Gain") -> bool:
        """Tell whether two gains are too close to rank.

        Args:
            other: The gain to compare with.

        Returns:
            Whether their confidence intervals have a point in common.
        """
        low, high = _bounds(self)
        other_low, other_high = _bounds(other)
        return low <= other_high and other_low <= high

    @property
    def interval(self) -> str:
        """The confidence interval in words, or "exact"."""
        return tr("exact") if self.ci95 is None else from_to(self.ci95, "+z.3f")

    def __str__(self) -> str:
        return f"{numeral(self.value, '+z.3f')} ({self.interval})"


def _bounds(gain: Gain) -> tuple[float, float]:
    """The ends of a gain's interval. Both are its value if it has none."""
    return gain.ci95 or (gain.value, gain.value)


def ranks_of(scores: Sequence[Score]) -> list[int]:
    """Each score's rank, from 1. Equal scores share one."""
    values = np.array([each.score for each in scores])
    not_ahead = np.searchsorted(np.sort(values), values + _TIE, side="right")
    return [1 + len(values) - count for count in not_ahead.tolist()]


def by_opponent(scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    """Scores by opponent, as JSON."""
    return [{"opponent": name, **score.to_json()} for name, score in scores.items()]


def percent(share: float) -> str:
    """A share as a whole percentage, or with one decimal if it is below 1%."""
    return numeral(share, ".0%" if share >= 0.01 else ".1%")


def cut_off_warnings(scores: Iterable[tuple[str, Score]], limit: str = "`max_turns=`") -> list[str]:
    """One line for all the labelled scores that rest on fights that were cut off, if any do."""
    cut = [(label, score.cut_off or 0) for label, score in scores if score.rests_on_cut_off]
    if not cut:
        return []
    cut.sort(key=lambda entry: -entry[1])
    who = first_few([label for label, _ in cut], _MOST_NAMED)
    _, smallest_share = cut[-1]
    _, largest_share = cut[0]
    least = percent(smallest_share)
    most = percent(largest_share)
    shares = least if least == most else tr("{low} to {high}", low=least, high=most)
    told = tr(
        "{shares} of the fights were truncated and count as draws: they stalled for good, or"
        " reached {limit}",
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
    """The number of fights in each of `[..., TALLY_SIZE]` tallies."""
    return np.asarray(tallies[..., WIN:TALLY_SIZE].sum(axis=-1))


def cut_off_share(tallies: Ints) -> Floats:
    """The share of each tally's fights that were cut off. It is 0 if there were none."""
    return np.asarray(tallies[..., CUT_OFF] / np.maximum(fights_in(tallies), 1))


def tally_scores(tallies: Ints) -> Floats:
    """The score of each tally."""
    return np.asarray((1 + (tallies[..., WIN] - tallies[..., LOSS]) / fights_in(tallies)) / 2)
