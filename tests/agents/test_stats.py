import numpy as np
import pytest
from scipy.stats import trim_mean

from duel_agents.stats import interquartile_mean


def test_seeds_are_resampled_within_scenarios():
    estimate = interquartile_mean([[0, 0, 0, 0], [1, 1, 1, 1]])
    assert (estimate.iqm, estimate.ci95) == (0.5, (0.5, 0.5))
    spread = interquartile_mean([[1, 2, 3, 100]])
    assert spread.iqm == 2.5 and spread.ci95[0] < 2.5 < spread.ci95[1]
    assert interquartile_mean([[1], [2, 3]]).ci95 is None


@pytest.mark.slow
@pytest.mark.parametrize(("scenarios", "seeds"), [(1, 3), (3, 3), (8, 3), (1, 10)])
@pytest.mark.parametrize("skewed", [False, True])
def test_the_interval_covers_the_true_value(scenarios, seeds, skewed):
    generator = np.random.default_rng(0)

    def draw(count):
        noise = generator.normal(size=(scenarios, count))
        return np.arange(scenarios)[:, None] + (np.exp(noise / 2) if skewed else noise)

    truth = trim_mean(draw(100_000).ravel(), 0.25)
    low, high = np.transpose([interquartile_mean(draw(seeds)).ci95 for _ in range(400)])
    assert 0.93 <= np.mean((low <= truth) & (truth <= high)) <= 0.995
