"""The strongest playbook that a search can find, for each length.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. Its length is its number of lines. A matchup is a hero and its opponents.

A chain search first finds the best playbook of one line, which has fixed move probabilities. The
local search of `stages.py` starts from that, and from imitations of the solver's best response, the
"teacher". Each length's finalist is then scored against the real opponents, since the search may
have used a model of them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Unpack

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.evaluation.responses import respond_quickly
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import Score
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.search import search_chain
from duel_agents.search.chains.settings import FULL_SEARCH, shorter_search
from duel_agents.search.playbooks.ablation import report_lines
from duel_agents.search.playbooks.edits import complexity
from duel_agents.search.playbooks.imitation import Demonstration, Imitation
from duel_agents.search.playbooks.local_search import Goal, LocalSearch
from duel_agents.search.playbooks.pruning import simplify
from duel_agents.search.playbooks.results import FoundPlaybook, ScoredPlaybook
from duel_agents.search.playbooks.settings import STRENGTH
from duel_agents.search.playbooks.stages import search_each_length
from duel_agents.simulation.duel import estimate
from duel_agents.solver.best_response import BestResponse
from duel_env import InputError, Matchup, Playbook
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain
from duel_env.duel.matchup import MatchupArguments
from duel_env.duel.playbooks.playbook import always

_SOLVES_A_LINE = 12  # The lines' costs are exact if this many solves for each would be quick.


@takes_matchup
def best_playbook(
    lines: int = DEFAULT_LINES,
    *,
    method: str = "auto",
    seed: int = 0,
    max_turns: int | None = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> FoundPlaybook:
    """Search for the hero's best playbook.

    Args:
        lines: The most lines that it may have, counting `else`.
        method: How playbooks are scored: "exact", "simulate", or "auto", which is exact if the
            matchup is small enough to solve quickly, and otherwise simulates. The search itself
            always runs on the simulator, and a simulated score comes from fights that did not
            choose the playbook.
        seed: Seeds the search, and a simulated score.
        max_turns: The turns after which a simulated fight is a draw.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads, which changes no result.
        budget: What the search and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The best playbook found, its score, what each line does, and the best of each length.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: The method is "exact", and needs more than `memory_mb`.

    Examples:
        >>> from duel_agents import best_playbook
        >>> found = best_playbook(lines=3, hero="Squire", opponent="Apprentice")
        >>> found.score > 0.8
        True
        >>> found.playbook.save("squire.txt")
    """
    lines = require_whole("lines", lines, 1, MOST_LINES)
    matchup = find_matchup(where)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    evaluator = Evaluator.for_job(matchup, method, lines, require_whole("seed", seed, 0), budget)
    by_length = find_playbooks(evaluator, matchup, lines)
    best = by_length[-1]
    line_evaluator = Evaluator.for_job(matchup, method, _SOLVES_A_LINE * lines, seed, budget)
    reports = report_lines(matchup, best.playbook, line_evaluator)
    return FoundPlaybook(best.playbook, best.result, lines=reports, by_length=by_length)


def find_playbooks(
    evaluator: Evaluator, matchup: Matchup, lines: int
) -> tuple[ScoredPlaybook, ...]:
    """Search for the best playbook of each length.

    Args:
        evaluator: Has the seed and the budget, and scores the results.
        matchup: Who fights.
        lines: The greatest length.

    Returns:
        The best playbook found of at most 1 line, of at most 2, and so on.
    """
    budget = evaluator.for_search(matchup)
    chain = search_chain(
        Objective.of(matchup, played_as=always),
        matchup.hero.behaviour,
        settings=shorter_search(STRENGTH.chain_effort) if lines > 1 else FULL_SEARCH,
        seed=evaluator.seed,
        budget=budget,
    )
    one_line = always(plain_chain(chain.distribution))
    no_turn_limit = evaluator.solves or budget.max_turns is None
    search = LocalSearch(
        matchup, Goal(), seed=evaluator.seed, budget=budget, no_turn_limit=no_turn_limit
    )
    finalists = search_each_length(search, one_line, _teacher(evaluator, matchup), lines)
    return _choose(evaluator, matchup, finalists)


def _teacher(evaluator: Evaluator, matchup: Matchup) -> Imitation | None:
    """The goal of imitating the best response, whose moves show which strategy to start from."""
    budget = evaluator.budget
    try:
        best = respond_quickly(matchup, budget, STRENGTH.teacher_solves)
    except InputError:  # An opponent with memory, or a pool that cannot be told apart.
        return None
    played = matchup.played_by(best)
    demonstration = Demonstration.of(played, evaluator.seed, budget)
    if isinstance(best, BestResponse):
        return Imitation(demonstration, best.score)
    seed = derive_seed(evaluator.seed, "teacher")
    result = estimate(played, budget.scaled(STRENGTH.teacher_fights), seed, budget)
    return Imitation(demonstration, result.score)


def _choose(
    evaluator: Evaluator, matchup: Matchup, finalists: Sequence[Playbook]
) -> tuple[ScoredPlaybook, ...]:
    """Pick each length's playbook by the real game: a longer one must be worth its reading."""
    budget = evaluator.for_search(matchup)

    @cache
    def score(playbook: Playbook) -> Score:
        return evaluator.score(matchup.played_by(playbook))

    @cache
    def sample(playbook: Playbook) -> Score:
        """A score on other fights than those that are reported, which a choice would flatter."""
        fights = budget.scaled(STRENGTH.choosing_fights)
        seed = derive_seed(evaluator.seed, "choosing")
        return estimate(matchup.played_by(playbook), fights, seed, budget)

    def is_as_good(plainer: Playbook, other: Playbook) -> bool:
        measure = score if evaluator.solves and score(other).method == "exact" else sample
        price = STRENGTH.price * max(0, complexity(other.lines) - complexity(plainer.lines))
        return measure(other).score - measure(plainer).score <= price

    def pruned_again(playbook: Playbook) -> Playbook:
        """The search pruned for another game if it modelled the opponent, or truncated fights."""
        was_modelled = not matchup.played_by(None).compiled
        if was_modelled or (evaluator.solves and sample(playbook).rests_on_cut_off):
            return simplify(playbook, is_as_good)
        return playbook

    with progress(tr("Scoring playbooks"), len(finalists)) as advance:
        pool = [pruned_again(each) for each in dict.fromkeys(finalists)]
        pool.sort(key=lambda each: complexity(each.lines))
        best = min(pool, key=lambda each: len(each.lines))
        chosen = []
        for length in range(1, len(finalists) + 1):
            for rival in pool:
                if len(rival.lines) == length and not is_as_good(best, rival):
                    best = rival
            chosen.append(ScoredPlaybook(best, score(best)))
            advance(1)
    return tuple(chosen)
