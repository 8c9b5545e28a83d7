"""An allowance of stat steps and new powers for a hero, and the builds that spend it.

A step raises one stat, by default by a tenth. A build says how many steps go to each stat, and
which powers are new.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, permutations, product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from duel_env import Hero, InputError, Power
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.duel.changes import STAT_NAMES, tenth_of
from duel_env.duel.hero import STATS
from duel_env.parsing.fields import LARGEST_STAT

MOST_POINTS = 1_000

_CONCENTRATION = 0.3  # Of the Dirichlet draw of a build. Most of the best spend on few stats.
_ROUNDING = 1e-9  # So that 3 steps buy 30 points at a cost of 0.1, and not 29.


class Build(NamedTuple):
    """One way to spend an allowance."""

    steps: tuple[int, ...]  # For each stat.
    powers: frozenset[Power]  # The new ones.


@dataclass(frozen=True)
class Allowance:
    """What a hero may gain.

    Attributes:
        hero: The unchanged hero.
        points: The steps to spend on stats.
        powers: The number of new powers.
        costs: The steps that one point of a stat takes. For any other stat, a step gives a tenth.
    """

    hero: Hero
    points: int
    powers: int
    costs: Mapping[str, float]

    @classmethod
    def of(cls, hero: Hero, points: int, powers: int, costs: Mapping[str, Any]) -> "Allowance":
        """The allowance that a user asks for. Raises InputError if it is invalid or empty."""
        points = require_whole("points", points, 0, MOST_POINTS)
        powers = require_whole("powers", powers, 0, len(Power) - len(hero.powers))
        if costs and not points:
            raise InputError(tr("costs are for spending points: add `points=`"))
        known_costs = dict(_read_cost(name, cost) for name, cost in costs.items())
        allowance = cls(hero=hero, points=points, powers=powers, costs=known_costs)
        if not powers and all(allowance.sheet(each) == hero for each in allowance.extremes()):
            raise InputError(
                tr("that buys nothing for {name}: give more `points=`", name=quote(hero.name))
            )
        return allowance

    @property
    def open_powers(self) -> list[Power]:
        """The powers that the hero lacks."""
        return [power for power in Power if power not in self.hero.powers]

    @property
    def count(self) -> int:
        """How many builds there are."""
        ways = math.comb(self.points + len(STATS) - 1, self.points)
        return ways * math.comb(len(self.open_powers), self.powers)

    def sheet(self, build: Build) -> Hero:
        """The hero with that build."""
        stats: dict[str, Any] = {}
        for stat, steps in zip(STATS, build.steps, strict=True):
            own = getattr(self.hero, stat)
            cost = self.costs.get(stat)
            gain = steps * tenth_of(own) if cost is None else int(steps / cost + _ROUNDING)
            stats[stat] = min(LARGEST_STAT, own + gain)
        return replace(self.hero, **stats, powers=self.hero.powers | build.powers)

    def extremes(self) -> list[Build]:
        """Everything on one stat, and each new power alone: builds that need unlike chains."""
        builds = []
        if self.points:
            on_one_stat = self.points * np.eye(len(STATS), dtype=int)
            builds += [Build(tuple(steps), frozenset()) for steps in on_one_stat.tolist()]
        if self.powers:
            no_steps = (0,) * len(STATS)
            builds += [Build(no_steps, frozenset([power])) for power in self.open_powers]
        return builds

    def builds(self, most: int, generator: np.random.Generator) -> list[Build]:
        """All of them, or else `most` at random."""
        if self.count <= most:
            picks = map(frozenset, combinations(self.open_powers, self.powers))
            return [Build(steps, powers) for steps, powers in product(self._spendings(), picks)]
        builds = []
        for shares in generator.dirichlet(np.full(len(STATS), _CONCENTRATION), most):
            picked = generator.permutation(self.open_powers)[: self.powers]
            steps = generator.multinomial(self.points, shares).tolist()
            builds.append(Build(tuple(steps), frozenset(map(Power, picked))))
        return builds

    def neighbours(self, build: Build) -> Iterator[Build]:
        """The builds with some steps moved to another stat, or with one power swapped."""
        for giver, taker in permutations(range(len(STATS)), 2):
            own = build.steps[giver]
            for moved in sorted({min(own, 1), own // 4, own // 2, own} - {0}):
                steps = list(build.steps)
                steps[giver] -= moved
                steps[taker] += moved
                yield build._replace(steps=tuple(steps))
        for old, new in product(sorted(build.powers), self.open_powers):
            if new not in build.powers:
                yield build._replace(powers=build.powers - {old} | {new})

    def _spendings(self) -> Iterator[tuple[int, ...]]:
        """Every way to share the steps among the stats, by the method of stars and bars."""
        places = self.points + len(STATS) - 1
        for bars in combinations(range(places), len(STATS) - 1):
            yield tuple(after - before - 1 for before, after in pairwise((-1, *bars, places)))


def _read_cost(name: str, cost: Any) -> tuple[str, float]:
    stat = STAT_NAMES.read(name)
    if not isinstance(cost, Real) or not 1 / LARGEST_STAT <= float(cost) < math.inf:
        raise InputError(
            tr("the cost of {stat} is a number above 0, not {cost}", stat=stat, cost=quote(cost))
        )
    return stat, float(cost)
