"""What a chain search wants, and the fights on which it compares chains.

A play stops once its scores are precise enough, which takes few fights where the result is seldom
in doubt. Its limit counts turns, so large heroes take little longer, and a seed repeats a search.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.kinds import PolicyKind, kinds_of
from duel_agents.scores import cut_off_share, fights_in, tally_scores
from duel_agents.simulation.duel import long_fights_of, play_out
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.long_fights import Limits
from duel_agents.simulation.scripted import ChainTrials
from duel_env import Chain, Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import Pairing, Player
from duel_env.jit.tally import CUT_OFF, DEFAULT_MAX_TURNS, LOSS, TURNS, WIN

_PILOT_FIGHTS = 8
_EVEN_FIGHTS = 1_500_000  # What a whole search needs, between heroes who win half the time each.
_LEAST_VARIANCE = 0.01  # Of a fight's score, since a pilot may miss a rare result.
_LEAST_FIGHTS = 400  # The budget must hold this many of the longest.
_PATIENCE = 20_000  # Turns that a scripted fight gets at the least, if the budget holds them.
_FAR_BEHIND = 0.05  # Of score.
_TREND_SHARE = 0.25  # Of a play's turns, to see who is losing the fights that are cut off.
_TREND_FIGHTS = 2, 16  # The fewest and the most, for each chain and pairing.
# What a turn costs, in turns between two chains.
_SLOWDOWNS = {
    PolicyKind.SCRIPTED: 1,
    PolicyKind.STATELESS: 20,
    PolicyKind.RECURRENT: 200,
    PolicyKind.NONDETERMINISTIC: 200,
}


@dataclass(frozen=True)
class Objective:
    """A chain's score: the weighted mean, over groups, of its worst score in each group."""

    groups: Sequence[Sequence[Pairing]]
    weights: Sequence[float]
    played_as: Callable[[Chain], Player] | None = None  # If a chain is not to go on the sheet.

    @classmethod
    def of(
        cls, matchup: Matchup, played_as: Callable[[Chain], Player] | None = None
    ) -> "Objective":
        return cls([[p] for p in matchup.pairings], [p.weight for p in matchup.pairings], played_as)

    @cached_property
    def pairings(self) -> list[Pairing]:
        return [pairing for group in self.groups for pairing in group]

    def combine(self, scores: Floats) -> Floats:
        """Each chain's score, from its `[chain, pairing]` scores."""
        return np.asarray(np.minimum.reduceat(scores, self._firsts, axis=1) @ self.weights)

    def fights_for(self, error: float, deviations: Floats) -> Floats:
        """Each pairing's fights for that standard error of a score, by Neyman's allocation."""
        spread = np.maximum.reduceat(deviations, self._firsts) @ self.weights
        weights = np.repeat(self.weights, list(map(len, self.groups)))
        return np.asarray(weights * deviations * spread / error**2)

    def error(self, errors: Floats) -> float:
        """The standard error of a score, from that of each pairing."""
        return float(np.linalg.norm(np.maximum.reduceat(errors, self._firsts) * self.weights))

    @cached_property
    def _firsts(self) -> Ints:
        return np.cumsum([0, *map(len, self.groups)])[:-1]


