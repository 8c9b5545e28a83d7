"""The interquartile mean of a sweep's cells, and how sure it is."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy import stats

from duel_env.common.arrays import Floats

_RESAMPLES = 1_000


class Estimate(BaseModel, frozen=True):
    """An interquartile mean. It has no interval unless every scenario has several seeds."""

    iqm: float
    ci95: tuple[float, float] | None

    def __str__(self) -> str:
        bounds = "" if self.ci95 is None else " ({:z.4f} to {:z.4f})".format(*self.ci95)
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
    margin = float(stats.t.ppf(0.975, freedom) * _iqm(np.hstack(drawn)).std())
    return Estimate(iqm=iqm, ci95=(iqm - margin, iqm + margin))


def _iqm(values: Floats) -> Floats:
    return np.asarray(stats.trim_mean(values, 0.25, axis=-1))
