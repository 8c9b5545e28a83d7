"""What a search makes of the fights that its horizon cuts off."""

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import PolicyKind
from duel_agents.search.chains.geometry import exact_chain, gaps
from duel_agents.search.chains.objective import Objective
from duel_agents.simulation.duel import least_limits, long_fights_of
from duel_agents.simulation.long_fights import Limits, LongFights
from duel_env.common.arrays import Floats, Ints
from duel_env.common.seeds import derive_seed

_TREND_FIGHTS = 4
_SAME_ENDING = 0.08  # Chains this near are taken to end their long fights alike.


class UnfinishedFights:
    """Estimates what the cut-off fights of a chain would score against one pairing.

    `guess` is cheap, and goes by who is losing life. That can be wrong, as when a healer holds out
    for a long time and then dies of bad luck. `follow` plays a sample to its end.
    """

    def __init__(
        self,
        objective: Objective,
        column: int,
        *,
        kind: PolicyKind,
        horizon: int,
        seed: int,
        budget: Budget,
    ) -> None:
        self._objective = objective
        self._column = column
        self._kind = kind
        self._horizon = horizon
        self._seed = derive_seed(seed, "unfinished", column)
        self._budget = budget
        self._followed_shares: list[Floats] = []
        self._followed_scores: list[float] = []

    def guess(self, shares: Floats, tally: Ints) -> float:
        """The score of the cut-off fights of `tally`, by a near chain's or else by their trend."""
        known = self._of_near_chain(shares)
        if known is not None:
            return known
        limits = Limits(fights=_TREND_FIGHTS, stalemate=self._horizon, longest=self._horizon)
        return self._long_fights(shares, limits).score_by_trend(tally, self._horizon)

    def follow(self, shares: Floats, tally: Ints) -> float:
        """The score of the cut-off fights of `tally`, by whole ones of this chain or a near one."""
        known = self._of_near_chain(shares)
        if known is not None:
            return known
        long_fights = self._long_fights(shares, least_limits(self._kind))
        score = long_fights.score_at_the_end(tally, self._horizon)
        self._followed_shares.append(shares)
        self._followed_scores.append(score)
        return score

    def _of_near_chain(self, shares: Floats) -> float | None:
        if not self._followed_shares:
            return None
        apart = gaps(np.array(self._followed_shares), shares)
        return self._followed_scores[apart.argmin()] if apart.min() < _SAME_ENDING else None

    def _long_fights(self, shares: Floats, limits: Limits) -> LongFights:
        pairing = self._objective.seated(exact_chain(shares), self._column)
        return long_fights_of(pairing, self._kind, self._seed, limits, self._budget)
