"""A global search over whole-percentage chains, on the simulator.

A grid finds the hills. Each is then climbed by fitting a quadratic to a cloud of nearby chains,
which pools all their fights instead of trusting the luckiest.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from duel_agents.budget import Budget
from duel_agents.search.chains.trials import Objective, Trials, distributions_of
from duel_env import Chain, Move
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain

_GRID_STEPS = 6
_HILLS = 3
_HOPELESS = 0.12  # Of score. A hill this far below the best on the grid is not climbed.
_HILL_DISTANCE = 0.45  # Summed over the four moves.
_MET, _SAME_SPOT = 0.15, 0.08
_CLOUD, _STEPS = 24, 600  # The chains that are played, and those that their model is asked about.
_NARROWEST = 0.25  # Of a radius.
_BOUTS = (1, 3, 9)  # The care of each, in a race.
_DOUBT = 3  # Standard errors behind the leader, within which a chain plays on.
_ROUNDING = 0.15  # Of a move's own share.

# Shares of the budget, and the radii of the climbs.
_GRID_SHARE, _RACE_SHARE = 0.16, 0.06
_FACE_RADII, _FACE_SHARE = (0.2, 0.1), 0.02
_SCOUTING_RADII, _SCOUTING_SHARE = (0.22, 0.12), 0.035
_FINAL_RADII, _FINAL_SHARE = (0.12, 0.09, 0.06), 0.08
_LAST_RADII = (0.1, 0.06)
_RETUNING_SHARE, _RIVALS, _CLEAR_LEAD = 0.15, 4, 0.01
_POLISH_RADIUS, _POLISH_FACE_RADII, _POLISH_SHARE = 0.07, (0.15, 0.13), 0.3
_POLISH_CARE = 1.6


def search_chains(
    objective: Objective, share: float, starts: Sequence[Chain], seed: int, budget: Budget
) -> list[tuple[Chain, float]]:
    """The finalists, best first, for a `share` of the budget. Their scores are biased upwards."""
    with progress(tr("Searching chains"), 1.0) as advance:
        trials = Trials(objective, share, seed, budget, advance)
        known = [_chain_near(np.array(chain.distribution)) for chain in starts]
        ranked = trials.rank([*known, *_grid()], _GRID_SHARE)
        peaks = _far_apart([chain for chain, score in ranked if score > ranked[0][1] - _HOPELESS])
        hills = peaks = [_along_face(trials, chain, _FACE_RADII, _FACE_SHARE) for chain in peaks]
        for radius in _SCOUTING_RADII:
            hills = [climb(trials, chain, radius, _SCOUTING_SHARE) for chain in _distinct(hills)]
        path = [race(trials, [*known, *hills, *peaks], _RACE_SHARE)[0][0]]
        for radius in _FINAL_RADII:
            path.append(climb(trials, path[-1], radius * _width(path[-1]), _FINAL_SHARE))
            if path[-3:] == [path[-1]] * 3:
                break
        path.append(_along_face(trials, path[-1], _LAST_RADII, _FINAL_SHARE))
        # A wide climb can step off a sharp peak, such as a one-move chain, for a broad hill.
        return race(trials, [*path[::-1], *hills, *peaks, *known], _RACE_SHARE)


def retune_chain(
    objective: Objective, share: float, chain: Chain, seed: int, budget: Budget
) -> Chain | None:
    """The top of the hill of a like matchup's best chain, or None if a search should decide."""
    trials = Trials(objective, share, derive_seed(seed, "retune"), budget, lambda _: None)
    ranked = [each for each, _ in trials.rank(_grid(), _GRID_SHARE)]
    others = [each for each in ranked if distance(each, chain) > _HILL_DISTANCE][:_RIVALS]
    path = [chain, climb(trials, chain, _FINAL_RADII[0] * _width(chain), _RETUNING_SHARE)]
    path.append(_along_face(trials, path[-1], _LAST_RADII[:1], _RETUNING_SHARE))
    (best, score), *rest = race(trials, [*path, *others, *ranked[:_RIVALS]], _RACE_SHARE)
    has_rival = any(each in others and own > score - _CLEAR_LEAD for each, own in rest)
    has_moved = best not in path or len(best.links) > len(chain.links)
    return None if has_rival or has_moved else best


def race(trials: Trials, chains: Sequence[Chain], share: float) -> list[tuple[Chain, float]]:
    """The chains and their scores, best first. They play on while the best hill is in doubt.

    Of those on that hill that cannot be told apart, the first that was given wins.
    """
    running, results, variance = list(dict.fromkeys(chains)), dict[Chain, float](), np.inf
    for care in _BOUTS:
        scores, error = trials.play(distributions_of(running), share, care)
        weight = 1 / (1 + error**2 / variance)  # Of this bout, beside the earlier ones.
        variance = weight * error**2
        for chain, score in zip(running, trials.objective.combine(scores).tolist(), strict=True):
            results[chain] = weight * score + (1 - weight) * results.get(chain, 0)
        leader = max(running, key=results.__getitem__)
        running = [c for c in running if results[leader] - results[c] < _DOUBT * variance**0.5]
        if all(distance(leader, chain) <= _SAME_SPOT for chain in running):
            break
    winner = next(chain for chain in running if distance(leader, chain) <= _SAME_SPOT)
    return sorted(results.items(), key=lambda entry: (entry[0] != winner, -entry[1]))