class Trials:
    """Has a `share` of the budget's turns, of which each play may take a share, for `advance`.

    `care` multiplies the fights that count as enough. So does a budget above the default.
    """

    def __init__(
        self,
        objective: Objective,
        share: float,
        seed: int,
        budget: Budget,
        advance: Callable[[float], None],
        care: float = 1,
    ) -> None:
        self._kinds = kinds_of([p.played_by(None) for p in objective.pairings])
        kind, self._seed = max(self._kinds), seed
        self.objective, self._turns = objective, share * budget.search_turns / _SLOWDOWNS[kind]
        care *= share**0.5 * max(1, budget.search_turns / DEFAULT_BUDGET.search_turns)
        self._even_fights = care * _EVEN_FIGHTS
        most = int(self._turns / _LEAST_FIGHTS)
        self._longest = cut_off(objective.pairings, budget, most)
        self._is_endless = budget.max_turns is None
        if kind is PolicyKind.SCRIPTED and self._is_endless:
            self._longest = max(self._longest, min(_PATIENCE, most))
        self._budget, self._advance = budget.but(max_turns=self._longest), advance
        self._known_trends: dict[tuple[Chain, int], tuple[int, float]] = {}  # With their fights.
        self._player_of = objective.played_as or as_chain
        self.generator = np.random.default_rng(derive_seed(seed, "search"))
        self._tally = self._tally_players
        if kind is PolicyKind.SCRIPTED and objective.played_as is None:
            self._tally = ChainTrials(objective.pairings, self._budget).play

    def rank(self, chains: Iterable[Chain], share: float) -> list[tuple[Chain, float]]:
        """The chains and their scores, best first."""
        chains = list(dict.fromkeys(chains))
        scores = self.objective.combine(self.play(distributions_of(chains), share)[0])
        return [(chains[i], float(scores[i])) for i in np.argsort(-scores, kind="stable")]

    def play(self, distributions: Floats, share: float, care: float = 1) -> tuple[Floats, float]:
        """`[chain, pairing]` scores on common random numbers, and a chain's standard error."""
        columns = len(self.objective.pairings)

        def play(fights: Ints | int) -> Ints:
            return self._tally(distributions, fights, self.generator.integers(2**63, size=columns))

        turns = share * self._turns
        # Room for this many fights of each, at the worst.
        room = turns / (len(distributions) * columns * self._longest)
        least = _PILOT_FIGHTS if self._longest <= DEFAULT_MAX_TURNS else 1
        tallies = play(first := int(np.clip(room, least, _PILOT_FIGHTS)))
        # A few long fights may be the first of many, so a part of the turns looks closer.
        for part in (0.1, 0.9) if _lengths(tallies).max() > DEFAULT_MAX_TURNS else (1,):
            error = 0.5 * (len(distributions) / (part * share * care * self._even_fights)) ** 0.5
            wanted = self.objective.fights_for(error, _deviations(tallies)).astype(np.int64)
            fights = np.minimum(_share_out(part * turns, _lengths(tallies)), wanted - first)
            if fights.clip(min=0).mean() > first / 2:  # Else they would add little to the pilot.
                tallies += play(fights.clip(min=0))
        scores = tally_scores(tallies)
        if self._is_endless and tallies[..., CUT_OFF].any():
            scores += cut_off_share(tallies) * (self._trends(distributions, tallies, turns) - 0.5)
        self._advance(share)
        errors = _deviations(tallies) * np.mean(1 / fights_in(tallies), axis=0) ** 0.5
        return scores, self.objective.error(errors)

    def _trends(self, distributions: Floats, tallies: Ints, turns: float) -> Floats:
        """What the cut-off fights of each tally would score, for at most `turns` more.

        They stay draws for a chain that would be far behind even if it won them all.
        """
        scores, open_scores = tally_scores(tallies), cut_off_share(tallies) / 2
        lowest, highest = (self.objective.combine(scores + s * open_scores) for s in (-1, 1))
        matters = (highest > lowest.max() - _FAR_BEHIND)[:, None] & (tallies[..., CUT_OFF] > 0)
        trends, stalled = np.full(scores.shape, 0.5), np.argwhere(matters)
        horizon = min(self._longest, _PATIENCE)
        fights = turns * _TREND_SHARE / (max(1, len(stalled)) * horizon)
        limits = Limits(int(np.clip(fights, *_TREND_FIGHTS)), horizon, horizon)
        for row, column in stalled.tolist():
            chain = Chain.from_distribution(distributions[row])
            known = self._known_trends.get((chain, column))
            if known is None or known[0] < limits.fights:
                pairing = self.objective.pairings[column].played_by(self._player_of(chain))
                seed = derive_seed(self._seed, "trend", column)
                long_fights = long_fights_of(
                    pairing, self._kinds[column], seed, limits, self._budget
                )
                known = limits.fights, long_fights.score_by_trend(tallies[row, column], horizon)
                self._known_trends[chain, column] = known
            trends[row, column] = known[1]
        return trends

    def _tally_players(self, distributions: Floats, fights: Ints | int, seeds: Ints) -> Ints:
        """The tallies of `ChainTrials.play`, where a player is not a chain."""
        chains = map(Chain.from_distribution, distributions)
        players = map(self._player_of, chains)
        pairings = [p.played_by(player) for player in players for p in self.objective.pairings]
        counts = np.broadcast_to(fights, (len(distributions), len(seeds))).ravel()
        tallies = play_out(pairings, counts, seeds.tolist() * len(distributions), self._budget)
        return tallies.reshape(len(distributions), len(seeds), -1)


def _lengths(tallies: Ints) -> Floats:
    return np.asarray(tallies[..., TURNS] / fights_in(tallies))


def _deviations(tallies: Ints) -> Floats:
    """The standard deviation of a fight's score in each pairing, with all the chains pooled."""
    pooled = tallies.sum(axis=0)
    wins, losses = (pooled[:, result] / fights_in(pooled) for result in (WIN, LOSS))
    return np.asarray(
        np.maximum((wins + losses - (wins - losses) ** 2) / 4, _LEAST_VARIANCE) ** 0.5
    )


def _share_out(turns: float, lengths: Floats) -> Ints:
    """The fights for each cell: fewer where they stall, by the root of their cost."""
    weights = np.where(lengths > DEFAULT_MAX_TURNS, np.median(lengths) / lengths, 1).clip(max=1)
    weights **= 0.5
    return np.asarray(turns * weights / (weights * lengths).sum(), np.int64)


def distributions_of(chains: Iterable[Chain]) -> Floats:
    return np.array([chain.distribution for chain in chains])
