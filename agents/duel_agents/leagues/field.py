"""A hero against a field: searching its chain, and scoring it on other fights than the search's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import NamedTuple, TypeVar

import numpy as np

from duel_agents.budget import DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.leagues.tournaments import Heroes, distinct_heroes
from duel_agents.scores import Score
from duel_agents.search.chains.outlook import Outlook, outlook_of
from duel_agents.search.chains.simplification import readable_chain
from duel_agents.search.chains.trials import Objective
from duel_agents.simulation.duel import fight_costs, play_out
from duel_agents.simulation.jobs import fights_within
from duel_env import Hero, InputError, Matchup
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress, stop_on
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import thread_count, thread_pool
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
        """With the best chain that a `share` of a search finds."""
        objective, seed = Objective.of(self.matchup(hero)), self._dice("search", hero)
        return hero.with_chain(
            readable_chain(objective, share, [hero.behaviour], seed, self.budget)
        )

    def score(self, hero: Hero, share: float = 1) -> Record:
        """On a `share` of the budget's fights. Unless those are given, long pairs get fewer."""
        pairings = self.matchup(hero).pairings
        wanted = (
            share * (self.budget.fights or DEFAULT_FIGHTS) * max(1 / len(pairings), _LEAST_A_PAIR)
        )
        counts = np.full(len(pairings), max(1, round(wanted)))
        if self.budget.fights is None:
            costs = fight_costs(pairings, self.budget)
            # A few long pairs may use the turns that the short ones leave.
            slack = max(1.0, len(costs) / max(1, (costs > 1).sum()) / 2)
            counts[:] = [fights_within(counts[0], cost / slack) for cost in costs]
        seeds = np.random.default_rng(self._dice("score", hero)).integers(2**63, size=len(counts))
        tallies = play_out(pairings, counts, seeds.tolist(), self.budget)
        each = (Score.from_tallies(tally[None]) for tally in tallies)
        against = {p.opponent.name: score for p, score in zip(pairings, each, strict=True)}
        return Record(Score.from_tallies(tallies, np.full(len(counts), 1 / len(counts))), against)

    def outlook(self, hero: Hero, result: Score) -> Outlook:
        return outlook_of(self.matchup(hero), result, self._dice("outlook", hero), self.budget)

    def each(self, label: str, work: Callable[["Field", T], R], jobs: Sequence[T]) -> list[R]:
        """On all cores. Whole jobs keep them busier than a job's short calls would."""
        threads, stopped = thread_count(self.budget.workers), Event()
        field = replace(self, budget=self.budget.but(workers=max(1, threads // len(jobs))))

        def run(job: T) -> R:
            stop_on(stopped)
            return work(field, job)

        with progress(label, len(jobs)) as advance, thread_pool(threads) as pool:
            try:
                results = []
                for result in pool.map(run, jobs):
                    results.append(result)
                    advance(1)
                return results
            finally:
                stopped.set()

    def _dice(self, purpose: str, hero: Hero) -> int:
        names = [each.name for each in self.heroes]
        return derive_seed(self.seed, purpose, [*names, hero.name].index(hero.name))
