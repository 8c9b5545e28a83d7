"""A global search over whole-percentage chains, on the simulator.

A grid finds the hills. Each is then climbed by fitting a quadratic to a cloud of nearby chains,
which pools all their fights instead of trusting the luckiest. Budgets count turns, so the search
takes about as long for heroes of any size, and repeats exactly for a seed.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np

from duel_agents.budget import Budget
from duel_agents.cut_off import cut_off
from duel_agents.scores import tally_scores
from duel_agents.scripted_fights import ChainTrials
from duel_agents.simulation import play_out
from duel_agents.steadiness import Pace, paces_of
from duel_env import Chain, Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import InputWarning
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import Pairing, Player
from duel_env.jit.tally import CUT_OFF, DEFAULT_MAX_TURNS, TURNS, WIN

_GRID_STEPS = 6
_PILOT_FIGHTS = 8
_HILLS = 3
_HILL_DISTANCE = 0.45  # Summed over the four moves.
_CLOUD = 24
_UPSET = 0.003  # More than the noise of a race.
_LEAST_FIGHTS = 400  # The budget must hold this many of the longest.
# What a turn costs, in turns between two chains.
_SLOWDOWNS = {Pace.SCRIPTED: 1, Pace.STEADY: 20, Pace.REMEMBERING: 200, Pace.ERRATIC: 200}

# Shares of the budget, and the radii of the climbs.
_GRID_SHARE, _RACE_SHARE = 0.16, 0.06
_SCOUTING_RADII, _SCOUTING_SHARE = (0.25, 0.15, 0.1), 0.035
_FINAL_RADII, _FINAL_SHARE = (0.12, 0.09, 0.06, 0.04, 0.03), 0.08
_POLISH_RADII, _POLISH_SHARE = (0.08, 0.05, 0.03), 0.3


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

    @property
    def pairings(self) -> list[Pairing]:
        return [pairing for group in self.groups for pairing in group]

    def combine(self, scores: Floats) -> Floats:
        """From `[chain, pairing]` scores to `[chain]`."""
        firsts = np.cumsum([0, *map(len, self.groups)])[:-1]
        return np.asarray(np.minimum.reduceat(scores, firsts, axis=1) @ np.array(self.weights))


def search_chains(
    objective: Objective, share: float, starts: Sequence[Chain], seed: int, budget: Budget
) -> list[tuple[Chain, float]]:
    """The finalists, best first, for a `share` of the budget. Their scores are biased upwards."""
    return _Search(objective, share * budget.search_turns, seed, budget).run(starts)


def polish_chain(
    objective: Objective, rivals: list[Chain], seed: int, budget: Budget
) -> tuple[Chain, float]:
    """Climb on from the best of these, on many more fights. The score is biased upwards."""
    search = _Search(objective, budget.search_turns, derive_seed(seed, "polish"), budget)
    return search.polish(rivals)


class _Search:
    def __init__(self, objective: Objective, turns: float, seed: int, budget: Budget) -> None:
        pace = max(paces_of([p.played_by(None) for p in objective.pairings]))
        self._objective, self._turns = objective, turns / _SLOWDOWNS[pace]
        self._longest = cut_off(objective.pairings, budget, int(self._turns / _LEAST_FIGHTS))
        self._budget = budget.but(max_turns=self._longest)
        self._hurried = self._longest < cut_off(objective.pairings, budget)
        self._generator = np.random.default_rng(derive_seed(seed, "search"))
        self._tally = self._tally_players
        if pace is Pace.SCRIPTED and objective.played_as is None:
            self._tally = ChainTrials(objective.pairings, self._budget).play

    def run(self, starts: Sequence[Chain]) -> list[tuple[Chain, float]]:
        with progress("Searching chains", 1.0) as self._advance:
            known = [Chain.from_distribution(chain.distribution) for chain in starts]
            peaks = _far_apart([chain for chain, _ in self._race([*known, *_grid()], _GRID_SHARE)])
            hills = peaks
            for radius in _SCOUTING_RADII:
                hills = [self._climb(chain, radius, _SCOUTING_SHARE) for chain in hills]
            path = [self._race(hills + known, _RACE_SHARE)[0][0]]
            for radius in _FINAL_RADII:
                path.append(self._climb(path[-1], radius, _FINAL_SHARE))
            finalists = self._race([*path[::-1][:3], path[0], *hills], _RACE_SHARE)
            # A wide climb can step off a sharp peak, such as a one-move chain, for a broad hill.
            rematch = self._race([finalists[0][0], *peaks], _RACE_SHARE)
            upset = rematch[0][1] > dict(rematch)[finalists[0][0]] + _UPSET
            return rematch if upset else finalists

    def polish(self, rivals: list[Chain]) -> tuple[Chain, float]:
        steps = len(_POLISH_RADII) + 2
        with progress("Refining the chain", _POLISH_SHARE * steps) as self._advance:
            path = [self._race(rivals, _POLISH_SHARE)[0][0] if rivals[1:] else rivals[0]]
            for radius in _POLISH_RADII:
                path.append(self._climb(path[-1], radius, _POLISH_SHARE))
            return self._race(path[::-1], _POLISH_SHARE)[0]

    def _race(self, chains: list[Chain], share: float) -> list[tuple[Chain, float]]:
        chains = list(dict.fromkeys(chains))
        scores = self._objective.combine(
            self._play(np.array([c.distribution for c in chains]), share)[0]
        )
        return [(chains[i], float(scores[i])) for i in np.argsort(-scores, kind="stable")]

    def _climb(self, chain: Chain, radius: float, share: float) -> Chain:
        centre = np.array(chain.distribution)
        cloud = np.vstack([centre, self._around(centre, radius, _CLOUD)])
        scores, fights = self._play(cloud, share)
        terms = _quadratic_terms((cloud - centre) / radius)
        model = np.linalg.lstsq(terms, scores, rcond=1e-6)[0]
        trials = self._around(centre, radius, 2_000)
        promised = self._objective.combine(_quadratic_terms((trials - centre) / radius) @ model)
        seen = self._objective.combine(scores)
        # On a cliff no quadratic fits, and the best chain really played is the safer step.
        if np.abs(self._objective.combine(terms @ model) - seen).max() > 0.01 + 2 / fights**0.5:
            return Chain.from_distribution(cloud[seen.argmax()])
        return Chain.from_distribution(trials[promised.argmax()])

    def _around(self, centre: Floats, radius: float, count: int) -> Floats:
        """Distributions near `centre`. Many have moves at exactly 0, as the best often do."""
        steps = self._generator.normal(size=(count, 4))
        steps -= steps.mean(axis=1, keepdims=True)
        lengths = radius * np.sqrt(self._generator.random((count, 1)))
        points = np.maximum(centre + steps * lengths / np.linalg.norm(steps, axis=1)[:, None], 0)
        return np.asarray(points / points.sum(axis=1, keepdims=True))

    def _play(self, distributions: Floats, share: float) -> tuple[Floats, int]:
        """`[chain, pairing]` scores on common dice, and the fights behind each."""
        columns = len(self._objective.pairings)

        def play(fights: int) -> Ints:
            return self._tally(distributions, fights, self._generator.integers(2**63, size=columns))

        turns = share * self._turns
        # Room for this many fights of each, at the worst.
        room = turns / (len(distributions) * columns * self._longest)
        least = _PILOT_FIGHTS if self._longest <= DEFAULT_MAX_TURNS else 1
        first = int(np.clip(room, least, _PILOT_FIGHTS))
        tallies = play(first)
        fights = int(turns * first / tallies[..., TURNS].sum())
        if fights or first == _PILOT_FIGHTS:
            tallies += play(fights := max(1, fights))
        if self._hurried and tallies[..., CUT_OFF].sum() > tallies[..., WIN:].sum() / 2:
            self._hurried = False
            told = f"the search cut most of its fights off after {self._longest:,} turns"
            warnings.warn(f"{told}; --max-turns lets them go on", InputWarning, 2)
        self._advance(share)
        return tally_scores(tallies), fights + first

    def _tally_players(self, distributions: Floats, fights: int, seeds: Ints) -> Ints:
        """As `ChainTrials.play`, for any players."""
        chains = map(Chain.from_distribution, distributions)
        players = map(self._objective.played_as or as_chain, chains)
        pairings = [p.played_by(player) for player in players for p in self._objective.pairings]
        tallies = play_out(pairings, fights, seeds.tolist() * len(distributions), self._budget)
        return tallies.reshape(len(distributions), len(seeds), -1)


@cache
def _grid() -> tuple[Chain, ...]:
    counts = product(range(_GRID_STEPS + 1), repeat=4)
    return tuple(Chain.from_distribution(point) for point in counts if sum(point) == _GRID_STEPS)


def distance(one: Chain, other: Chain) -> float:
    return float(np.abs(np.subtract(one.distribution, other.distribution)).sum())


def _far_apart(ranked: list[Chain]) -> list[Chain]:
    hills: list[Chain] = []
    for chain in ranked:
        if len(hills) < _HILLS and all(distance(chain, hill) > _HILL_DISTANCE for hill in hills):
            hills.append(chain)
    return hills


def _quadratic_terms(offsets: Floats) -> Floats:
    """Three of the four shares fix the last."""
    basis = np.column_stack([np.ones(len(offsets)), offsets[:, :3]]).T
    return np.column_stack([a * b for a, b in combinations_with_replacement(basis, 2)])
