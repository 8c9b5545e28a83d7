"""Playing the fights that an explanation adds up.

Each pairing, one hero against one opponent, gets a ledger of where its life went and a tally of
its wins, draws and losses. Its fights are first truncated, or "cut off", at a turn limit called
the horizon. If a visible share of them reach it, they are played again with a later one, as the
fights of a score are.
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
        unfinished: The share of them that were still going on, and too long to follow.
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
    """Keep a ledger of that many fights, or of fewer if they prove long and the budget allows."""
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
    [kind] = kinds_of([played.pairing])
    long_fights = long_fights_among(stalled, played.pairing, kind, played.seed, budget)
    followed = long_fights.follow(played.tally, played.horizon)
    if followed.awarded is not None:  # They were decided without being played out.
        return played._replace(is_unfinished=True)
    if followed.horizon <= played.horizon:
        return played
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
