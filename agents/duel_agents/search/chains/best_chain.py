"""The best chain that a search can find, and the chains that counter it.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A hero's sheet is its stats, its powers and its own chain. A matchup is a hero and its
opponents, as one weighted pairing for each opponent. A counter is the opponent's best chain against
a known chain of the hero's.

`search_chain` does the searching, on simulated fights. An `Evaluator` then scores what was found,
with the exact solver or on new fights. A score is the chance of a win, plus half that of a draw.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import Gain, Score
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.outlook import Outlook, outlook_of
from duel_agents.search.chains.search import search_chain
from duel_agents.search.chains.settings import shorter_search
from duel_agents.wording import Report, subjects
from duel_env import Chain, Matchup
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import MatchupArguments, Pairing, one_on_one

COUNTER_EFFORT = 0.4  # The part of a full search's turns that the search for a counter gets.
SOLVES = 12  # A chain is scored exactly if that many solves would be quick.
_SIDE_SOLVES = 100  # The same, for a score that is only there to compare with.


@dataclass(frozen=True)
class CounterChain:
    """The best chain found for an opponent who knows ours, and our score against it.

    Attributes:
        opponent: The opponent's name.
        chain: The chain that it plays.
        result: The hero's score against that chain.
    """

    opponent: str
    chain: Chain
    result: Score

    def to_json(self) -> dict[str, Any]:
        """The opponent, its chain and the hero's score, as JSON data."""
        return {"opponent": self.opponent, "chain": str(self.chain), **self.result.to_json()}

    def __str__(self) -> str:
        return subjects.chain.on_a_counter(self)


@dataclass(frozen=True)
class FoundChain:
    """The best chain that a search found, which is not proved to be the best.

    Attributes:
        chain: That chain.
        result: The hero's score with it.
        counters: Each opponent's best chain found against it, unless none were asked for.
        sheet: The score of the hero's own chain, on the same terms as `result`.
        outlook: "none wins" or "nearly any wins" where the choice of a chain hardly matters, and
            otherwise None.
        is_robust: Whether it comes from `robust_chain`. Both scores are then against the worst
            counters found, instead of the opponents' own chains.
    """

    chain: Chain
    result: Score
    counters: tuple[CounterChain, ...]
    sheet: Score
    outlook: Outlook
    is_robust: bool = False

    @property
    def score(self) -> float:
        """The chain's chance of a win, plus half that of a draw."""
        return self.result.score

    @property
    def gain(self) -> Gain:
        """The chain's score minus that of the hero's own chain."""
        return Gain.between(self.sheet, self.result)

    def to_json(self) -> dict[str, Any]:
        """The chain, its scores and its counters, as JSON data."""
        return {
            "chain": str(self.chain),
            **self.result.to_json(),
            "counters": [counter.to_json() for counter in self.counters],
            "distribution": self.chain.distribution._asdict(),
            "sheet": self.sheet.to_json(),
            "gain": self.gain.value,
            "gain_ci95": self.gain.ci95,
            "outlook": self.outlook,
        }

    def report(self, title: str = "The matchup") -> Report:
        """Describe the result in words.

        Args:
            title: The report's title.

        Returns:
            A report of the chain with its score, what it gains, and its counters.
        """
        return subjects.chain.report(self, title)


