"""A field: the opponents that a hero meets, with the rules, the seed and the budget of a job.

A field searches a hero's chain against them, and scores it on other fights than the search's, so
that the search's luck does not inflate the score. A sheet is a hero's stats, powers and chain.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from duel_agents.budget import DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.evaluation.labels import opponent_labels
from duel_agents.scores import Score
from duel_agents.search.chains.best_chain import find_best_chain
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.outlook import Outlook, outlook_of
from duel_agents.search.chains.search import choose_chain, search_chain
from duel_agents.search.chains.settings import shorter_search
from duel_agents.tournaments.payoffs import play_pairs
from duel_agents.tournaments.round_robin import Heroes, Tournament, distinct_heroes, rank
from duel_env import Chain, Hero, InputError, Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import parallel_map, thread_count
from duel_env.duel.matchup import Pairing, require_one_hero
from duel_env.duel.rules import Rules, RulesLike

T = TypeVar("T")
R = TypeVar("R")

MOST_HEROES = 200

_LEAST_A_PAIR = 1 / 200  # The least share of a score's fights that one opponent gets.


class Record(NamedTuple):
    """A hero's mean result, and that against each opponent, by its label."""

    result: Score
    against: dict[str, Score]


@dataclass(frozen=True)
class Field:
    """A hero meets all of `heroes` but the one of its own name, or else the opponents of `pool`.

    A hero's fights are seeded by its place in the field, never by its sheet. So variants of a hero
    get common random numbers, and a change that has no effect gains exactly nothing.
    """

    heroes: tuple[Hero, ...]
    seed: int
    budget: Budget
    rules: Rules
    pool: Matchup | None = None

    def __post_init__(self) -> None:
        require_whole("fights", self.budget.fights or 1, low=1, high=MOST_FIGHTS)
        require_whole("seed", self.seed, low=0)

    @classmethod
    def of(
        cls, heroes: Heroes | None, least: int, seed: int, budget: Budget, rules: RulesLike
    ) -> "Field":
        """A league, which must have `least` heroes or more."""
        listed = distinct_heroes(heroes)
        if not least <= len(listed) <= MOST_HEROES:
            raise InputError(
                tr(
                    "this takes {least} to {most_heroes} heroes, not {count:,}",
                    least=least,
                    most_heroes=MOST_HEROES,
                    count=len(listed),
                )
            )
        return cls(tuple(listed), seed, budget, Rules.of(rules))

    @classmethod
    def facing(cls, matchup: Matchup, job: str, seed: int, budget: Budget) -> "Field":
        """The opponents of a matchup, with their players, for other sheets in its hero's seat."""
        require_one_hero(matchup, job)
        return cls(matchup.opponents, seed, budget, matchup.rules, matchup.played_by(None))

    def reseeded(self, *purpose: int | str) -> "Field":
        """The same field with a seed of that purpose's own, so that its fights are other ones."""
        return replace(self, seed=derive_seed(self.seed, *purpose))

    def matchup(self, hero: Hero) -> Matchup:
        """The hero against each of its opponents here."""
        if self.pool is not None:
            return Matchup(
                tuple(replace(p, hero=hero) for p in self.pool.under(self.rules).pairings)
            )
        foes = (foe for foe in self.heroes if foe.name != hero.name)
        return Matchup(tuple(Pairing(hero, foe, rules=self.rules) for foe in foes))

    def best(self, hero: Hero) -> Hero:
        """The hero on its best chain: the one that `best_chain` finds against these opponents."""
        return hero.with_chain(find_best_chain(self.matchup(hero), self.seed, self.budget))

    def adapt(self, hero: Hero, effort: float, starts: Sequence[Chain] = ()) -> Hero:
        """The hero on the chain that a shorter search finds, starting from its own and `starts`."""
        chain = search_chain(
            Objective.of(self.matchup(hero)),
            hero.behaviour,
            starts,
            settings=shorter_search(effort),
            seed=self._seed("search", hero),
            budget=self.budget,
        )
        return hero.with_chain(chain)

    def choose(self, hero: Hero, chains: Sequence[Chain], effort: float) -> Hero:
        """The hero on the best of its own chain and `chains`."""
        chain = choose_chain(
            Objective.of(self.matchup(hero)),
            hero.behaviour,
            chains,
            settings=shorter_search(effort),
            seed=self._seed("choice", hero),
            budget=self.budget,
        )
        return hero.with_chain(chain)

    def score(self, hero: Hero, share: float = 1) -> Record:
        """The hero's record, on a `share` of the budget's fights. Long pairs may get fewer."""
        pairings = self.matchup(hero).pairings
        tallies = self._tallies(hero, share)
        each = (Score.from_tallies(tally[None]) for tally in tallies)
        against = dict(zip(opponent_labels(pairings), each, strict=True))
        return Record(Score.from_tallies(tallies, np.array([p.weight for p in pairings])), against)

    def round_robin(self) -> Tournament:
        """The heroes as they are written, each with the result that `score` gives it."""
        rows = self.each(tr("Scoring the heroes' own chains"), Field._tallies, self.heroes)
        # A hero does not meet itself, so its row gets an empty tally there.
        tallies = np.array([np.insert(row, own, 0, axis=0) for own, row in enumerate(rows)])
        names = [hero.name for hero in self.heroes]
        return rank(names, names, tallies[:, :, None], np.ones(1), self.rules, round_robin=True)

    def outlook(self, hero: Hero, result: Score) -> Outlook:
        """Whether no chain wins, or nearly any does, given the best chain's `result`."""
        return outlook_of(self.matchup(hero), result, self.seed, self.budget)

    def each(self, label: str, work: Callable[["Field", T], R], jobs: Sequence[T]) -> list[R]:
        """Do the jobs on all cores. Whole jobs keep them busier than a job's short calls would."""
        is_safe = self.pool is None or self.pool.compiled  # A user's policy need not be.
        threads = thread_count(self.budget.workers) if is_safe else 1
        threads_a_job = max(1, threads // (len(jobs) or 1))
        field = replace(self, budget=self.budget.but(workers=threads_a_job))
        with progress(label, len(jobs)) as advance:
            return parallel_map(partial(work, field), jobs, threads, lambda: advance(1))

    def _tallies(self, hero: Hero, share: float = 1) -> Ints:
        """The hero's counts of results against each opponent: `[opponent, TALLY_SIZE]`."""
        pairings = self.matchup(hero).pairings
        fights = share * (self.budget.fights or DEFAULT_FIGHTS)
        each = max(1, round(fights * max(1 / len(pairings), _LEAST_A_PAIR)))
        generator = np.random.default_rng(self._seed("score", hero))
        seeds = generator.integers(2**63, size=len(pairings)).tolist()
        return play_pairs(pairings, each, seeds, _slack, self.budget)

    def _seed(self, purpose: str, hero: Hero) -> int:
        """The seed for that purpose, from the hero's place in the field. A guest comes last."""
        names = [each.name for each in self.heroes]
        place = names.index(hero.name) if hero.name in names else len(names)
        return derive_seed(self.seed, purpose, place)


def _slack(costs: Floats) -> float:
    """A few long pairs may use the turns that the short ones leave."""
    long_pairs = max(1, int((costs > 1).sum()))
    return max(1.0, len(costs) / long_pairs / 2)
