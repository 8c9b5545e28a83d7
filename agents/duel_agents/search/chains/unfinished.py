"""Estimating how the fights that a chain search truncates would have ended.

The search cuts fights off at a number of turns, its horizon. Heroes that heal can outlast that and
still win or lose, so a cut-off fight is not simply a draw. A stalemate is one that seems never to
end.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. Its "shares" are those four probabilities. A pairing is the hero against one opponent, and
`column` is its index in the search's objective. A tally counts the turns, wins, draws, losses and
truncated fights of a set of fights.
"""

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import PolicyKind
from duel_agents.search.chains.geometry import exact_chain, gaps
from duel_agents.search.chains.objective import Objective
from duel_agents.simulation.duel import heals_again, long_fights_of, play_out
from duel_agents.simulation.duel_limits import LEAST_LIMITS
from duel_agents.simulation.limits import Limits
from duel_agents.simulation.long_fights import LongFights
from duel_agents.simulation.samples import GROWTH
from duel_env.common.arrays import Floats, Ints
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import CUT_OFF, DRAW, WIN

_DRAW = 0.5
_TREND_FIGHTS = 4  # Played to see who is losing life.
_STALEMATE_FIGHTS = 64  # Enough to fill the simulator's lanes on two cores.
_SAME_ENDING = 0.08  # Chains this near, with the same moves, end their long fights alike.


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
        limits = Limits(
            fights=_TREND_FIGHTS, stalemate_horizon=self._horizon, longest_horizon=self._horizon
        )
        return self._long_fights(shares, limits).score_by_trend(tally, self._horizon)

    def follow(self, shares: Floats, tally: Ints) -> float:
        """The score of the cut-off fights of `tally`, by whole ones of this chain or a near one."""
        known = self._of_near_chain(shares)
        if known is not None:
            return known
        long_fights = self._long_fights(shares, LEAST_LIMITS[self._kind])
        score = long_fights.score_at_the_end(tally, self._horizon)
        self._followed_shares.append(shares)
        self._followed_scores.append(score)
        return score

    def test_stalemate(self, shares: Floats, turns: float) -> float:
        """The score of a chain's stalemates, after spending `turns` to see whether they ever end.

        A healer may hold out for millions of turns, and still lose every fight. If one of these
        ends, the others are taken to end as it did.
        """
        pairing = self._objective.seated(exact_chain(shares), self._column)
        horizon = int(turns / _STALEMATE_FIGHTS)
        if not (pairing.compiled and heals_again(pairing)) or horizon < GROWTH * self._horizon:
            return _DRAW

        def play(max_turns: int) -> Ints:
            budget = self._budget.but(max_turns=max_turns)
            return play_out([pairing], _STALEMATE_FIGHTS, [self._seed], budget)

        # The same seed replays the same fights, so the difference is those that ended late.
        [late] = play(horizon) - play(self._horizon)
        ended = -late[CUT_OFF]
        return float(late[WIN] + late[DRAW] / 2) / ended if ended else _DRAW

    def _of_near_chain(self, shares: Floats) -> float | None:
        """The score already found for a near chain with the same moves, if there is one."""
        if not self._followed_shares:
            return None
        followed = np.array(self._followed_shares)
        have_same_moves = ((followed > 0) == (shares > 0)).all(axis=1)
        apart = np.where(have_same_moves, gaps(followed, shares), np.inf)
        return self._followed_scores[apart.argmin()] if apart.min() < _SAME_ENDING else None

    def _long_fights(self, shares: Floats, limits: Limits) -> LongFights:
        pairing = self._objective.seated(exact_chain(shares), self._column)
        return long_fights_of(pairing, self._kind, self._seed, limits, self._budget)
