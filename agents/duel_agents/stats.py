"""The 95% intervals that scores, regrets and sweeps are given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_env.common.arrays import Floats
from duel_env.common.language import numeral, tr

Z95 = 1.959964

_FEW = 30  # Above this many values, Student's margin is the normal one, and SciPy need not load.
_RESAMPLES = 1_000


def margin_of_mean(deviation: Any, count: int) -> Any:
    """Half of Student's interval for the mean of `count` values with that standard deviation."""
    return (Z95 if count > _FEW else _student(count - 1)) * deviation / math.sqrt(count)


def bounded_interval(mean: float, mean_square: float, count: float) -> tuple[float, float]:
    """Agresti and Coull's interval for a mean of values from 0 to 1.

    About two wins and two losses more keep it honest near the ends.
    """
    total = count + Z95**2
    centre, square = ((moment * count + Z95**2 / 2) / total for moment in (mean, mean_square))
    margin = Z95 * math.sqrt(max(square - centre**2, 0) / total)
    return max(0.0, min(centre - margin, mean)), min(1.0, max(centre + margin, mean))


def span(interval: tuple[float, float], digits: int = 4) -> str:
    """An interval in words."""
    return from_to(interval, f"z.{digits}f")


def from_to(ends: Sequence[float], spec: str) -> str:
    low, high = (numeral(end, spec) for end in ends)
    return tr("{low} to {high}", low=low, high=high)


@dataclass(frozen=True)
class Estimate:
    """An interquartile mean. It has no interval unless every scenario has several seeds."""

    iqm: float
    ci95: tuple[float, float] | None

    def __str__(self) -> str:
        bounds = "" if self.ci95 is None else f" ({span(self.ci95)})"
        return f"{self.iqm:z.4f}{bounds}"


def interquartile_mean(strata: Sequence[Sequence[float]]) -> Estimate:
    """Seeds are resampled within each scenario, as Agarwal and others (2021) propose.

    Their percentiles are far too narrow on a few seeds, so this is Student's interval on the
    resamples' spread.
    """
    seen = [np.asarray(stratum, dtype=np.float64) for stratum in strata]
    iqm, seeds = float(_iqm(np.concatenate(seen))), np.array([len(each) for each in seen])
    if seeds.min() < 2:
        return Estimate(iqm=iqm, ci95=None)
    generator = np.random.default_rng(0)
    # A sample spreads less about its own mean than its source does about the true one.
    widened = (x.mean() + (x - x.mean()) * (len(x) / (len(x) - 1)) ** 0.5 for x in seen)
    drawn = [generator.choice(x, (_RESAMPLES, len(x))) for x in widened]
    kept = [np.tile(x, (_RESAMPLES, 1)) for x in seen]
    shares = np.array(
        [_iqm(np.hstack([*kept[:i], x, *kept[i + 1 :]])).var() + 1e-30 for i, x in enumerate(drawn)]
    )
    # Half of Welch and Satterthwaite's figure, which skewed regrets make too hopeful.
    freedom = max(seeds.min() - 1, shares.sum() ** 2 / (shares**2 / (seeds - 1)).sum() / 2)
    margin = _student(freedom) * float(_iqm(np.hstack(drawn)).std())
    return Estimate(iqm=iqm, ci95=(iqm - margin, iqm + margin))


def _iqm(values: Floats) -> Floats:
    from scipy.stats import trim_mean

    return np.asarray(trim_mean(values, 0.25, axis=-1))


def _student(freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))
