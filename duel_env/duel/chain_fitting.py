"""From a distribution back to links with whole percentages."""

from functools import lru_cache
from itertools import permutations, product

import numpy as np


@lru_cache(maxsize=4096)
def fit_links(distribution: tuple[float, ...]) -> tuple[tuple[int, int], ...]:
    """The (move, percent) links whose distribution is closest, in squared error.

    The first link's percentage sets the scale of all the others. So this tries every order of
    the moves, every first percentage, and both roundings of each later one.
    """
    target = np.array(distribution)
    moves = np.argsort(-target, kind="stable")[: np.count_nonzero(target > 1e-12)]
    orders = np.array(list(permutations(moves)))
    shares = target[orders].T[:, :, None, None]  # By link, order, first percentage, rounding.
    roundings = np.array(list(product((0, 1), repeat=len(moves) - 1))).T
    first = np.arange(100.0, 0.0, -1.0)[:, None] + np.zeros((len(orders), 1, 2 ** len(roundings)))

    percents, weights, reached = [first], [first / 100], 1 - first / 100
    for share, round_up in zip(shares[1:], roundings, strict=True):
        ideal = first * share / shares[0] / np.maximum(reached, 1e-12)
        percent = np.where(reached > 0, np.minimum(np.floor(ideal) + round_up, 100), 0)
        percents.append(percent)
        weights.append(reached * percent / 100)
        reached = reached * (1 - percent / 100)

    errors = ((np.array(weights) / (1 - reached) - shares) ** 2).sum(axis=0)
    # Among equal fits the first wins: likeliest move first, with the largest percentages.
    best = np.unravel_index(np.argmax(errors <= errors.min() + 1e-20), errors.shape)
    links = zip(orders[best[0]], percents, strict=True)
    return tuple((int(move), int(percent[best])) for move, percent in links if percent[best])
