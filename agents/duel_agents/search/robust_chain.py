"""The chain with the best worst case, when the opponent may rewrite its own."""

from dataclasses import replace
from typing import Unpack

from duel_agents.players import find_matchup
from duel_agents.search.best_chain import COUNTER_TURNS, CounterChain, FoundChain, Judge
from duel_agents.search.hill_climbing import Objective
from duel_agents.search.refinement import EVALUATIONS, refine
from duel_agents.simulation import simulate
from duel_agents.solver.size import DEFAULT_MEMORY_MB
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Chain
from duel_env.duel.matchup import Matchup, MatchupArguments, Pairing, one_on_one
from duel_env.jit.tally import DEFAULT_MAX_TURNS

_MOST_ROUNDS = 8
_ROUND_TURNS = 90e6
_CHECK_FIGHTS = 40_000
_NOTHING_NEW = 0.003  # A new counter must do this much better than the known ones to matter.
_FIRST_REPLIES = ("att(100%)", "charge(100%)", "boule(100%)", "def(50%) boule(100%)")


def robust_chain(
    *,
    method: str = "auto",
    seed: int = 0,
    max_turns: int = DEFAULT_MAX_TURNS,
    memory_mb: float = DEFAULT_MEMORY_MB,
    workers: int | None = None,
    **where: Unpack[MatchupArguments],
) -> FoundChain:
    """Search for the hero's safest chain. Its score is against the worst counters found.

    Each round finds the best chain against all the counters so far, then its counters. With
    several opponents, each rewrites its own chain. `method` is as for `best_chain`.
    """
    matchup = find_matchup(where)
    judge = Judge.for_job(matchup, method, EVALUATIONS, seed, max_turns, memory_mb, workers)
    duels = one_on_one(matchup)
    replies = [[duel.opponent.behaviour, *map(Chain.parse, _FIRST_REPLIES)] for duel in duels]
    tried: list[Chain] = []
    with progress("Trading counters", _MOST_ROUNDS) as advance:
        for number in range(_MOST_ROUNDS):
            searcher = replace(judge, seed=derive_seed(seed, number))
            tried.append(searcher.search(_objective(duels, replies), _ROUND_TURNS, tried)[0][0])
            before = _worst_case(judge, tried[-1], duels, replies)
            for duel, known in zip(duels, replies, strict=True):
                turns = COUNTER_TURNS / len(duels)
                known.append(searcher.counter_chain(duel.played_by(tried[-1]), turns))
            advance(1)
            if before - _worst_case(judge, tried[-1], duels, replies) < _NOTHING_NEW:
                break
    chain = max(tried, key=lambda each: _worst_case(judge, each, duels, replies))
    counters = tuple(
        _worst_counter(judge, duel.played_by(chain), known)
        for duel, known in zip(duels, replies, strict=True)
    )
    countered = (d.played_by(chain).against(c.chain) for d, c in zip(duels, counters, strict=True))
    result = counters[0].result if len(duels) == 1 else judge.score(Matchup(tuple(countered)))
    return FoundChain(chain, result, counters)


def _objective(duels: list[Pairing], replies: list[list[Chain]]) -> Objective:
    groups = [[d.against(r) for r in known] for d, known in zip(duels, replies, strict=True)]
    return Objective(groups, [duel.weight for duel in duels])


def _rough_score(judge: Judge, pairing: Pairing) -> float:
    seed = derive_seed(judge.seed, "rough score")
    return simulate(Matchup((pairing,)), _CHECK_FIGHTS, seed, judge.max_turns, judge.workers).score


def _worst_case(
    judge: Judge, chain: Chain, duels: list[Pairing], replies: list[list[Chain]]
) -> float:
    return sum(
        duel.weight * min(_rough_score(judge, duel.played_by(chain).against(r)) for r in set(known))
        for duel, known in zip(duels, replies, strict=True)
    )


def _worst_counter(judge: Judge, duel: Pairing, known: list[Chain]) -> CounterChain:
    """A robust chain has several counters of about equal strength, so all are tried."""
    ranked = [
        (reply, 1 - _rough_score(judge, duel.against(reply))) for reply in dict.fromkeys(known)
    ]
    ranked.sort(key=lambda entry: -entry[1])
    reply = ranked[0][0]
    if judge.exact:
        reverse = Matchup((duel.swapped(),))
        reply, _ = refine(ranked, lambda chain: judge.score(reverse.played_by(chain)))
    return CounterChain(duel.opponent.name, reply, judge.score(Matchup((duel.against(reply),))))