def polish_chain(
    objective: Objective, rivals: list[Chain], seed: int, budget: Budget
) -> tuple[Chain, float, float]:
    """Climb on from the best of these, on more fights. Returns a score and its error too."""
    steps = len(_POLISH_FACE_RADII) + 3
    with progress(tr("Refining the chain"), _POLISH_SHARE * steps) as advance:
        trials = Trials(objective, 1, derive_seed(seed, "polish"), budget, advance, _POLISH_CARE)
        path = [trials.rank(rivals, _POLISH_SHARE)[0][0] if rivals[1:] else rivals[0]]
        path.append(climb(trials, path[-1], _POLISH_RADIUS, _POLISH_SHARE))
        path.append(_along_face(trials, path[-1], _POLISH_FACE_RADII, _POLISH_SHARE))
        scores, error = trials.play(distributions_of(path := path[::-1]), _POLISH_SHARE)
        # A step pools far more fights than this check, so only a clear lead undoes it.
        combined = objective.combine(scores)
        best = int(np.argmax(combined >= combined.max() - _DOUBT * error))
        return path[best], float(combined[best]), error


def climb(
    trials: Trials, chain: Chain, radius: float, share: float, moves: Sequence[Move] = tuple(Move)
) -> Chain:
    """The chain one step uphill, among those that play only `moves`."""
    centre, combine = np.array(chain.distribution), trials.objective.combine
    cloud = np.vstack([centre, _around(centre, moves, radius, _CLOUD, trials.generator)])
    scores, error = trials.play(cloud, share)
    terms = _quadratic_terms((cloud - centre) / radius)
    model = np.linalg.lstsq(terms, scores, rcond=1e-6)[0]
    steps = _around(centre, moves, radius, _STEPS, trials.generator)
    promised, seen = combine(_quadratic_terms((steps - centre) / radius) @ model), combine(scores)
    # On a cliff no quadratic fits, and the best chain really played is the safer step.
    if np.abs(combine(terms @ model) - seen).max() > 0.01 + 4 * error:
        return _chain_near(cloud[seen.argmax()])
    return _chain_near(steps[promised.argmax()])


def _along_face(trials: Trials, chain: Chain, radii: Sequence[float], share: float) -> Chain:
    """Climb with a chain's own moves only: a ridge that one more would ruin fits no quadratic."""
    moves = [move for move, _ in chain.links]
    for radius in radii if moves[1:] else ():
        chain = climb(trials, chain, radius * _width(chain), share, moves)
    return chain


def _width(chain: Chain) -> float:
    """Hills narrow towards a chain of one move: 1% of another is far from 3%."""
    return float(np.clip(_GRID_STEPS * (1 - max(chain.distribution)), _NARROWEST, 1))


def _around(
    centre: Floats, moves: Sequence[Move], radius: float, count: int, generator: np.random.Generator
) -> Floats:
    """Distributions near `centre`. Many have moves at exactly 0, as the best often do."""
    steps, drawn = np.zeros((count, len(Move))), generator.normal(size=(count, len(moves)))
    steps[:, list(moves)] = drawn - drawn.mean(axis=1, keepdims=True)
    lengths = radius * np.sqrt(generator.random((count, 1)))
    points = np.maximum(centre + steps * lengths / np.linalg.norm(steps, axis=1)[:, None], 0)
    return np.asarray(points / points.sum(axis=1, keepdims=True))


def _chain_near(shares: Floats) -> Chain:
    """A chain for these shares. It ends at 100%, unless that is too coarse for a rare move."""
    plain = plain_chain(shares)
    is_near = (np.abs(plain.distribution - shares) <= _ROUNDING * shares).all()
    return plain if is_near else Chain.from_distribution(shares)


@cache
def _grid() -> tuple[Chain, ...]:
    counts = product(range(_GRID_STEPS + 1), repeat=4)
    even = (plain_chain(point) for point in counts if sum(point) == _GRID_STEPS)
    # A hero whose defence is nearly proof has its best chain in that corner, on a narrow peak.
    others = [move.token for move in Move if move is not Move.DEFEND]
    corner = [f"def({p}%) {m}({q}%)" for m in others for p, q in ((93, 100), (98, 100), (99, 10))]
    corner += [f"def(93%) {a}(50%) {b}(100%)" for a, b in combinations(others, 2)]
    return (*even, *map(Chain.parse, corner))


def distance(one: Chain, other: Chain) -> float:
    return float(np.abs(np.subtract(one.distribution, other.distribution)).sum())


def _far_apart(ranked: list[Chain]) -> list[Chain]:
    hills: list[Chain] = []
    for chain in ranked:
        if len(hills) < _HILLS and all(distance(chain, hill) > _HILL_DISTANCE for hill in hills):
            hills.append(chain)
    return hills


def _distinct(hills: list[Chain]) -> list[Chain]:
    """Two climbs that have met go on as one."""
    return [c for n, c in enumerate(hills) if all(distance(c, o) > _MET for o in hills[:n])]


def _quadratic_terms(offsets: Floats) -> Floats:
    """Three of the four shares fix the last."""
    basis = np.column_stack([np.ones(len(offsets)), offsets[:, :3]]).T
    return np.column_stack([a * b for a, b in combinations_with_replacement(basis, 2)])
