"""Chains as points, between which a search can measure and move.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. Its "shares" are those four probabilities. It is written as links, such as
`def(50%) boule(100%)`, each tried only if those before it failed.

A chain's position is the square roots of its shares, and so lies on the unit sphere. That spreads
out the rare moves: against a healer, charging on 2% of turns and on 6% are very different chains.
"""

from collections.abc import Iterable
from functools import cache
from itertools import combinations, product

import numpy as np

from duel_env import Chain, Move
from duel_env.common.arrays import Bools, Floats
from duel_env.duel.chain import Link, plain_chain

SINGLE_MOVES = tuple(Chain((Link(move, 100),)) for move in Move)

# By the number of moves that a chain uses. Best chains have few, so those get a finer grid.
_GRID_STEPS = {2: 16, 3: 9, 4: 7}
_LEAST_SHARE = 0.0005  # A rarer move is left out of a whole-percentage chain.
_MOST_ROUNDING = 0.15  # The relative error that rounding may make in a move's share.


def shares_of(chains: Iterable[Chain]) -> Floats:
    """The chains' move probabilities, as a `[chain, move]` array."""
    return np.array([chain.distribution for chain in chains])


def distance(one: Chain, other: Chain) -> float:
    """How differently two chains play: the sum of the differences between their shares."""
    return float(np.abs(np.subtract(one.distribution, other.distribution)).sum())


def gaps(shares: Floats, centre: Floats) -> Floats:
    """How far each of `shares` is from `centre`, by their positions."""
    return np.asarray(np.linalg.norm(np.sqrt(shares) - np.sqrt(centre), axis=-1))


@cache
def grid() -> Floats:
    """The shares of chains whose positions are evenly spread, those with the fewest moves first."""
    points = list(np.eye(len(Move)))
    for size, steps in _GRID_STEPS.items():
        splits = [each for each in product(range(1, steps), repeat=size) if sum(each) == steps]
        for moves, split in product(combinations(Move, size), splits):
            point = np.zeros(len(Move))
            point[list(moves)] = split
            points.append(point)
    return _shares_at(np.array(points))


def around(
    centre: Floats, moves: Bools, *, radius: float, pairs: int, generator: np.random.Generator
) -> Floats:
    """Shares within `radius` of `centre` that use only `moves`, in `pairs` on opposite sides.

    A step that would take a move below 0 leaves it out, as the best chains often do.
    """
    directions = _sideways(generator.normal(size=(pairs, len(Move))) * moves, centre)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    # Stratified sampling: one draw from each of `pairs` equal parts of the radius.
    draws = radius * (np.arange(pairs) + generator.random(pairs)) / pairs
    lengths = np.sqrt(radius * draws)  # More of them far out, as in a disc that is evenly filled.
    steps = directions * lengths[:, None]
    positions = np.sqrt(centre) + np.vstack([steps, -steps])
    return _shares_at(np.maximum(positions, 0))


def offsets(shares: Floats, centre: Floats) -> Floats:
    """The steps that lead from `centre` to each of `shares`."""
    return _sideways(np.sqrt(shares), centre)


def chain_near(shares: Floats) -> Chain:
    """A whole-percentage chain. It ends at 100%, unless that is too coarse for a rare move."""
    kept = np.where(shares < _LEAST_SHARE, 0, shares)
    plain = plain_chain(kept)
    if (np.abs(plain.distribution - kept) <= _MOST_ROUNDING * kept).all():
        return plain
    if np.count_nonzero(kept) == 2 and kept.min() < 0.01:
        # Many pairs of percentages give such a ratio. One form lets a reader compare the chains.
        percent = max(1, round(100 * 99 * kept.min() / kept.max()))
        rare = Move(int(np.argsort(kept)[-2]))
        return Chain((Link(Move(int(kept.argmax())), 99), Link(rare, min(percent, 100))))
    return Chain.from_distribution(kept)


def exact_chain(shares: Floats) -> Chain:
    """The chain with exactly these shares, whose percentages need not be whole."""
    moves = np.flatnonzero(shares)
    # A link is tried only if those before it failed, so its chance is out of the share left.
    left = np.cumsum(shares[moves][::-1])[::-1]
    percents = 100 * (shares[moves] / left)
    links = zip(moves.tolist(), percents.tolist(), strict=True)
    return Chain(tuple(Link(Move(move), percent) for move, percent in links))


def _sideways(vectors: Floats, centre: Floats) -> Floats:
    """Positions lie on a sphere, so only the part of a step along its surface changes the chain."""
    position = np.sqrt(centre)
    return np.asarray(vectors - np.outer(vectors @ position, position))


def _shares_at(positions: Floats) -> Floats:
    """Turn `[chain, move]` positions back into probabilities."""
    squares = positions**2
    return np.asarray(squares / squares.sum(axis=1, keepdims=True))