@takes_matchup
def best_chain(
    *,
    method: str = "auto",
    starts: Sequence[Chain | str] = (),
    counters: bool = True,
    seed: int = 0,
    max_turns: int | None = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> FoundChain:
    """Search for the hero's best chain, among those with whole percentages.

    The chain replaces the hero's own, which an opponent with Strategist reads. The same hero,
    opponents, rules and seed give the same chain here as in `league`, `what_if`, `upgrades` and the
    other functions that search for one.

    Args:
        method: How the chain is scored: "exact", "simulate", or "auto", which is exact if the
            matchup is small enough to solve quickly, and otherwise simulates. The search itself
            always runs on the simulator.
        starts: Chains that may be good. The result is never clearly worse than any of them.
        counters: Whether to search for each opponent's answer too.
        seed: Seeds the search, and the fights of a simulated score.
        max_turns: The turns after which a simulated fight is a draw.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads, which changes no result.
        budget: What the search and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The best chain found, with its score, that of the hero's own chain, and the counters.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: The method is "exact", and needs more than `memory_mb`.

    Examples:
        >>> from duel_agents import best_chain
        >>> found = best_chain(hero="Squire", opponent="Apprentice")
        >>> found.score > 0.45
        True
        >>> found.gain.is_clear_rise  # Over the hero's own chain.
        True
    """
    matchup = find_matchup(where)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    evaluator = Evaluator.for_job(matchup, method, SOLVES, seed, budget)
    searching = budget.but(max_turns=evaluator.for_search(matchup).max_turns)
    with evaluator.preparing_to_solve(matchup):
        chain = find_best_chain(matchup, seed, searching, [as_chain(start) for start in starts])
        result = evaluator.score(matchup.played_by(chain))
    answers = find_counters(evaluator, matchup.played_by(chain)) if counters else ()
    sheet = result
    if chain != matchup.hero.behaviour:
        sheet = side_evaluator(evaluator, matchup).score(matchup.played_by(None))
    outlook = outlook_of(matchup, result, seed, evaluator.for_search(matchup))
    return FoundChain(chain=chain, result=result, counters=answers, sheet=sheet, outlook=outlook)


def side_evaluator(evaluator: Evaluator, matchup: Matchup) -> Evaluator:
    """An evaluator for a score that is only there to compare with, and is not worth a wait."""
    seed = derive_seed(evaluator.seed, "beside")
    return Evaluator.for_job(matchup, evaluator.method, _SIDE_SOLVES, seed, evaluator.budget)


@takes_matchup
def counter_chains(
    chain: Chain | str | None = None,
    *,
    method: str = "auto",
    seed: int = 0,
    max_turns: int | None = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> tuple[CounterChain, ...]:
    """Search for each opponent's best chain against a known chain of the hero's.

    Args:
        chain: What the hero plays. Default: its own chain.
        method: How the counters are scored, as for `best_chain`.
        seed: Seeds the searches, and a simulated score.
        max_turns: The turns after which a simulated fight is a draw.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads, which changes no result.
        budget: What the searches and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        A counter for each opponent, with the hero's score against it.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: The method is "exact", and needs more than `memory_mb`.
    """
    matchup = find_matchup(where).played_by(None if chain is None else as_chain(chain))
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    return find_counters(Evaluator.for_job(matchup, method, 1, seed, budget), matchup)


def find_best_chain(
    matchup: Matchup, seed: int, budget: Budget, starts: Sequence[Chain] = ()
) -> Chain:
    """Search for the hero's best chain. All analyses get it here, so that they agree."""
    own = matchup.hero.behaviour
    return search_chain(Objective.of(matchup), own, starts, seed=seed, budget=budget)


def find_counters(
    evaluator: Evaluator, matchup: Matchup, effort: float = COUNTER_EFFORT
) -> tuple[CounterChain, ...]:
    """Each opponent's best answer found to the chain on the hero's sheet."""
    duels = one_on_one(matchup)
    effort /= len(duels) ** 0.5
    budget = evaluator.for_search(matchup)
    return tuple(
        score_counter(evaluator, duel, find_reply(duel, effort, evaluator.seed, budget))
        for duel in duels
    )


def find_reply(
    duel: Pairing, effort: float, seed: int, budget: Budget, starts: Sequence[Chain] = ()
) -> Chain:
    """The opponent's best chain against the hero's, by a search with a part of the usual turns."""
    reverse = Objective.of(Matchup((duel.swapped(),)))
    settings = shorter_search(effort)
    own = duel.opponent.behaviour
    return search_chain(reverse, own, starts, settings=settings, seed=seed, budget=budget)


def score_counter(evaluator: Evaluator, duel: Pairing, reply: Chain) -> CounterChain:
    """Score the hero against an opponent that plays `reply`."""
    return CounterChain(duel.opponent.name, reply, evaluator.score(Matchup((duel.against(reply),))))
