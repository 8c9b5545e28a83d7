"""The best ways to spend steps on stats and to pick new powers, found by a race.

No build is searched in full until the end. Each plays a few chains that suit other builds, and
counts for the best of them; the leaders bring in chains of their own.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, permutations, product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Variant
from duel_agents.halving import successive_halving
from duel_agents.scores import tally_scores
from duel_agents.search.chains.geometry import distance, shares_of
from duel_agents.simulation.scripted import ChainTrials
from duel_env import Hero, InputError, Power
from duel_env.common.errors import require_whole
from duel_env.common.language import tr, trn
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.duel.changes import STAT_NAMES, tenth_of
from duel_env.duel.hero import STATS, stat_label
from duel_env.jit.tally import DEFAULT_MAX_TURNS, TURNS
from duel_env.parsing.fields import LARGEST_STAT

MOST_POINTS = 1_000

_FINALISTS = 8
_MOST_ENTRANTS, _FEWEST_ENTRANTS, _MOST_PAIRINGS = 3_100, 200, 20_000
_PAIRINGS_AT_ONCE = 2_000
_PLACES = (400, 100, 24, _FINALISTS)  # After each heat.
_HEAT_SHARE = 1  # Of a search's turns.
_FIGHTS = 4, 20_000  # The fewest and the most, of a build on a chain in one heat.
_SCOUTS, _SCOUTING_SHARE = 6, 0.08  # The leaders that look for a chain of their own after a heat.
_PILOTS = 8  # Builds.
_ALIKE = 0.1  # Two chains this near are one.
_MOST_CLIMBS = 4
_USUAL_LENGTHS = 10  # A heat cuts a fight off at this many times the unchanged hero's.


class Build(NamedTuple):
    steps: tuple[int, ...]  # For each stat.
    powers: frozenset[Power]  # The new ones.


@dataclass(frozen=True)
class Allowance:
    """What a hero may gain: `points` steps, and that many new `powers`.

    `costs` has the steps that one point of a stat takes. For any other, a step gives a tenth.
    """

    hero: Hero
    points: int
    powers: int
    costs: Mapping[str, float]

    @classmethod
    def of(cls, hero: Hero, points: int, powers: int, costs: Mapping[str, Any]) -> "Allowance":
        points = require_whole("points", points, 0, MOST_POINTS)
        powers = require_whole("powers", powers, 0, len(Power) - len(hero.powers))
        if costs and not points:
            raise InputError(tr("costs are for spending points: add `points=`"))
        allowance = cls(hero, points, powers, dict(map(_read_cost, costs.items())))
        if not powers and all(allowance.sheet(each) == hero for each in allowance.extremes()):
            raise InputError(
                tr("that buys nothing for {name}: give more `points=`", name=quote(hero.name))
            )
        return allowance

    @property
    def open_powers(self) -> list[Power]:
        return [power for power in Power if power not in self.hero.powers]

    @property
    def count(self) -> int:
        ways = math.comb(self.points + len(STATS) - 1, self.points)
        return ways * math.comb(len(self.open_powers), self.powers)

    def __str__(self) -> str:
        told = []
        if self.points:
            told.append(
                trn("It has {n:,} step to spend.", "It has {n:,} steps to spend.", self.points)
            )
            told += [
                tr("Steps for a point of {stat}: {cost:g}.", stat=stat_label(stat), cost=cost)
                for stat, cost in self.costs.items()
            ]
        if self.points and len(self.costs) < len(STATS):
            told.append(tr("A step gives a tenth of a stat that has no cost of its own."))
        if self.powers:
            told.append(trn("It picks {n} new power.", "It picks {n} new powers.", self.powers))
        return " ".join(told)

    def sheet(self, build: Build) -> Hero:
        stats: dict[str, Any] = {}
        for stat, steps in zip(STATS, build.steps, strict=True):
            own, cost = getattr(self.hero, stat), self.costs.get(stat)
            gain = steps * tenth_of(own) if cost is None else int(steps / cost + 1e-9)
            stats[stat] = min(LARGEST_STAT, own + gain)
        return replace(self.hero, **stats, powers=self.hero.powers | build.powers)

    def extremes(self) -> list[Build]:
        """Everything on one stat, and each new power alone: builds that need unlike chains."""
        nothing = (0,) * len(STATS)
        spent = self.points * np.eye(len(STATS), dtype=int)
        builds = [Build(tuple(row), frozenset()) for row in spent.tolist() if self.points]
        return builds + [Build(nothing, frozenset([p])) for p in self.open_powers if self.powers]

    def builds(self, most: int, generator: np.random.Generator) -> list[Build]:
        """All of them, or else `most` at random."""
        if self.count <= most:
            places = self.points + len(STATS) - 1
            spent = [
                tuple(after - before - 1 for before, after in pairwise((-1, *bars, places)))
                for bars in combinations(range(places), len(STATS) - 1)
            ]
            picked = map(frozenset, combinations(self.open_powers, self.powers))
            return [Build(*each) for each in product(spent, picked)]
        # Most of the best builds spend on few stats.
        shares = generator.dirichlet(np.full(len(STATS), 0.3), most)
        drawn = (generator.permutation(self.open_powers)[: self.powers] for _ in shares)
        return [
            Build(
                tuple(generator.multinomial(self.points, own).tolist()), frozenset(map(Power, new))
            )
            for own, new in zip(shares, drawn, strict=True)
        ]

    def neighbours(self, build: Build) -> Iterator[Build]:
        """The builds with some steps moved to another stat, or with one power swapped."""
        for giver, taker in permutations(range(len(STATS)), 2):
            own = build.steps[giver]
            for moved in sorted({min(own, 1), own // 4, own // 2, own} - {0}):
                steps = list(build.steps)
                steps[giver], steps[taker] = own - moved, steps[taker] + moved
                yield build._replace(steps=tuple(steps))
        for old, new in product(sorted(build.powers), self.open_powers):
            if new not in build.powers:
                yield build._replace(powers=build.powers - {old} | {new})


def _read_cost(entry: tuple[str, Any]) -> tuple[str, float]:
    stat, cost = STAT_NAMES.read(entry[0]), entry[1]
    if not isinstance(cost, Real) or not 1 / LARGEST_STAT <= float(cost) < math.inf:
        raise InputError(
            tr("the cost of {stat} is a number above 0, not {cost}", stat=stat, cost=quote(cost))
        )
    return stat, float(cost)


class _Race:
    def __init__(self, field: Field, allowance: Allowance, unchanged: Variant) -> None:
        self._field, self._allowance = field.on_other_dice("race"), allowance
        self._length = max(1.0, unchanged.result.mean_turns or 0)
        horizon = max(DEFAULT_MAX_TURNS, int(_USUAL_LENGTHS * self._length))
        self._budget = field.budget.but(max_turns=field.budget.max_turns or horizon)
        self._chains, self._scouted = [unchanged.chain], set[Build]()
        self.generator = np.random.default_rng(derive_seed(field.seed, "builds"))
        self.sheets: dict[Build, Hero] = {}  # Each on the chain that has served it best.

    def scout(self, builds: Sequence[Build]) -> None:
        """Add the chains that short searches find for these builds."""
        new = [
            self.sheets.get(b) or self._allowance.sheet(b) for b in builds if b not in self._scouted
        ]
        self._scouted.update(builds)
        for sheet in self._field.each(
            tr("Scouting"), lambda f, h: f.adapt(h, _SCOUTING_SHARE), new
        ):
            if all(distance(sheet.behaviour, chain) > _ALIKE for chain in self._chains):
                self._chains.append(sheet.behaviour)

    def run(self, builds: Sequence[Build]) -> list[Build]:
        """The finalists, best first. Of builds that make the same sheet, only one runs."""
        distinct = {self._allowance.sheet(build): build for build in reversed(builds)}
        self.sheets |= {build: sheet for sheet, build in distinct.items()}
        places = [kept for kept in _PLACES if kept < len(distinct)] or [_FINALISTS]
        with progress(tr("Racing the builds"), len(places)) as advance:

            def rank(running: list[Build], _: int) -> list[Build]:
                ranked = self._heat(running)
                self.scout(ranked[:_SCOUTS])
                advance(1)
                return ranked

            return successive_halving(list(distinct.values()), places, rank)[:_FINALISTS]

    def _heat(self, builds: Sequence[Build]) -> list[Build]:
        pools = [self._field.matchup(self.sheets[build]).pairings for build in builds]
        chains, size = shares_of(self._chains), len(pools[0])
        # Some chains stall, so a few fights first tell what the heat can afford.
        sample = [pairing for pool in pools[:: -(-len(pools) // _PILOTS)] for pairing in pool]
        pilot = ChainTrials(sample, self._budget).play(chains, 1, np.arange(len(sample)))
        turns = len(builds) * len(chains) * max(self._length, pilot[..., TURNS].mean())
        each = _HEAT_SHARE * self._budget.search_turns / turns
        fights = math.ceil(np.clip(each, *_FIGHTS) / size)
        dice, at_once = self.generator.integers(2**63, size=size), max(1, _PAIRINGS_AT_ONCE // size)
        parts = []
        for first in range(0, len(pools), at_once):
            pairings = [pairing for pool in pools[first : first + at_once] for pairing in pool]
            seeds = np.tile(dice, len(pairings) // size)
            tallies = ChainTrials(pairings, self._budget).play(chains, fights, seeds)
            parts.append(tally_scores(tallies).reshape(len(chains), -1, size).mean(axis=2))
        scores = np.hstack(parts)
        for build, best in zip(builds, scores.argmax(axis=0), strict=True):
            self.sheets[build] = self.sheets[build].with_chain(self._chains[best])
        return [builds[place] for place in np.argsort(-scores.max(axis=0), kind="stable")]


def race_builds(field: Field, allowance: Allowance, unchanged: Variant) -> list[Hero]:
    """The few best sheets. Where there are too many to enter all, the best of a sample climb on."""
    race = _Race(field, allowance, unchanged)
    race.scout(allowance.extremes())
    most = int(np.clip(_MOST_PAIRINGS // len(field.heroes), _FEWEST_ENTRANTS, _MOST_ENTRANTS))
    leaders = race.run(allowance.builds(most, race.generator))
    for _ in range(_MOST_CLIMBS if allowance.count > most else 0):
        nearby = [each for build in leaders[:2] for each in allowance.neighbours(build)]
        first, leaders = leaders[0], race.run([*leaders, *nearby])
        if leaders[0] == first:
            break
    return [race.sheets[build] for build in leaders]
