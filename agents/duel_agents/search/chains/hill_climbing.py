"""Finding good chains: a race over a grid, and then a local search from each of its hills.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. Its "shares" are those four probabilities. A race plays chains in rounds, and drops those
that fall behind. A hill is a chain that beats its neighbours. `Trials` plays the fights, and has a
row of results for each chain tried.

A climb fits a quadratic to the scores of nearby chains, and steps to its top, within a radius that
shrinks. That pools all their fights instead of trusting the luckiest. Each climb keeps to one set
of moves, because one move more can ruin a chain too abruptly for any quadratic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from duel_agents.search.chains.geometry import around, gaps, grid, offsets, shares_of
from duel_agents.search.chains.trials import Trials
from duel_env import Chain, Move
from duel_env.common.arrays import Bools, Floats, Ints

# Nearby chains are drawn in pairs, on opposite sides of a hill. By the number of its moves, these
# give over twice as many chains as its quadratic has terms.
_PAIRS_TO_PLAY = {2: 4, 3: 7, 4: 12}
_PAIRS_TO_PREDICT = 150  # The fitted quadratic is evaluated at these, to find its top.
_FITTED_REACH = 1.3  # Chains within this many radii count in a fit.


@dataclass(frozen=True)
class Hill:
    """A climb, as far as it has come."""

    shares: Floats
    moves: Bools  # Those that it may use.
    radius: float  # The reach of its next step.
    score: float  # The estimate, less one standard error.


def climb_hills(trials: Trials, starts: Sequence[Chain]) -> list[Floats]:
    """Survey the grid and `starts`, and climb the best hills, with fewer in each round.

    Args:
        trials: Where the chains are played.
        starts: Chains that may be good, such as the hero's own.

    Returns:
        The shares at which each climb ended, the most promising first.
    """
    settings = trials.settings
    hills = _survey(trials, starts)
    dropped: list[Hill] = []
    for places in settings.climbers:
        dropped = hills[places:] + dropped
        hills = _climb(trials, hills[:places])
    return [hill.shares for hill in hills + dropped]


def _survey(trials: Trials, starts: Sequence[Chain]) -> list[Hill]:
    """Race the grid and `starts`, and return the hills among the chains that are left."""
    settings = trials.settings
    rows = trials.enter(np.vstack([*shares_of(starts), *grid()]))
    for number, share in enumerate(settings.survey_shares):
        if number:
            rows = np.concatenate([rows, _fill_in(trials, rows)])
        trials.play(rows, share)
        trials.guess_unfinished(rows)
        leader = np.array([trials.leader(rows)])
        to_beat = trials.means(leader) - trials.errors(leader) - settings.most_climb
        rows = rows[trials.means(rows) + settings.doubt * trials.errors(rows) > to_beat]

    tops = _tops(trials, rows)
    return [_hill_at(trials, row, trials.shares[row] > 0, settings.first_radius) for row in tops]


def _fill_in(trials: Trials, rows: Ints) -> Ints:
    """Enter chains around the best rows, since a narrow peak may lie between points of the grid."""
    settings = trials.settings
    ranked = trials.shares[_best_first(trials, rows)]
    mixed = ranked[np.count_nonzero(ranked, axis=1) > 1][: settings.filled_in]
    hills = [Hill(shares, shares > 0, settings.first_radius, score=0) for shares in mixed]
    near = [_near(trials, hill, pairs=hill.moves.sum())[1:] for hill in hills]
    return trials.enter(np.vstack([np.empty((0, len(Move))), *near]))


def _best_first(trials: Trials, rows: Ints) -> Ints:
    """Sort rows by their score less one standard error, the highest first."""
    return rows[np.argsort(trials.errors(rows) - trials.means(rows), kind="stable")]


def _tops(trials: Trials, rows: Ints) -> Ints:
    """The best few rows of several moves that beat their neighbours with the same moves."""
    ranked = _best_first(trials, rows)
    shares = trials.shares[ranked]
    moves = shares > 0
    are_near = gaps(shares[:, None], shares[None]) < trials.settings.hill_gap
    have_same_moves = (moves[:, None] == moves[None]).all(axis=-1)
    is_beaten = np.tril(are_near & have_same_moves, k=-1).any(axis=1)
    tops = ranked[~is_beaten & (moves.sum(axis=1) > 1)]
    return np.asarray(tops[: trials.settings.climbers[0]])


def _hill_at(trials: Trials, row: int, moves: Bools, radius: float) -> Hill:
    rows = np.array([row])
    [score] = trials.means(rows) - trials.errors(rows)
    return Hill(shares=trials.shares[row], moves=moves, radius=radius, score=float(score))


def _climb(trials: Trials, hills: list[Hill]) -> list[Hill]:
    """The hills after one step each, the best first."""
    if not hills:
        return []
    clouds = [_near(trials, hill, pairs=_PAIRS_TO_PLAY[hill.moves.sum()]) for hill in hills]
    rows = trials.enter(np.vstack(clouds))
    trials.play(rows, trials.settings.climb_share)
    trials.guess_unfinished(rows)
    return sorted((_step(trials, hill) for hill in hills), key=lambda hill: -hill.score)


def _step(trials: Trials, hill: Hill) -> Hill:
    """Move to the top of a quadratic that is fitted to all the chains played near the hill."""
    settings = trials.settings
    is_near = gaps(trials.shares, hill.shares) <= _FITTED_REACH * hill.radius
    has_other_moves = trials.shares[:, ~hill.moves].any(axis=1)
    rows = np.flatnonzero(is_near & ~has_other_moves)
    best_played = trials.leader(rows)

    errors = trials.errors(rows)
    terms = _quadratic_terms(trials.shares[rows], hill)
    estimator = np.linalg.pinv(terms / errors[:, None], rcond=1e-8)
    model = estimator @ (trials.scores(rows) / errors[:, None])
    residuals = (trials.objective.combine(terms @ model) - trials.means(rows)) / errors
    if (residuals**2).sum() > len(rows) + settings.doubt * np.sqrt(2 * len(rows)):
        # More than luck explains, by a chi-squared test: there is a cliff or a sharp peak.
        is_far = gaps(trials.shares[best_played], hill.shares) > hill.radius / 2
        narrowing = settings.narrowing if is_far else settings.narrowing_on_cliffs
        return _hill_at(trials, best_played, hill.moves, hill.radius * narrowing)

    steps = _near(trials, hill, pairs=_PAIRS_TO_PREDICT)
    terms = _quadratic_terms(steps, hill)
    scores = trials.objective.combine(terms @ model) - np.linalg.norm(terms @ estimator, axis=1)
    return replace(
        hill,
        shares=steps[scores.argmax()],
        radius=hill.radius * settings.narrowing,
        score=float(scores.max()),
    )


def _near(trials: Trials, hill: Hill, pairs: int) -> Floats:
    """The hill's shares, and others within its radius."""
    others = around(
        hill.shares, hill.moves, radius=hill.radius, pairs=pairs, generator=trials.generator
    )
    return np.vstack([hill.shares, others])


def _quadratic_terms(shares: Floats, hill: Hill) -> Floats:
    """For each chain, 1 and its offsets from the hill, and the products of any two of those."""
    linear = [np.ones(len(shares)), *offsets(shares, hill.shares).T / hill.radius]
    return np.column_stack([a * b for a, b in combinations_with_replacement(linear, 2)])
