"""Playing on the fights that a default horizon cuts off, in either game.

A horizon is a limit on a fight's length, at which it is truncated, or "cut off". A tally is an
array that counts turns, wins, draws, losses and cut-off fights.

A sample is played at longer and longer horizons. Its fights stay draws only if no one is losing
life. If they end, the matchup is scored afresh, on as many whole fights as can be afforded. If they
are too long even for the sample, each is awarded to the side whose life would last longer.

The trend is the rate at which life fell over the last stretch, which runs from a quarter of the
horizon to the horizon. A healer is a side whose life can rise again and again.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from duel_agents.scores import VISIBLE_SHARE, cut_off_share, fights_in
from duel_agents.simulation.jobs import fights_within
from duel_agents.simulation.limits import Limits
from duel_agents.simulation.samples import GROWTH, Sample, Sampler
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import warn
from duel_env.common.language import tr
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, TALLY_SIZE, TURNS, WIN

_DRAW_SCORE = 0.5
# A healer's life wanders even in a stalemate, so it counts as falling only if it does so by this
# many standard errors, over a sample of at least this many fights.
_HEALER_DOUBT = 3
_HEALER_FIGHTS = 16
_NOTABLE_SHARE = 0.01  # Of fights cut off, from which a search looks at their trend.
_TREND_MARGIN = 1.5  # On the turns that a trend says a fight will take.


class Followed(NamedTuple):
    """What came of following long fights.

    Attributes:
        tally: The results, with any awarded fights among them.
        horizon: One that is long enough for the fights that end at all.
        awarded: A tally of the fights whose result was predicted, not played. None if none was.
    """

    tally: Ints
    horizon: int
    awarded: Ints | None = None


@dataclass(frozen=True)
class LongFights:
    """The long fights of one matchup.

    Args:
        sample: Plays a number of its fights up to a horizon.
        heals: Whether life can rise again and again in it.
        limits: How far its fights are followed.
    """

    sample: Sampler
    heals: bool
    limits: Limits

    def finish(
        self, tally: Ints, horizon: int, play: Callable[[int, int], Ints], *, keep_count: bool
    ) -> Followed:
        """Replace a tally that rests on cut-off fights by one of whole fights.

        Args:
            tally: The results so far.
            horizon: Where its fights were cut off.
            play: Tallies a number of fights at a horizon.
            keep_count: Whether to play as many fights as `tally` has, even if they are long.

        Returns:
            The new tally, which may be the sample's own. If no more fights end, the old one.
        """
        if cut_off_share(tally) < VISIBLE_SHARE:
            return Followed(tally, horizon)
        followed = self.follow(tally, horizon)
        if followed.awarded is not None:
            return followed
        if followed.horizon == horizon:
            return Followed(tally, horizon)

        sampled = int(fights_in(followed.tally))
        if keep_count:
            fights = int(fights_in(tally))
            is_sample_enough = sampled == fights
        else:
            fights = self.affordable(tally, followed)
            is_sample_enough = 2 * sampled > fights
        was_extended = followed.horizon > GROWTH * self.limits.longest_horizon
        if was_extended or (is_sample_enough and not followed.tally[CUT_OFF]):
            return followed
        return followed._replace(tally=play(fights, followed.horizon))

    def affordable(self, tally: Ints, followed: Followed) -> int:
        """How many of the fights of `tally` can be played again, if as long as those `followed`."""
        wanted = int(fights_in(tally))
        allowed_turns = max(self.limits.replay_turns, tally[TURNS]) / wanted
        mean_turns = followed.tally[TURNS] / fights_in(followed.tally)
        return fights_within(wanted, cost=mean_turns / allowed_turns)

    def follow(self, tally: Ints, horizon: int) -> Followed:
        """Play a sample until its fights have ended, or are stalemates, or are too long.

        Args:
            tally: The results so far, which tell how large a sample holds enough long fights.
            horizon: Where its fights were cut off.

        Returns:
            The last sample's tally. Its horizon is the one given, if no more fights ended.
        """
        fights = self._sample_size(tally)
        longest = self.limits.longest_horizon
        needed = horizon  # Long enough for the fights that have been seen to end.
        some_ended = False
        while True:
            horizon = min(GROWTH * horizon, longest)
            sample = self.sample(fights, horizon)
            all_ended = not sample.tally[CUT_OFF]
            if all_ended or sample.late_ends:
                needed = max(needed + 1, GROWTH * horizon)
                some_ended = True
            if all_ended:
                return Followed(sample.tally, needed)

            # Some fights go on. There are three ways in which that can be.
            stretches = self._stretches_left(sample)
            turns_to_end = horizon * (1 + np.median(stretches.min(axis=1)))
            is_last_try = horizon == longest
            is_long_enough = horizon >= self.limits.stalemate_horizon
            if np.isfinite(turns_to_end) and (is_last_try or is_long_enough):
                # Life is falling. Skip ahead to where the trend says that they end, or go by it.
                if is_last_try:
                    return _with_awarded(sample.tally, needed, _by_trend(stretches))
                fights, longest = self._extended(fights, longest, turns_to_end)
                horizon = max(horizon, int(turns_to_end))
            elif self.heals and some_ended:
                # A healer dies of a run of bad luck, with no trend, so the others will end too.
                if is_last_try:
                    return _with_awarded(sample.tally, needed, _as_the_others(sample.tally, tally))
            elif is_last_try or (is_long_enough and not sample.late_ends):
                # No one is losing life, and no fight has ended for long: a stalemate.
                return Followed(sample.tally, needed)

    def score_by_trend(self, tally: Ints, horizon: int) -> float:
        """What the fights that `horizon` cut off would score, guessed by who is losing life."""
        if cut_off_share(tally) < _NOTABLE_SHARE:
            return _DRAW_SCORE
        sample = self.sample(self._sample_size(tally), min(horizon, self.limits.longest_horizon))
        if not sample.tally[CUT_OFF]:
            return _DRAW_SCORE
        late = _by_trend(self._stretches_left(sample))
        return float(1 + (late[WIN] - late[LOSS]) / sample.tally[CUT_OFF]) / 2

    def score_at_the_end(self, tally: Ints, horizon: int) -> float:
        """What the fights that `horizon` cut off would score, by a sample that is played on."""
        whole = self.follow(tally, horizon).tally
        early = self.sample(int(fights_in(whole)), horizon).tally
        if not early[CUT_OFF]:
            return _DRAW_SCORE
        late = whole - early
        return float(np.clip(1 + (late[WIN] - late[LOSS]) / early[CUT_OFF], 0, 2)) / 2

    def _sample_size(self, tally: Ints) -> int:
        """Enough fights for the sample to hold the cut-off ones that the limits ask for."""
        wanted = max(self.limits.fights, _HEALER_FIGHTS) if self.heals else self.limits.fights
        enough = int(min(fights_in(tally), np.ceil(wanted / cut_off_share(tally))))
        return max(enough, min(wanted, _HEALER_FIGHTS))

    def _extended(self, fights: int, longest: int, turns_to_end: float) -> tuple[int, int]:
        """Fewer fights and a longer last horizon, for the same turns, if that reaches their end.

        It is done once at most.
        """
        factor = math.ceil(_TREND_MARGIN * turns_to_end / longest)
        may_extend = self.limits.may_extend and longest == self.limits.longest_horizon
        if may_extend and 1 < factor <= self.limits.fights // 2:
            return max(2, fights // factor), longest * factor
        return fights, longest

    def _stretches_left(self, sample: Sample) -> Floats:
        """By `[fight, side]`, how many more stretches like the last its life would last.

        A stretch is the last part of a sample's fights, over which the loss of life was measured.
        The count is infinite for a side whose life is not falling.
        """
        lost = (sample.before - sample.after).astype(np.float64)
        if self.heals:
            is_falling = lost.sum(axis=0) > _HEALER_DOUBT * np.sqrt((lost**2).sum(axis=0))
        else:
            is_falling = (lost > 0).any(axis=0)
        # Halfway to the mean: where blows are rare, a fight that saw none is not a stalemate.
        lost = lost.clip(min=0)
        rates = is_falling * (lost + lost.mean(axis=0)) / 2
        with np.errstate(divide="ignore"):
            return np.asarray(np.maximum(sample.after, 1) / rates)


def warn_of_trend() -> None:
    """Tell the user that a result rests on fights that were awarded."""
    warn(tr("some fights are too long to play out, and went to the side that was winning them"))


def _by_trend(stretches: Floats) -> Ints:
    """A tally in which each cut-off fight goes to the side whose life would last longer."""
    own, theirs = stretches.T
    awarded = np.zeros(TALLY_SIZE, np.int64)
    awarded[WIN] = np.sum(own > theirs)
    awarded[DRAW] = np.sum(own == theirs)
    awarded[LOSS] = np.sum(own < theirs)
    return awarded


def _as_the_others(sample: Ints, first: Ints) -> Ints:
    """A tally that splits a sample's cut-off fights into wins and losses.

    The ratio is that of the fights that ended late: those by which the sample's shares of wins and
    losses exceed those of `first`, the tally at the first horizon.
    """

    def late_share(result: int) -> float:
        return float(max(0, sample[result] / fights_in(sample) - first[result] / fights_in(first)))

    ended = late_share(WIN) + late_share(LOSS)
    win_rate = late_share(WIN) / ended if ended else 0.5
    awarded = np.zeros(TALLY_SIZE, np.int64)
    awarded[WIN] = round(sample[CUT_OFF] * win_rate)
    awarded[LOSS] = sample[CUT_OFF] - awarded[WIN]
    return awarded


def _with_awarded(tally: Ints, horizon: int, awarded: Ints) -> Followed:
    """The result in which the cut-off fights of `tally` are replaced by those `awarded`."""
    decided = tally.copy()
    decided[:TALLY_SIZE] += awarded  # A skirmish's tally is longer.
    decided[CUT_OFF] = 0
    return Followed(decided, horizon, awarded)
