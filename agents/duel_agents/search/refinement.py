"""The last step of a chain search, on exact scores."""

from collections.abc import Callable, Sequence

import numpy as np

from duel_agents.scores import Score
from duel_agents.search.hill_climbing import distance
from duel_env import Chain
from duel_env.common.arrays import Floats
from duel_env.common.progress import progress

EVALUATIONS = 12

_RADIUS = 0.02
_RIVAL_MARGIN = 0.01  # A simulated score this close to the best may really be the better.
_RIVAL_DISTANCE = 0.25


def refine(
    finalists: Sequence[tuple[Chain, float]], score_exactly: Callable[[Chain], Score]
) -> tuple[Chain, Score]:
    """Polish the best of the simulator's finalists with COBYQA. Only whole chains are tried."""
    from scipy.optimize import minimize

    scores: dict[Chain, Score] = {}
    with progress("Refining the chain", EVALUATIONS) as advance:

        def loss(chain: Chain) -> float:
            if chain not in scores:
                scores[chain] = score_exactly(chain)
                advance(1)
            return -scores[chain].score

        for chain, simulated in finalists:
            new_hill = all(distance(chain, other) > _RIVAL_DISTANCE for other in scores)
            if new_hill and simulated > finalists[0][1] - _RIVAL_MARGIN:
                loss(chain)
        start = np.array(min(scores, key=loss).distribution)
        free = np.arange(len(start)) != start.argmax()

        def loss_at(shares: Floats) -> float:
            point = np.full(len(start), max(1 - shares.sum(), 1e-3))
            point[free] = np.maximum(shares, 0)
            return loss(Chain.from_distribution(point))

        options = {"maxfev": EVALUATIONS, "initial_tr_radius": _RADIUS, "final_tr_radius": 2e-3}
        minimize(loss_at, start[free], method="COBYQA", bounds=[(0, 1)] * 3, options=options)  # type: ignore[call-overload]
    best = min(scores, key=loss)
    return best, scores[best]
