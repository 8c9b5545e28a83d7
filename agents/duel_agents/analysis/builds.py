"""Finding the best builds, or ways to spend stat steps and pick new powers, by successive halving.

No build gets a full search for its chain until the end. At the start, short searches "scout" the
chains of the most extreme builds. In each round a build plays those few, and counts for the best.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duel_agents.analysis.allowance import Allowance, Build
from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Variant
from duel_agents.halving import successive_halving
from duel_agents.scores import tally_scores
from duel_agents.search.chains.geometry import distance, shares_of
from duel_agents.simulation.scripted import ChainTrials
from duel_env import Hero
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import DEFAULT_MAX_TURNS, TURNS


@dataclass(frozen=True, kw_only=True)
class BuildSearchSettings:
    """How the search for builds spends its fights.

    Attributes:
        most_entrants: The builds that enter. There are 3,003 ways to spend 10 steps, and all fit.
        most_pairings: Against many opponents fewer enter, so that builds times opponents is this.
        fewest_entrants: But never fewer than this.
        survivors: The builds that are left after each round. The last are the finalists.
        fights: The fewest and the most of one build on one chain, in a round. Within those, a
            round takes as many turns as one search for a chain.
        pilot_builds: Those that play a few fights first, to tell how long a round's fights are.
        horizon: A fight is cut off at this many times the length of the unchanged hero's.
        pairings_at_once: How many are set up at a time, which bounds the memory.
        scouting_effort: The share of a full search's turns for each extreme build's chain.
        same_chain: A new chain this near to a known one is not added, by `distance`.
        most_climbs: If not all builds entered: how often the leaders' neighbours may be tried.
        climbers: The leaders whose neighbours those are.
    """

    most_entrants: int = 3_100
    most_pairings: int = 20_000
    fewest_entrants: int = 200
    survivors: tuple[int, ...] = (400, 100, 24, 8)
    fights: tuple[int, int] = (4, 20_000)
    pilot_builds: int = 8
    horizon: int = 10
    pairings_at_once: int = 2_000
    scouting_effort: float = 0.08
    same_chain: float = 0.1
    most_climbs: int = 4
    climbers: int = 2


SETTINGS = BuildSearchSettings()


def race_builds(field: Field, allowance: Allowance, unchanged: Variant) -> list[Hero]:
    """The few best sheets, best first, each on the chain that has served it best.

    Where there are too many builds to enter all, the best of a sample go on by local search.
    """
    race = _Race(field, allowance, unchanged)
    race.scout(allowance.extremes())
    affordable = SETTINGS.most_pairings // len(field.heroes)
    entrants = int(np.clip(affordable, SETTINGS.fewest_entrants, SETTINGS.most_entrants))
    leaders = race.run(allowance.builds(entrants, race.generator))
    climbs = SETTINGS.most_climbs if allowance.count > entrants else 0
    for _ in range(climbs):
        first = leaders[0]
        climbers = leaders[: SETTINGS.climbers]
        nearby = [each for build in climbers for each in allowance.neighbours(build)]
        leaders = race.run([*leaders, *nearby])
        if leaders[0] == first:
            break
    return [race.sheets[build] for build in leaders]


class _Race:
    """The chains found so far, and each build's sheet on the one that has served it best."""

    def __init__(self, field: Field, allowance: Allowance, unchanged: Variant) -> None:
        self.generator = np.random.default_rng(derive_seed(field.seed, "builds"))
        self.sheets: dict[Build, Hero] = {}
        self._field = field.reseeded("race")
        self._allowance = allowance
        self._chains = [unchanged.chain]
        self._usual_turns = max(1.0, unchanged.result.mean_turns or 0)
        horizon = max(DEFAULT_MAX_TURNS, int(SETTINGS.horizon * self._usual_turns))
        self._budget = field.budget.but(max_turns=field.budget.max_turns or horizon)

    def scout(self, builds: Sequence[Build]) -> None:
        """Add the chains that short searches find for these builds."""

        def search(field: Field, build: Build) -> Hero:
            return field.adapt(self._allowance.sheet(build), SETTINGS.scouting_effort)

        for sheet in self._field.each(tr("Searching chains"), search, builds):
            nearest = min(distance(sheet.behaviour, chain) for chain in self._chains)
            if nearest > SETTINGS.same_chain:
                self._chains.append(sheet.behaviour)

    def run(self, builds: Sequence[Build]) -> list[Build]:
        """The finalists, best first. Of builds that make the same sheet, only the first runs."""
        distinct = {self._allowance.sheet(build): build for build in reversed(builds)}
        self.sheets |= {build: sheet for sheet, build in distinct.items()}
        finalists = SETTINGS.survivors[-1]
        survivors = [kept for kept in SETTINGS.survivors if kept < len(distinct)] or [finalists]
        with progress(tr("Comparing the builds"), len(survivors)) as advance:

            def rank(running: list[Build], _: int) -> list[Build]:
                ranked = self._play_round(running)
                advance(1)
                return ranked

            return successive_halving(list(distinct.values()), survivors, rank)[:finalists]

    def _play_round(self, builds: Sequence[Build]) -> list[Build]:
        """The builds, best first, after each has played every chain."""
        pools = [self._field.matchup(self.sheets[build]).pairings for build in builds]
        scores = self._scores(pools, self._fights_a_pairing(pools))
        for build, best in zip(builds, scores.argmax(axis=0), strict=True):
            self.sheets[build] = self.sheets[build].with_chain(self._chains[best])
        return [builds[place] for place in np.argsort(-scores.max(axis=0), kind="stable")]

    def _fights_a_pairing(self, pools: Sequence[Sequence[Pairing]]) -> int:
        """Some chains stall, so a few fights first tell what the round can afford."""
        stride = math.ceil(len(pools) / SETTINGS.pilot_builds)
        sample = [pairing for pool in pools[::stride] for pairing in pool]
        trials = ChainTrials(sample, self._budget)
        pilot = trials.play(shares_of(self._chains), 1, np.arange(len(sample)))
        turns_a_fight = max(self._usual_turns, pilot[..., TURNS].mean())
        affordable = self._budget.search_turns / (len(pools) * len(self._chains) * turns_a_fight)
        fewest, most = SETTINGS.fights
        opponents = len(pools[0])
        return math.ceil(float(np.clip(affordable, fewest, most)) / opponents)

    def _scores(self, pools: Sequence[Sequence[Pairing]], fights: int) -> Floats:
        """`[chain, build]` scores. All builds get the same seed against an opponent."""
        chains = shares_of(self._chains)
        opponents = len(pools[0])
        seeds = self.generator.integers(2**63, size=opponents)
        at_once = max(1, SETTINGS.pairings_at_once // opponents)
        parts = []
        for first in range(0, len(pools), at_once):
            some = pools[first : first + at_once]
            trials = ChainTrials([pairing for pool in some for pairing in pool], self._budget)
            tallies = trials.play(chains, fights, np.tile(seeds, len(some)))
            parts.append(tally_scores(tallies).reshape(len(chains), -1, opponents).mean(axis=2))
        return np.hstack(parts)
