"""A hero against a field: searching its chain, and scoring it on other fights than the search's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from duel_agents.budget import DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.leagues.payoffs import mean_result, play_pairs
from duel_agents.leagues.tournaments import Heroes, distinct_heroes
from duel_agents.scores import Score
from duel_agents.search.chains.hill_climbing import retune_chain
from duel_agents.search.chains.outlook import Outlook, outlook_of
from duel_agents.search.chains.simplification import readable_chain
from duel_agents.search.chains.trials import Objective
from duel_env import Hero, InputError, Matchup
from duel_env.common.arrays import Floats
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import parallel_map, thread_count
from duel_env.duel.matchup import Pairing

T = TypeVar("T")
R = TypeVar("R")

MOST_HEROES = 200

_LEAST_A_PAIR = 1 / 200  # Of a score's fights.


class Record(NamedTuple):
    """A hero's mean result, each opponent counting alike, and that against each by name."""

    result: Score
    against: dict[str, Score]


@dataclass(frozen=True)
class Field:
    """A hero meets all of `heroes` but the one of its own name.

    The dice depend on the seed and on the places in the field, never on a sheet. So a change that
    has no effect gains exactly nothing.
    """

    heroes: tuple[Hero, ...]
    seed: int
    budget: Budget

    @classmethod
    def of(cls, heroes: Heroes | None, least: int, seed: int, budget: Budget) -> "Field":
        if not least <= len(listed := distinct_heroes(heroes)) <= MOST_HEROES:
            raise InputError(f"this takes {least} to {MOST_HEROES} heroes, not {len(listed):,}")
        require_whole("fights", budget.fights or 1, 1, MOST_FIGHTS)
        return cls(tuple(listed), require_whole("seed", seed, 0), budget)

    def on_other_dice(self, *purpose: int | str) -> "Field":
        return replace(self, seed=derive_seed(self.seed, *purpose))

    def matchup(self, hero: Hero) -> Matchup:
        return Matchup(tuple(Pairing(hero, foe) for foe in self.heroes if foe.name != hero.name))

    def adapt(self, hero: Hero, share: float) -> Hero:
        """The hero with the best chain that a `share` of a search finds."""
        objective, seed = Objective.of(self.matchup(hero)), self._dice("search", hero)
        return hero.with_chain(
            readable_chain(objective, share, [hero.behaviour], seed, self.budget)
        )

    def readapt(self, hero: Hero, share: float) -> Hero:
        """`adapt`, for a sheet whose chain was the best before a small change. It may stay."""
        objective, seed = Objective.of(self.matchup(hero)), self._dice("search", hero)
        chain = retune_chain(objective, share, hero.behaviour, seed, self.budget)
        return self.adapt(hero, share) if chain is None else hero.with_chain(chain)

    def score(self, hero: Hero, share: float = 1) -> Record:
        """The hero's record, on a `share` of the budget's fights. Long pairs may get fewer."""
        pairings = self.matchup(hero).pairings
        wanted = (
            share * (self.budget.fights or DEFAULT_FIGHTS) * max(1 / len(pairings), _LEAST_A_PAIR)
        )
        generator = np.random.default_rng(self._dice("score", hero))
        seeds = generator.integers(2**63, size=len(pairings)).tolist()
        tallies = play_pairs(pairings, max(1, round(wanted)), seeds, _slack, self.budget)
        each = (Score.from_tallies(tally[None]) for tally in tallies)
        against = {p.opponent.name: score for p, score in zip(pairings, each, strict=True)}
        return Record(mean_result(tallies), against)

    def outlook(self, hero: Hero, result: Score) -> Outlook:
        return outlook_of(self.matchup(hero), result, self._dice("outlook", hero), self.budget)

    def each(self, label: str, work: Callable[["Field", T], R], jobs: Sequence[T]) -> list[R]:
        """Do the jobs on all cores. Whole jobs keep them busier than a job's short calls would."""
        threads = thread_count(self.budget.workers)
        field = replace(self, budget=self.budget.but(workers=max(1, threads // len(jobs))))
        with progress(label, len(jobs)) as advance:
            return parallel_map(partial(work, field), jobs, threads, lambda: advance(1))

    def _dice(self, purpose: str, hero: Hero) -> int:
        names = [each.name for each in self.heroes]
        return derive_seed(self.seed, purpose, [*names, hero.name].index(hero.name))


def _slack(costs: Floats) -> float:
    """A few long pairs may use the turns that the short ones leave."""
    return max(1.0, len(costs) / max(1, int((costs > 1).sum())) / 2)
