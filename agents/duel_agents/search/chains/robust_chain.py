"""The chain with the best worst case, when the opponent may rewrite its own.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A counter, or reply, is a chain that the opponent plays against a known one of the hero's.
Below, `duels` has the hero against each opponent, and `replies` has the counters known so far for
each. The "sheet" is the hero with its own chain.

As in the double oracle method, each round finds the best chain against all the opponent's counters
so far, and then adds the counter to that chain.
"""

from typing import Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.keywords import takes_matchup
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
_CHECK_FIGHTS = 40_000  # For each rough score that compares the rounds.
_NOTHING_NEW = 0.003  # A new counter must do this much better than the known ones to matter.
_FIRST_REPLIES = ("att(100%)", "charge(100%)", "boule(100%)", "def(50%) boule(100%)")


@takes_matchup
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
    """Search for the hero's safest chain, against opponents who adapt their chains to it.

    Args:
        method: How chains are scored, as for `best_chain`.
        seed: Seeds the searches, and a simulated score.
        max_turns: The turns after which a simulated fight is a draw.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads, which changes no result.
        budget: What each search and score may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The safest chain found, with its score against the worst counters found.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: The method is "exact", and needs more than `memory_mb`.
    """
    matchup = find_matchup(where)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    evaluator = Evaluator.for_job(matchup, method, SOLVES, seed, budget)
    with evaluator.preparing_to_solve(matchup):
        return _trade_counters(evaluator, matchup)


def _trade_counters(evaluator: Evaluator, matchup: Matchup) -> FoundChain:
    """Play the rounds, keep the chain with the best worst case, and score it."""
    duels = one_on_one(matchup)
    replies = [[duel.opponent.behaviour, *map(Chain.parse, _FIRST_REPLIES)] for duel in duels]
    tried = _play_rounds(evaluator, matchup, duels, replies)
    chain = max(tried, key=lambda each: _worst_case(evaluator, each, duels, replies))
    counters = tuple(
        _worst_counter(evaluator, duel.played_by(chain), known)
        for duel, known in zip(duels, replies, strict=True)
    )
    if len(duels) == 1:
        result = counters[0].result
    else:
        result = evaluator.score(_countered(duels, chain, counters))
    outlook: Outlook = "none wins" if result.win < VISIBLE_SHARE else None
    sheet = _countered_sheet(evaluator, matchup)
    return FoundChain(chain, result, counters, sheet, outlook, is_robust=True)


def _play_rounds(
    evaluator: Evaluator, matchup: Matchup, duels: list[Pairing], replies: list[list[Chain]]
) -> list[Chain]:
    """The hero's chain of each round. Its counters are added to each opponent's `replies`."""
    budget = evaluator.for_search(matchup)
    own = matchup.hero.behaviour
    effort = COUNTER_EFFORT / len(duels)
    tried: list[Chain] = []
    with progress(tr("Searching chains and their counters"), _MOST_ROUNDS) as advance:
        for number in range(_MOST_ROUNDS):
            seed = derive_seed(evaluator.seed, number)
            objective = _objective(duels, replies)
            found = search_chain(
                objective, own, tried, settings=_ROUND_SEARCH, seed=seed, budget=budget
            )
            tried.append(found)
            before = _worst_case(evaluator, found, duels, replies)
            for duel, known in zip(duels, replies, strict=True):
                known.append(find_reply(duel.played_by(found), effort, seed, budget))
            advance(1)
            if before - _worst_case(evaluator, found, duels, replies) < _NOTHING_NEW:
                break
    return tried


def _countered(
    duels: list[Pairing], chain: Chain | None, counters: tuple[CounterChain, ...]
) -> Matchup:
    """The hero on `chain`, or else on its own, against each opponent on its counter."""
    pairs = zip(duels, counters, strict=True)
    return Matchup(tuple(duel.played_by(chain).against(counter.chain) for duel, counter in pairs))


def _countered_sheet(evaluator: Evaluator, matchup: Matchup) -> Score:
    """The score of the hero's own chain, if each opponent answers it."""
    side = side_evaluator(evaluator, matchup)
    counters = find_counters(side, matchup, _SHEET_EFFORT)
    return side.score(_countered(one_on_one(matchup), chain=None, counters=counters))


def _objective(duels: list[Pairing], replies: list[list[Chain]]) -> Objective:
    """A chain's mean, over the opponents, of its worst score against their known replies."""
    groups = [list(map(duel.against, known)) for duel, known in zip(duels, replies, strict=True)]
    return Objective(groups, [duel.weight for duel in duels])


def _rough_score(evaluator: Evaluator, pairing: Pairing) -> float:
    """A quick simulated score. It always has the same seed, so that chains compare fairly."""
    seed = derive_seed(evaluator.seed, "rough score")
    matchup = Matchup((pairing,))
    fights = evaluator.budget.scaled(_CHECK_FIGHTS)
    return estimate(matchup, fights, seed, evaluator.for_search(matchup)).score


def _worst_case(
    evaluator: Evaluator, chain: Chain, duels: list[Pairing], replies: list[list[Chain]]
) -> float:
    """The chain's mean score, if each opponent plays the best of its `replies` against it."""
    parts = []
    for duel, known in zip(duels, replies, strict=True):
        pairings = [duel.played_by(chain).against(reply) for reply in set(known)]
        parts.append(duel.weight * min(_rough_score(evaluator, pairing) for pairing in pairings))
    return sum(parts)


def _worst_counter(evaluator: Evaluator, duel: Pairing, known: list[Chain]) -> CounterChain:
    """A robust chain has several counters of about equal strength, so all are tried."""
    budget = evaluator.for_search(Matchup((duel,)))
    reply = find_reply(duel, COUNTER_EFFORT, evaluator.seed, budget, starts=known)
    return score_counter(evaluator, duel, reply)
