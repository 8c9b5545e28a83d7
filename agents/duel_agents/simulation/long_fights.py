"""Playing on the fights that a default horizon cuts off, in either game.

A sample is played at longer and longer horizons. Its fights stay draws only if no one is losing
life. If they end, the matchup is scored afresh, on as many whole fights as can be afforded.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from duel_agents.scores import VISIBLE_SHARE, cut_off_share, fights_in
from duel_agents.simulation.jobs import fights_within
from duel_agents.simulation.samples import GROWTH, Sample, Sampler
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import warn
from duel_env.common.language import tr
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, TALLY_SIZE, TURNS, WIN

# A healer's life wanders even in a stalemate, so its fall must stand out from that of many fights.
_STANDARD_ERRORS, _HEALER_FIGHTS = 3, 16
_FEWEST_FIGHTS = 4
_SEARCHED_SHARE = 0.01  # Of fights cut off, from which a search looks at their trend.
_MARGIN = 1.5  # On the turns that a trend says a fight will take.


@dataclass(frozen=True)
class Limits:
    """How far long fights are followed. Horizons are in the game's own unit, turns or rounds."""

    fights: int  # Cut-off fights in a sample.
    stalemate: int  # From this horizon on, a stretch in which no life is lost is a stalemate.
    longest: int  # At this horizon, fights go to the side that is losing life more slowly.
    turns: int = 0  # The least that scoring afresh may spend, as a tally counts turns.
    may_stretch: bool = True  # Whether fewer fights may be followed past `longest`.

    def shared(self, matchups: float, floor: "Limits") -> "Limits":
        """The limits of one of many matchups that stall in one job."""
        shares: dict[str, Any] = {
            name: max(getattr(floor, name), int(getattr(self, name) / matchups))
            for name in ("stalemate", "longest", "turns")
        }
        return replace(self, **shares)

    def for_slowness(self, slowness: int) -> "Limits":
        """The limits for a player who takes that many times a network's time for a move.

        Its few long fights make small batches, in which it is slower still.
        """
        if slowness == 1:
            return self
        return replace(
            self,
            fights=max(min(self.fights, _FEWEST_FIGHTS), self.fights // slowness),
            longest=max(self.stalemate, self.longest // (2 * slowness)),
            may_stretch=False,
        )


class Followed(NamedTuple):
    tally: Ints
    horizon: int  # Long enough for the fights that end at all.
    awarded: Ints | None = None  # A tally of those that were decided without being played out.


@dataclass(frozen=True)
class LongFights:
    """The long fights of one matchup. `heals` says whether life can rise again and again."""

    sample: Sampler
    heals: bool
    limits: Limits

    def finish(
        self, tally: Ints, horizon: int, play: Callable[[int, int], Ints], keep_count: bool
    ) -> Followed:
        """What replaces a `tally` that was cut off at `horizon`. It may be of fewer fights.

        `play` tallies a number of fights at a horizon.
        """
        if cut_off_share(tally) < VISIBLE_SHARE:
            return Followed(tally, horizon)
        followed = self.follow(tally, horizon)
        if followed.awarded is not None:
            return followed
        if followed.horizon == horizon:
            return Followed(tally, horizon)
        wanted, sampled = int(fights_in(tally)), int(fights_in(followed.tally))
        count = self.affordable(tally, followed)
        is_enough = sampled == wanted if keep_count else 2 * sampled > count
        if followed.horizon > GROWTH * self.limits.longest or (
            is_enough and not followed.tally[CUT_OFF]
        ):
            return followed
        return followed._replace(tally=play(wanted if keep_count else count, followed.horizon))

    def affordable(self, tally: Ints, followed: Followed) -> int:
        """How many of the fights of `tally` can be played again, if they are as long as these."""
        wanted = int(fights_in(tally))
        allowed = max(self.limits.turns, tally[TURNS]) / wanted
        return fights_within(wanted, followed.tally[TURNS] / fights_in(followed.tally) / allowed)

    def follow(self, tally: Ints, horizon: int) -> Followed:
        """Play until a sample's fights have ended, or are stalemates, or are too long."""
        fights, needed, longest = self._sample_size(tally), horizon, self.limits.longest
        has_ended = False
        while True:
            sample = self.sample(fights, horizon := min(GROWTH * horizon, longest))
            if sample.late_ends or not sample.tally[CUT_OFF]:
                needed, has_ended = max(needed + 1, GROWTH * horizon), True
            if not sample.tally[CUT_OFF]:
                return Followed(sample.tally, needed)
            stretches = self._stretches_left(sample)
            turns_to_end = horizon * (1 + np.median(stretches.min(axis=1)))
            if np.isfinite(turns_to_end) and horizon == longest:
                return _with_awarded(sample.tally, needed, _by_trend(stretches))
            if np.isfinite(turns_to_end) and horizon >= self.limits.stalemate:
                # Fewer fights can be followed further, for the same turns.
                stretch = math.ceil(_MARGIN * turns_to_end / longest)
                may_stretch = self.limits.may_stretch and longest == self.limits.longest
                if may_stretch and 1 < stretch <= self.limits.fights // 2:
                    fights, longest = max(2, fights // stretch), longest * stretch
                horizon = max(horizon, int(turns_to_end))
            elif self.heals and has_ended:  # A healer dies of a run of bad luck, with no trend.
                if horizon == longest:
                    return _with_awarded(sample.tally, needed, _as_the_others(sample.tally, tally))
            elif horizon == longest or (horizon >= self.limits.stalemate and not sample.late_ends):
                return Followed(sample.tally, needed)

    def score_by_trend(self, tally: Ints, horizon: int) -> float:
        """What the fights that `horizon` cut off would score, at a price that a search can pay."""
        if cut_off_share(tally) < _SEARCHED_SHARE:
            return 0.5
        sample = self.sample(self._sample_size(tally), min(horizon, self.limits.longest))
        if not sample.tally[CUT_OFF]:
            return 0.5
        late = _by_trend(self._stretches_left(sample))
        return float(1 + (late[WIN] - late[LOSS]) / sample.tally[CUT_OFF]) / 2

    def score_at_the_end(self, tally: Ints, horizon: int) -> float:
        """What the fights that `horizon` cut off would score, by a sample that is played on."""
        whole = self.follow(tally, horizon).tally
        early = self.sample(int(fights_in(whole)), horizon).tally
        if not early[CUT_OFF]:
            return 0.5
        late = whole - early
        return float(np.clip(1 + (late[WIN] - late[LOSS]) / early[CUT_OFF], 0, 2)) / 2

    def _sample_size(self, tally: Ints) -> int:
        cut = max(self.limits.fights, _HEALER_FIGHTS) if self.heals else self.limits.fights
        enough = int(min(fights_in(tally), np.ceil(cut / cut_off_share(tally))))
        return max(enough, min(cut, _HEALER_FIGHTS))

    def _stretches_left(self, sample: Sample) -> Floats:
        """`[fight, side]`: how many more stretches like the last its life would see it through."""
        lost = (sample.before - sample.after).astype(np.float64)
        if self.heals:
            falling = lost.sum(axis=0) > _STANDARD_ERRORS * np.sqrt((lost**2).sum(axis=0))
        else:
            falling = (lost > 0).any(axis=0)
        # Halfway to the mean: where blows are rare, a fight that saw none is not a stalemate.
        lost = lost.clip(min=0)
        rates = falling * (lost + lost.mean(axis=0)) / 2
        with np.errstate(divide="ignore"):
            return np.asarray(np.maximum(sample.after, 1) / rates)


def warn_of_trend() -> None:
    warn(tr("some fights are too long to play out, and went to the side that was winning them"))


def _by_trend(stretches: Floats) -> Ints:
    """A tally in which each cut-off fight goes to the side whose life would last longer."""
    first, second = stretches.T
    awarded = np.zeros(TALLY_SIZE, np.int64)
    awarded[[WIN, DRAW, LOSS]] = np.sum([first > second, first == second, first < second], axis=1)
    return awarded


def _as_the_others(sample: Ints, first: Ints) -> Ints:
    """A tally in which a sample's cut-off fights end as did those that outlasted the `first`."""
    won, lost = (
        max(0, sample[r] / fights_in(sample) - first[r] / fights_in(first)) for r in (WIN, LOSS)
    )
    awarded = np.zeros(TALLY_SIZE, np.int64)
    awarded[WIN] = round(sample[CUT_OFF] * (won / (won + lost) if won + lost else 0.5))
    awarded[LOSS] = sample[CUT_OFF] - awarded[WIN]
    return awarded


def _with_awarded(tally: Ints, horizon: int, awarded: Ints) -> Followed:
    decided = tally.copy()
    decided[:TALLY_SIZE] += awarded
    decided[CUT_OFF] = 0
    return Followed(decided, horizon, awarded)
