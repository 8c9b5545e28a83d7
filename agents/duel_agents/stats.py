"""The 95% confidence intervals that scores, regrets and sweeps are given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_env.common.arrays import Floats
from duel_env.common.language import numeral, tr

Z95 = 1.959964  # 95% of a normal distribution is within this many standard deviations.

_FEW = 30  # Above this many values, Student's margin is the normal one, and SciPy need not load.
_RESAMPLES = 1_000  # Of the bootstrap.
_TINY_VARIANCE = 1e-30  # Added to each variance, so that equal values do not give 0 / 0.


def interval_of_difference(
    before: float,
    before_ci95: tuple[float, float] | None,
    after: float,
    after_ci95: tuple[float, float] | None,
) -> tuple[float, float]:
    """Newcombe's 95% interval for `after - before`, which takes the two as independent.

    A figure with no interval counts as exact.
    """
    before_low, before_high = before_ci95 or (before, before)
    after_low, after_high = after_ci95 or (after, after)
    difference = after - before
    low = difference - math.hypot(after - after_low, before_high - before)
    high = difference + math.hypot(after_high - after, before - before_low)
    return low, high


def margin_of_mean(deviation: Any, count: int) -> Any:
    """Half of Student's interval for the mean of `count` values with that standard deviation."""
    quantile = Z95 if count > _FEW else _student_quantile(count - 1)
    return quantile * deviation / math.sqrt(count)


def bounded_interval(mean: float, mean_square: float, count: float) -> tuple[float, float]:
    """Agresti and Coull's interval for a mean of values from 0 to 1.

    It adds about two wins and two losses, which keep its coverage near the ends.

    Args:
        mean: The mean of the values.
        mean_square: The mean of their squares.
        count: Their number.

    Returns:
        The ends of the interval, which lies within 0 to 1 and holds `mean`.
    """
    total = count + Z95**2
    added_wins = Z95**2 / 2
    centre = (mean * count + added_wins) / total
    square = (mean_square * count + added_wins) / total
    margin = Z95 * math.sqrt(max(square - centre**2, 0) / total)
    low = min(centre - margin, mean)
    high = max(centre + margin, mean)
    return max(0.0, low), min(1.0, high)


def span(interval: tuple[float, float], digits: int = 4) -> str:
    """An interval in words, with that many decimals."""
    return from_to(interval, f"z.{digits}f")


def from_to(ends: Sequence[float], spec: str) -> str:
    """An interval in words, with its ends in the format `spec`."""
    low, high = ends
    return tr("{low} to {high}", low=numeral(low, spec), high=numeral(high, spec))


@dataclass(frozen=True)
class Estimate:
    """An interquartile mean over the scenarios and seeds of a benchmark.

    Attributes:
        iqm: The mean of the middle half of the results.
        ci95: Its 95% confidence interval. None unless every scenario has several seeds.
    """

    iqm: float
    ci95: tuple[float, float] | None

    def __str__(self) -> str:
        bounds = "" if self.ci95 is None else f" ({span(self.ci95)})"
        return f"{self.iqm:z.4f}{bounds}"


def interquartile_mean(strata: Sequence[Sequence[float]]) -> Estimate:
    """The interquartile mean, with a stratified bootstrap as in Agarwal and others (2021).

    Their percentile intervals are far too narrow on a few seeds, so this is Student's interval on
    the spread of the resamples.

    Args:
        strata: For each scenario, the result of each seed.

    Returns:
        The interquartile mean of all the results, and its interval.
    """
    results = [np.asarray(stratum, dtype=np.float64) for stratum in strata]
    iqm = float(_iqm(np.concatenate(results)))
    if min(map(len, results)) < 2:
        return Estimate(iqm=iqm, ci95=None)
    generator = np.random.default_rng(0)
    resamples = [generator.choice(_widened(each), size=(_RESAMPLES, len(each))) for each in results]
    error = float(_iqm(np.hstack(resamples)).std())
    margin = _student_quantile(_degrees_of_freedom(results, resamples)) * error
    return Estimate(iqm=iqm, ci95=(iqm - margin, iqm + margin))


def _widened(values: Floats) -> Floats:
    """Bessel's correction: a sample spreads less about its own mean than about the true one."""
    factor = (len(values) / (len(values) - 1)) ** 0.5
    return np.asarray(values.mean() + (values - values.mean()) * factor)


def _degrees_of_freedom(results: Sequence[Floats], resamples: Sequence[Floats]) -> float:
    """Half of Welch and Satterthwaite's figure, which skewed regrets make too hopeful."""
    fixed = [np.tile(each, (_RESAMPLES, 1)) for each in results]
    variances = np.empty(len(results))  # That of the mean, if only one scenario is resampled.
    for i, resampled in enumerate(resamples):
        mixed = fixed.copy()
        mixed[i] = resampled
        variances[i] = _iqm(np.hstack(mixed)).var() + _TINY_VARIANCE
    freedoms = np.array([len(each) - 1 for each in results])
    welch = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    return float(max(freedoms.min(), welch / 2))


def _iqm(values: Floats) -> Floats:
    """The interquartile mean along the last axis."""
    from scipy.stats import trim_mean

    return np.asarray(trim_mean(values, proportiontocut=0.25, axis=-1))


def _student_quantile(degrees_of_freedom: float) -> float:
    """The standard errors on each side of a 95% interval, by Student's t distribution."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 0.975))
