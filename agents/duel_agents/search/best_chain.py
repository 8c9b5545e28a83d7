"""The best chain that a search can find, and the chains that counter it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from duel_agents.evaluation import goes_exact
from duel_agents.players import find_matchup
from duel_agents.scores import Score
from duel_agents.search.hill_climbing import ChainSearch, Objective
from duel_agents.search.refinement import EVALUATIONS, refine
from duel_agents.simulation import DEFAULT_FIGHTS, simulate
from duel_agents.solver.size import DEFAULT_MEMORY_MB, require_room
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Chain, as_chain
from duel_env.duel.matchup import Matchup, MatchupArguments, Pairing, one_on_one
from duel_env.jit.tally import DEFAULT_MAX_TURNS

SEARCH_TURNS = 100e6
COUNTER_TURNS = 40e6


@dataclass(frozen=True)
class CounterChain:
    """The best chain found for an opponent who knows ours, and our score against it."""

    opponent: str
    chain: Chain
    result: Score

    def to_json(self) -> dict[str, Any]:
        return {"opponent": self.opponent, "chain": str(self.chain), **self.result.to_json()}


@dataclass(frozen=True)
class FoundChain:
    """The best chain found, which is not proved to be the best, with one counter an opponent."""

    chain: Chain
    result: Score
    counters: tuple[CounterChain, ...]

    @property
    def score(self) -> float:
        return self.result.score

    def to_json(self) -> dict[str, Any]:
        counters = [counter.to_json() for counter in self.counters]
        return {"chain": str(self.chain), **self.result.to_json(), "counters": counters}


@dataclass(frozen=True)
class Judge:
    """How one job scores chains: exactly, or on fights that played no part in choosing them."""

    exact: bool
    seed: int = 0
    max_turns: int = DEFAULT_MAX_TURNS
    memory_mb: float = DEFAULT_MEMORY_MB
    workers: int | None = None

    @classmethod
    def for_job(
        cls,
        matchup: Matchup,
        method: str,
        solves: int,
        seed: int,
        max_turns: int = DEFAULT_MAX_TURNS,
        memory_mb: float = DEFAULT_MEMORY_MB,
        workers: int | None = None,
    ) -> "Judge":
        if exact := goes_exact(method, matchup, memory_mb, solves):
            require_room(matchup, memory_mb)
            # The search should see what the solver will: a game that is not cut off.
            max_turns = max(max_turns, *(6 * (p.hero.hp + p.opponent.hp) for p in matchup.pairings))
        return cls(exact, seed, max_turns, memory_mb, workers)

    def score(self, matchup: Matchup) -> Score:
        if self.exact:
            from duel_agents.solver.policy_evaluation import exact_score

            return exact_score(matchup, self.memory_mb, self.workers)
        seed = derive_seed(self.seed, "final score")
        return simulate(matchup, DEFAULT_FIGHTS, seed, self.max_turns, self.workers)

    def search(
        self, objective: Objective, turns: float, starts: Sequence[Chain] = ()
    ) -> list[tuple[Chain, float]]:
        return ChainSearch(objective, turns, self.seed, self.max_turns, self.workers).run(starts)

    def best(self, matchup: Matchup, starts: Sequence[Chain] = ()) -> tuple[Chain, Score]:
        finalists = self.search(
            Objective.of(matchup), SEARCH_TURNS, [matchup.hero.behaviour, *starts]
        )
        if self.exact:
            return refine(finalists, lambda chain: self.score(matchup.played_by(chain)))
        return finalists[0][0], self.score(matchup.played_by(finalists[0][0]))

    def counter_chain(self, pairing: Pairing, turns: float) -> Chain:
        reverse = Objective.of(Matchup((pairing.swapped(),)))
        return self.search(reverse, turns, [pairing.opponent.behaviour])[0][0]

    def counters(self, matchup: Matchup) -> tuple[CounterChain, ...]:
        """For the chain on the hero's sheet."""
        duels = one_on_one(matchup)
        chains = [self.counter_chain(duel, COUNTER_TURNS / len(duels) ** 0.5) for duel in duels]
        return tuple(
            CounterChain(duel.opponent.name, chain, self.score(Matchup((duel.against(chain),))))
            for duel, chain in zip(duels, chains, strict=True)
        )


def best_chain(
    *,
    method: str = "auto",
    starts: Sequence[Chain | str] = (),
    seed: int = 0,
    max_turns: int = DEFAULT_MAX_TURNS,
    memory_mb: float = DEFAULT_MEMORY_MB,
    workers: int | None = None,
    **where: Unpack[MatchupArguments],
) -> FoundChain:
    """Search all whole-percentage chains for the hero's best, as written on its sheet.

    The search runs on the simulator. Where that is quick, or `method` is "exact", the result is
    then refined and scored exactly; otherwise its score has an interval.
    """
    matchup = find_matchup(where)
    judge = Judge.for_job(matchup, method, EVALUATIONS, seed, max_turns, memory_mb, workers)
    chain, result = judge.best(matchup, starts=[as_chain(start) for start in starts])
    return FoundChain(chain, result, judge.counters(matchup.played_by(chain)))


def counter_chains(
    chain: Chain | str | None = None,
    *,
    method: str = "auto",
    seed: int = 0,
    max_turns: int = DEFAULT_MAX_TURNS,
    memory_mb: float = DEFAULT_MEMORY_MB,
    workers: int | None = None,
    **where: Unpack[MatchupArguments],
) -> tuple[CounterChain, ...]:
    """For each opponent, the best chain found against `chain`, by default the hero's own."""
    matchup = find_matchup(where).played_by(None if chain is None else as_chain(chain))
    judge = Judge.for_job(matchup, method, 1, seed, max_turns, memory_mb, workers)
    return judge.counters(matchup)
