"""Of the chains that score alike, the one that is easiest to read."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import ALIKE
from duel_agents.search.chains.hill_climbing import climb, search_chains
from duel_agents.search.chains.trials import Objective, Trials, distributions_of
from duel_env import Chain, Move
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain

_MOST_GIVEN_UP = 0.002  # However noisy the fights.
_HOPELESS = 0.03  # No tuning makes up for this much.
_RACE_SHARE, _CLIMB_SHARE, _BOUT_SHARE = 0.04, 0.05, 0.06
_RADII = (0.15, 0.06)
_MOST_BOUTS = 6
_CARE = 2.5  # These chains are close, and only the last few are in doubt.


def readable_chain(
    objective: Objective, share: float, starts: Sequence[Chain], seed: int, budget: Budget
) -> Chain:
    """The best that the simulator alone finds, simplified."""
    chain = search_chains(objective, share, starts, seed, budget)[0][0]
    return simplify_chain(objective, chain, share, seed, budget)


def simplify_chain(
    objective: Objective,
    chain: Chain,
    share: float,
    seed: int,
    budget: Budget,
    exact_score: Callable[[Chain], float] | None = None,
) -> Chain:
    """The fewest links, and then a last link of 100%. `exact_score` settles the close cases."""
    with progress(tr("Shortening the chain"), 1.0) as advance:
        trials = Trials(objective, share, derive_seed(seed, "simplify"), budget, advance, _CARE)
        for rival in _simpler(trials, chain):
            loss, noise = _loss(trials, chain, rival, 1 if exact_score else _MOST_BOUTS)
            if exact_score is None:
                if loss <= min(max(ALIKE, noise), _MOST_GIVEN_UP):
                    return rival
            elif loss <= ALIKE + 3 * noise and exact_score(rival) >= exact_score(chain) - ALIKE:
                return rival
    return chain


def _simpler(trials: Trials, chain: Chain) -> Iterator[Chain]:
    """The best of each smaller number of links, fewest first, and then the same with 100%."""
    shares = np.array(chain.distribution)
    for size in range(1, len(chain.links)):
        faces = [np.eye(len(Move))[list(moves)].sum(axis=0) for moves in combinations(Move, size)]
        # A move that the chain lacks can stand in for two that it has.
        rivals = [plain_chain(face * np.where(shares, shares, 0.2)) for face in faces]
        ranked = trials.rank([chain, *rivals], _RACE_SHARE)
        rival, score = next(entry for entry in ranked if entry[0] != chain)
        if score > dict(ranked)[chain] - _HOPELESS:
            moves = [move for move, _ in rival.links]
            for radius in _RADII if moves[1:] else ():
                rival = climb(trials, rival, radius, _CLIMB_SHARE, moves)
            yield from dict.fromkeys((plain_chain(rival.distribution), rival))
    if (plain := plain_chain(shares)) != chain:
        yield plain


def _loss(trials: Trials, chain: Chain, rival: Chain, bouts: int) -> tuple[float, float]:
    """How far `rival` is behind, and at most the standard error. Fights go on while in doubt."""
    sums, variance = np.zeros((2, len(trials.objective.pairings))), 0.0
    for bout in range(1, bouts + 1):
        scores, error = trials.play(distributions_of([chain, rival]), _BOUT_SHARE)
        sums, variance = sums + scores, variance + 2 * error**2
        own, theirs = trials.objective.combine(sums / bout)
        loss, noise = float(own - theirs), variance**0.5 / bout
        if abs(loss - ALIKE) > 2 * noise:
            break
    return loss, noise
