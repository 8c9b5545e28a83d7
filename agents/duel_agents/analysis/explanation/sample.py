"""Playing the fights that an explanation adds up.

Each pairing, one hero against one opponent, gets a ledger of where its life went and a tally of
its wins, draws and losses. Its fights are first truncated, or "cut off", at a turn limit called
the horizon. If 0.05% or more of them reach it, the pairing has stalled. Unless the user set the
limit, it is then played again with a later horizon, if a small trial shows that this helps.

A seat is a side of the duel, the hero's first. A source is what took life, such as an attack.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duel_agents.analysis.explanation.ledger import Ledger, keep_ledger
from duel_agents.budget import Budget
from duel_agents.policies.kinds import kinds_of
from duel_agents.scores import VISIBLE_SHARE, Score, cut_off_share
from duel_agents.simulation.duel import fights_by_weight, long_fights_among, warn_of_slow_fights
from duel_agents.simulation.horizon import cut_off
from duel_env import Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import Pairing


class Sample(NamedTuple):
    """The mean fight, over all the pairings by their weights.

    Attributes:
        ledger: Where its life went.
        worn: `ledger.lost` in shares of each hero's full life, of shape `[seat, source]`.
        result: The score of these fights.
        unfinished: The share of them that were cut off, and too long to play to their end. The
            ledger covers only their start, and `result` counts them as draws.
    """

    ledger: Ledger
    worn: Floats
    result: Score
    unfinished: float


class _Played(NamedTuple):
    """The fights of one pairing: how they were set up, and what came of them."""

    pairing: Pairing
    fights: int
    horizon: int
    seed: int
    ledger: Ledger
    tally: Ints
    is_unfinished: bool = False  # Whether those that were cut off are too long to follow.


def play_sample(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Sample:
    """Keep a ledger of that many fights.

    A stalled pairing may be played again with fewer, unless `budget.fights` is set.
    """
    pairings = matchup.pairings
    warn_of_slow_fights(pairings, fights, budget)
    counts = fights_by_weight(matchup, fights).tolist()
    played = [
        _play(pairing, count, horizon=cut_off([pairing], budget), seed=derive_seed(seed, index))
        for index, (pairing, count) in enumerate(zip(pairings, counts, strict=True))
    ]
    if budget.max_turns is None:
        stalled = [
            index for index, each in enumerate(played) if cut_off_share(each.tally) >= VISIBLE_SHARE
        ]
        for index in stalled:
            played[index] = _play_longer(played[index], len(stalled), budget)
    return _weighted_mean(played)


def _play(pairing: Pairing, fights: int, horizon: int, seed: int) -> _Played:
    ledger, tally = keep_ledger(pairing, fights=fights, horizon=horizon, seed=seed)
    return _Played(pairing, fights, horizon, seed, ledger, tally)


def _play_longer(played: _Played, stalled: int, budget: Budget) -> _Played:
    """Play a pairing again up to a later horizon, if that lets its cut-off fights end.

    It is one of `stalled` such pairings, which share the limits on how far fights are followed.
    """
    [kind] = kinds_of([played.pairing])  # Slower kinds of policy are followed less far.
    # Try a few fights, with no ledger, at longer and longer horizons, to find one that suffices.
    long_fights = long_fights_among(stalled, played.pairing, kind, played.seed, budget)
    followed = long_fights.follow(played.tally, played.horizon)
    if followed.awarded is not None:
        # Even the trial could not finish them, and only predicted their winners. A prediction has
        # no turns to put in a ledger, so keep the first fights, and mark them as unfinished.
        return played._replace(is_unfinished=True)
    if followed.horizon <= played.horizon:  # No more fights ended: they are stalemates.
        return played
    # Longer fights cost more, so unless the user set their number, play fewer if need be.
    fights = played.fights if budget.fights else long_fights.affordable(played.tally, followed)
    return _play(played.pairing, fights, followed.horizon, played.seed)


def _weighted_mean(played: Sequence[_Played]) -> Sample:
    """Combine the pairings by their weights."""
    weights = np.array([each.pairing.weight for each in played])
    ledgers = [each.ledger for each in played]
    by_field = zip(*ledgers, strict=True)  # For each field of a ledger, every pairing's array.
    mean = Ledger._make(np.tensordot(weights, arrays, axes=1) for arrays in by_field)

    lost = np.array([ledger.lost for ledger in ledgers])  # [pairing, seat, source]
    lives = np.array([(each.pairing.hero.hp, each.pairing.opponent.hp) for each in played])
    worn = np.tensordot(weights, lost / lives[..., None], axes=1)

    unfinished = 0.0
    for weight, each in zip(weights, played, strict=True):
        if each.is_unfinished:
            unfinished += float(weight * cut_off_share(each.tally))
    result = Score.from_tallies(np.array([each.tally for each in played]), weights)
    return Sample(ledger=mean, worn=worn, result=result, unfinished=unfinished)
