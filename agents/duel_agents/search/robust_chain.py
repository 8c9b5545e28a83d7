"""The chain with the best worst case, when the opponent may rewrite its own."""

from typing import Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation import Evaluator
from duel_agents.players import find_matchup
from duel_agents.search.best_chain import (
    COUNTER_SHARE,
    CounterChain,
    FoundChain,
    find_reply,
    score_counter,
)
from duel_agents.search.hill_climbing import Objective, search_chains
from duel_agents.search.refinement import EVALUATIONS, refine
from duel_agents.simulation import estimate
from duel_env import Chain, Matchup
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments, Pairing, one_on_one

_MOST_ROUNDS = 8
_ROUND_SHARE = 0.9  # Of a search's turns.
_CHECK_FIGHTS = 40_000
_NOTHING_NEW = 0.003  # A new counter must do this much better than the known ones to matter.
_FIRST_REPLIES = ("att(100%)", "charge(100%)", "boule(100%)", "def(50%) boule(100%)")


def robust_chain(
    *,
    method: str = "auto",
    seed: int = 0,
    max_turns: int | None = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> FoundChain:
    """Search for the hero's safest chain. Its score is against the worst counters found.

    Each round finds the best chain against all the counters so far, then its counters. With
    several opponents, each rewrites its own chain. `method` is as for `best_chain`.
    """
    matchup = find_matchup(where)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    judge = Evaluator.for_job(matchup, method, EVALUATIONS, seed, budget)
    duels = one_on_one(matchup)
    replies = [[duel.opponent.behaviour, *map(Chain.parse, _FIRST_REPLIES)] for duel in duels]
    tried: list[Chain] = []
    with progress("Trading counters", _MOST_ROUNDS) as advance:
        for number in range(_MOST_ROUNDS):
            dice, objective = derive_seed(seed, number), _objective(duels, replies)
            tried.append(
                search_chains(objective, _ROUND_SHARE, tried, dice, judge.for_search(matchup))[0][0]
            )
            before = _worst_case(judge, tried[-1], duels, replies)
            for duel, known in zip(duels, replies, strict=True):
                share = COUNTER_SHARE / len(duels)
                known.append(
                    find_reply(duel.played_by(tried[-1]), share, dice, judge.for_search(matchup))
                )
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


def _rough_score(judge: Evaluator, pairing: Pairing) -> float:
    seed = derive_seed(judge.seed, "rough score")
    matchup, fights = Matchup((pairing,)), judge.budget.scaled(_CHECK_FIGHTS)
    return estimate(matchup, fights, seed, judge.for_search(matchup)).score


def _worst_case(
    judge: Evaluator, chain: Chain, duels: list[Pairing], replies: list[list[Chain]]
) -> float:
    return sum(
        duel.weight * min(_rough_score(judge, duel.played_by(chain).against(r)) for r in set(known))
        for duel, known in zip(duels, replies, strict=True)
    )


def _worst_counter(judge: Evaluator, duel: Pairing, known: list[Chain]) -> CounterChain:
    """A robust chain has several counters of about equal strength, so all are tried."""
    ranked = [
        (reply, 1 - _rough_score(judge, duel.against(reply))) for reply in dict.fromkeys(known)
    ]
    ranked.sort(key=lambda entry: -entry[1])
    with judge.unless_too_slow():
        if judge.solves:
            reply, theirs = refine(judge, Matchup((duel.swapped(),)), ranked)
            return CounterChain(duel.opponent.name, reply, theirs.swapped())
    return score_counter(judge, duel, ranked[0][0])
