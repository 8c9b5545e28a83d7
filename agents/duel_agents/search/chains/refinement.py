"""The last step of a chain search, where its result can be scored exactly."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.scores import Score
from duel_agents.search.chains.hill_climbing import distance, polish_chain
from duel_agents.search.chains.simplification import simplify_chain
from duel_agents.search.chains.trials import Objective
from duel_agents.solver.size import estimate_size
from duel_env import Chain, Matchup
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.common.progress import progress

EVALUATIONS = 12

_RADIUS = 0.02
_RIVAL_MARGIN = 0.01  # A simulated score this close to the best may really be the better.
_RIVAL_DISTANCE = 0.25
_CHEAP_TRANSITIONS = 3e6  # With fewer, `EVALUATIONS` solves take no longer than a polish.
_SAME_GAME = 0.003  # A simulated score this far from the exact one is too rough, or was cut off.


def refine(
    evaluator: Evaluator, matchup: Matchup, finalists: Sequence[tuple[Chain, float]]
) -> tuple[Chain, Score]:
    """Improve on the simulator's finalists, by its own means wherever those are enough."""

    @cache
    def solved(chain: Chain) -> Score:
        return evaluator.solve(matchup.played_by(chain))

    def best_of(chains: Iterable[Chain]) -> Chain:
        return max(chains, key=lambda chain: solved(chain).score)

    def simplest(chain: Chain) -> tuple[Chain, Score]:
        chain = simplify_chain(
            objective, chain, 1, evaluator.seed, budget, lambda c: solved(c).score
        )
        return chain, solved(chain)

    hills, objective, budget = (
        _rivals(finalists),
        Objective.of(matchup),
        evaluator.for_search(matchup),
    )
    work = sum(estimate_size(pairing).transitions for pairing in matchup.pairings)
    if (
        evaluator.method == "auto"
        and matchup.played_by(None).compiled
        and work > _CHEAP_TRANSITIONS
    ):
        chain, simulated, error = polish_chain(objective, hills, evaluator.seed, budget)
        if abs(simulated - solved(chain).score) < _SAME_GAME + 3 * min(error, _SAME_GAME):
            return simplest(chain)
        hills.append(chain)
    return simplest(best_of(_climb_exactly(best_of(hills), solved)))


def _rivals(finalists: Sequence[tuple[Chain, float]]) -> list[Chain]:
    hills: list[Chain] = []
    for chain, simulated in finalists:
        new_hill = all(distance(chain, other) > _RIVAL_DISTANCE for other in hills)
        if new_hill and simulated > finalists[0][1] - _RIVAL_MARGIN:
            hills.append(chain)
    return hills


def _climb_exactly(first: Chain, solved: Callable[[Chain], Score]) -> list[Chain]:
    """The chains that COBYQA tries. All are in whole percentages."""
    from scipy.optimize import minimize

    tried, start = [first], np.array(first.distribution)
    free = np.arange(len(start)) != start.argmax()
    with progress(tr("Refining the chain"), EVALUATIONS) as advance:

        def loss(shares: Floats) -> float:
            point = np.full(len(start), max(1 - shares.sum(), 1e-3))
            point[free] = np.maximum(shares, 0)
            tried.append(Chain.from_distribution(point))
            advance(1)
            return -solved(tried[-1]).score

        options = {"maxfev": EVALUATIONS, "initial_tr_radius": _RADIUS, "final_tr_radius": 2e-3}
        minimize(loss, start[free], method="COBYQA", bounds=[(0, 1)] * 3, options=options)  # type: ignore[call-overload]
    return tried
