"""The scores of the chains around one, on a plane through it, for a picture in a run's report.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. Its "shares" are those four probabilities. A matchup is a hero and its opponents, as one
weighted pairing for each opponent. A tally counts the turns, wins, draws, losses and truncated
fights of a set of fights.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import cut_off_share, fights_in, tally_scores
from duel_agents.simulation.duel import affordable, play_out
from duel_env import Chain, Matchup
from duel_env.common.arrays import Ints
from duel_env.common.seeds import derive_seed
from duel_training.runs.maps import Landscape

_STEPS = 15  # Along each axis.
_FIGHTS_A_CELL = 3_000
_FEWER_IF_NOT_COMPILED = 10  # The fights are divided by this if a policy in Python plays.


def landscape(matchup: Matchup, chain: Chain, seed: int, budget: Budget) -> Landscape:
    """Simulate a triangular grid of chains.

    The axes are the shares of the chain's second and third likeliest moves. Its least likely move
    keeps its share, and its likeliest makes up the rest.
    """
    centre = np.array(chain.distribution)
    rest, x, y, kept = np.argsort(-centre, kind="stable").tolist()
    free_share = 1 - centre[kept]
    shares = np.linspace(0, free_share, _STEPS + 1)
    size = len(shares)
    cells = [(row, column) for row in range(size) for column in range(size - row)]

    points = np.tile(centre, (len(cells), 1))
    points[:, [y, x]] = shares[cells]
    points[:, rest] = np.maximum(free_share - points[:, x] - points[:, y], 0)
    tallies = _play(matchup, [Chain.from_distribution(point) for point in points], seed, budget)

    weights = [pairing.weight for pairing in matchup.pairings]
    means = tally_scores(tallies).reshape(len(cells), -1) @ weights
    by_cell = dict(zip(cells, means.round(4).tolist(), strict=True))
    fights = fights_in(tallies).reshape(len(cells), -1).sum(axis=1)
    return Landscape(
        moves=(x, y),
        rest=rest,
        shares=shares.tolist(),
        scores=[[by_cell.get((row, column)) for column in range(size)] for row in range(size)],
        fights=int(fights.min()),
        cut_off=float(cut_off_share(tallies).max()),
    )


def _play(matchup: Matchup, chains: Sequence[Chain], seed: int, budget: Budget) -> Ints:
    """A tally for each chain and opponent. All are played with the same seed."""
    pairings = [pairing.played_by(chain) for chain in chains for pairing in matchup.pairings]
    wanted = budget.scaled(_FIGHTS_A_CELL)
    if not matchup.compiled:
        wanted = max(1, wanted // _FEWER_IF_NOT_COMPILED)
    fights_each = max(1, affordable(pairings, wanted, budget) // len(matchup.pairings))
    seeds = [derive_seed(seed, "landscape")] * len(pairings)
    return play_out(pairings, fights_each, seeds, replace(budget, fights=None))
