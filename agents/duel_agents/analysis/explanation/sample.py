"""The fights that an explanation adds up, played to their end like those of a score."""

from typing import NamedTuple

import numpy as np

from duel_agents.analysis.explanation.ledger import Ledger, keep_ledger
from duel_agents.budget import Budget
from duel_agents.policies.kinds import kinds_of
from duel_agents.scores import VISIBLE_SHARE, Score, cut_off_share
from duel_agents.simulation.duel import fights_by_weight, long_fights_among, warn_of_slow_fights
from duel_agents.simulation.horizon import cut_off
from duel_env import Matchup
from duel_env.common.arrays import Floats
from duel_env.common.seeds import derive_seed


class Sample(NamedTuple):
    """The means of a fight over all the pairings, by their weights."""

    ledger: Ledger
    worn: Floats  # `ledger.lost`, in shares of the life on each sheet.
    result: Score
    unfinished: float  # The share of fights that were still going on, and too long to follow.


def play_sample(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Sample:
    """Keep a ledger of that many fights, or of fewer if they prove long and the budget allows."""
    pairings = matchup.pairings
    warn_of_slow_fights(pairings, fights, budget)
    weights = np.array([pairing.weight for pairing in pairings])
    seeds = [derive_seed(seed, place) for place in range(len(pairings))]
    horizons = [cut_off([pairing], budget) for pairing in pairings]
    counts = fights_by_weight(matchup, fights).tolist()
    played = [
        keep_ledger(pairings[i], fights=counts[i], horizon=horizons[i], seed=seeds[i])
        for i in range(len(pairings))
    ]

    cut = [cut_off_share(tally) >= VISIBLE_SHARE for _, tally in played]
    stalled = np.flatnonzero(cut).tolist() if budget.max_turns is None else []
    unfinished = 0.0
    for i in stalled:
        _, tally = played[i]
        [kind] = kinds_of([pairings[i]])
        long_fights = long_fights_among(len(stalled), pairings[i], kind, seeds[i], budget)
        followed = long_fights.follow(tally, horizons[i])
        if followed.awarded is not None:
            unfinished += float(weights[i] * cut_off_share(tally))
        elif followed.horizon > horizons[i]:
            count = counts[i] if budget.fights else long_fights.affordable(tally, followed)
            played[i] = keep_ledger(
                pairings[i], fights=count, horizon=followed.horizon, seed=seeds[i]
            )

    ledgers = [ledger for ledger, _ in played]
    mean = Ledger(*(np.tensordot(weights, parts, axes=1) for parts in zip(*ledgers, strict=True)))
    lives = np.array([(pairing.hero.hp, pairing.opponent.hp) for pairing in pairings])
    worn = np.tensordot(weights, [each.lost for each in ledgers] / lives[..., None], axes=1)
    result = Score.from_tallies(np.array([tally for _, tally in played]), weights)
    return Sample(mean, worn, result, unfinished)
