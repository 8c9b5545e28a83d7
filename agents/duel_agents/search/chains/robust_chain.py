"""The chain with the best worst case, when the opponent may rewrite its own."""

from typing import Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import VISIBLE_SHARE, Score
from duel_agents.search.chains.best_chain import (
    COUNTER_EFFORT,
    SOLVES,
    CounterChain,
    FoundChain,
    find_counters,
    find_reply,
    score_counter,
    side_evaluator,
)
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.outlook import Outlook
from duel_agents.search.chains.search import search_chain
from duel_agents.search.chains.settings import shorter_search
from duel_agents.simulation.duel import estimate
from duel_env import Chain, Matchup
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments, Pairing, one_on_one

_MOST_ROUNDS = 8
_ROUND_SEARCH = shorter_search(0.9)
_SHEET_EFFORT = 0.1  # Of a search's turns, for the counters of the hero's own chain.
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
    evaluator = Evaluator.for_job(matchup, method, SOLVES, seed, budget)
    with evaluator.listing_states(matchup):
        return _trade_counters(evaluator, matchup)


def _trade_counters(evaluator: Evaluator, matchup: Matchup) -> FoundChain:
    duels, budget = one_on_one(matchup), evaluator.for_search(matchup)
    replies = [[duel.opponent.behaviour, *map(Chain.parse, _FIRST_REPLIES)] for duel in duels]
    own = matchup.hero.behaviour
    tried: list[Chain] = []
    with progress(tr("Trading counters"), _MOST_ROUNDS) as advance:
        for number in range(_MOST_ROUNDS):
            dice, objective = derive_seed(evaluator.seed, number), _objective(duels, replies)
            found = search_chain(
                objective, own, tried, settings=_ROUND_SEARCH, seed=dice, budget=budget
            )
            tried.append(found)
            before = _worst_case(evaluator, tried[-1], duels, replies)
            for duel, known in zip(duels, replies, strict=True):
                effort = COUNTER_EFFORT / len(duels)
                known.append(find_reply(duel.played_by(found), effort, dice, budget))
            advance(1)
            if before - _worst_case(evaluator, tried[-1], duels, replies) < _NOTHING_NEW:
                break
    chain = max(tried, key=lambda each: _worst_case(evaluator, each, duels, replies))
    counters = tuple(
        _worst_counter(evaluator, duel.played_by(chain), known)
        for duel, known in zip(duels, replies, strict=True)
    )
    countered = (d.played_by(chain).against(c.chain) for d, c in zip(duels, counters, strict=True))
    result = counters[0].result if len(duels) == 1 else evaluator.score(Matchup(tuple(countered)))
    outlook: Outlook = "none wins" if result.win < VISIBLE_SHARE else None
    return FoundChain(
        chain, result, counters, _countered_sheet(evaluator, matchup), outlook, is_robust=True
    )


def _countered_sheet(evaluator: Evaluator, matchup: Matchup) -> Score:
    """The score of the hero's own chain, if each opponent answers it."""
    side, duels = side_evaluator(evaluator, matchup), one_on_one(matchup)
    answers = zip(duels, find_counters(side, matchup, _SHEET_EFFORT), strict=True)
    return side.score(Matchup(tuple(d.played_by(None).against(c.chain) for d, c in answers)))


def _objective(duels: list[Pairing], replies: list[list[Chain]]) -> Objective:
    groups = [[d.against(r) for r in known] for d, known in zip(duels, replies, strict=True)]
    return Objective(groups, [duel.weight for duel in duels])


def _rough_score(evaluator: Evaluator, pairing: Pairing) -> float:
    seed = derive_seed(evaluator.seed, "rough score")
    matchup, fights = Matchup((pairing,)), evaluator.budget.scaled(_CHECK_FIGHTS)
    return estimate(matchup, fights, seed, evaluator.for_search(matchup)).score


def _worst_case(
    evaluator: Evaluator, chain: Chain, duels: list[Pairing], replies: list[list[Chain]]
) -> float:
    return sum(
        duel.weight
        * min(_rough_score(evaluator, duel.played_by(chain).against(r)) for r in set(known))
        for duel, known in zip(duels, replies, strict=True)
    )


def _worst_counter(evaluator: Evaluator, duel: Pairing, known: list[Chain]) -> CounterChain:
    """A robust chain has several counters of about equal strength, so all are tried."""
    budget = evaluator.for_search(Matchup((duel,)))
    reply = find_reply(duel, COUNTER_EFFORT, evaluator.seed, budget, starts=known)
    return score_counter(evaluator, duel, reply)
