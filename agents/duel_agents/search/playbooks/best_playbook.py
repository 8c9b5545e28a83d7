"""The strongest playbook that a search can find, for each length."""

from collections.abc import Sequence
from functools import cache
from typing import Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.evaluation.responses import respond_quickly
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import Score
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.search import search_chain
from duel_agents.search.chains.settings import FULL_SEARCH, shorter_search
from duel_agents.search.playbooks.ablation import report_lines
from duel_agents.search.playbooks.edits import complexity, shorter_edits
from duel_agents.search.playbooks.imitation import Demonstration, Imitation
from duel_agents.search.playbooks.local_search import Climb, Goal, Search
from duel_agents.search.playbooks.pruning import prune, simplify
from duel_agents.search.playbooks.results import FoundPlaybook, ScoredPlaybook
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

_CHAIN_SHARE = 0.2  # Of a chain search, for the playbook of one line.
_STARTS, _SHORTER_STARTS = 6, 3
# How many of the longest climb, in how many steps, of what share, with what weight on the lead.
_STAGES = ((3, 5, 0.012, 0.02), (2, 3, 0.025, 0.0))
_SOLVES_A_TEACHER = 40
_TEACHER_FIGHTS = 10_000
_SOLVES_A_LINE = 12  # As many as must be quick for the lines' costs to be exact too.
_CHOOSING_FIGHTS = 50_000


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
    """Search for the hero's best playbook of at most `lines` lines, counting `else`.

    The search runs on the simulator. Scores are exact where that is quick, or if `method` is
    "exact", and otherwise come from fights that did not choose the playbook.
    """
    lines, matchup = require_whole("lines", lines, 1, MOST_LINES), find_matchup(where)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    evaluator = Evaluator.for_job(matchup, method, lines, require_whole("seed", seed, 0), budget)
    found = find_playbooks(evaluator, matchup, lines)
    line_evaluator = Evaluator.for_job(matchup, method, _SOLVES_A_LINE * lines, seed, budget)
    reports = report_lines(matchup, found[-1].playbook, line_evaluator)
    return FoundPlaybook(found[-1].playbook, found[-1].result, reports, found)


def find_playbooks(
    evaluator: Evaluator, matchup: Matchup, lines: int
) -> tuple[ScoredPlaybook, ...]:
    """The best playbook found for each length from 1 to `lines`."""
    budget = evaluator.for_search(matchup)
    objective = Objective.of(matchup, played_as=always)
    settings = shorter_search(_CHAIN_SHARE) if lines > 1 else FULL_SEARCH
    own = matchup.hero.behaviour
    chain = search_chain(objective, own, settings=settings, seed=evaluator.seed, budget=budget)
    endless = evaluator.solves or budget.max_turns is None
    search = Search(matchup, Goal(), evaluator.seed, budget, endless)
    one_line = always(plain_chain(chain.distribution))
    return _choose(
        evaluator, matchup, _search(search, one_line, _teacher(evaluator, matchup), lines)
    )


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
        fights, seed = budget.scaled(_CHOOSING_FIGHTS), derive_seed(evaluator.seed, "choosing")
        return estimate(matchup.played_by(playbook), fights, seed, budget)

    def is_as_good(plainer: Playbook, other: Playbook) -> bool:
        measure = score if evaluator.solves and score(other).method == "exact" else sample
        price = Goal.price * max(0, complexity(other.lines) - complexity(plainer.lines))
        return measure(other).score - measure(plainer).score <= price

    def checked(playbook: Playbook) -> Playbook:
        """The search saw another game if its opponent was a stand-in, or its fights cut off."""
        same = matchup.played_by(None).compiled
        same = same and not (evaluator.solves and sample(playbook).rests_on_cut_off)
        return playbook if same else simplify(playbook, is_as_good)

    with progress(tr("Scoring playbooks"), len(finalists)) as advance:
        pool = sorted(map(checked, dict.fromkeys(finalists)), key=lambda p: complexity(p.lines))
        best, chosen = min(pool, key=lambda each: len(each.lines)), []
        for length in range(1, len(finalists) + 1):
            for each in pool:
                best = best if len(each.lines) != length or is_as_good(best, each) else each
            chosen.append(ScoredPlaybook(best, score(best)))
            advance(1)
    return tuple(chosen)


def _teacher(evaluator: Evaluator, matchup: Matchup) -> Imitation | None:
    """The best response, exact or on a grid. Its moves show which strategy to start from."""
    budget = evaluator.budget
    try:
        best = respond_quickly(matchup, budget, _SOLVES_A_TEACHER)
    except InputError:  # An opponent with memory, or a pool that cannot be told apart.
        return None
    played = matchup.played_by(best)
    shown = Demonstration.of(played, evaluator.seed, budget)
    if isinstance(best, BestResponse):
        return Imitation(shown, best.score)
    seed = derive_seed(evaluator.seed, "teacher")
    return Imitation(shown, estimate(played, budget.scaled(_TEACHER_FIGHTS), seed, budget).score)


def _search(
    search: Search, chain: Playbook, teacher: Imitation | None, lines: int
) -> list[Playbook]:
    """Starts of many kinds climb a little. The best few of each length then climb on, twice."""

    def scout(job: tuple[int, int], generator: np.random.Generator) -> Playbook:
        length, number = job
        if teacher and number % 3 == 0:
            fitted = teacher.first_fit(length, generator)
            start = search.toward(teacher).climb(Climb(fitted, length, 3, 0.003), generator)
            return search.climb(Climb(start, length, length, 0.003, 0.02), generator)
        start = (
            chain if number == 1 else always(SINGLE_MOVES[(length + number) % len(SINGLE_MOVES)])
        )
        return search.climb(Climb(start, length, 3 + length, 0.003, 0.1), generator)

    def race(pool: Sequence[Playbook], generator: np.random.Generator) -> list[Playbook]:
        return search.race(pool, 0.02, 0.01, generator)

    def finish(length: int, generator: np.random.Generator) -> Playbook:
        pool = [each for each in known if len(each.lines) <= length]
        return prune(search, search.race(pool, 0.04, 0.0, generator)[0], 0.015, generator)

    lengths, climbing = range(lines, 1, -1), range(lines, 0, -1)
    starts = {
        length: search.scaled(_STARTS if length == lines else _SHORTER_STARTS) for length in lengths
    }
    with progress(tr("Searching playbooks"), len(_STAGES) + 2) as advance:
        search.watch_opponents([chain, *map(always, SINGLE_MOVES)])
        known = [*search.each(scout, [(n, i) for n in lengths for i in range(starts[n])]), chain]
        advance(1)
        for climbers, steps, share, lead_weight in _STAGES:
            search.watch_opponents(known[:lines])
            ranked = search.each(race, [_of_length(known, length) for length in climbing])
            climbs = [
                Climb(start, length, steps, share, lead_weight)
                for length, pool in zip(climbing, ranked, strict=True)
                for start in pool[: climbers if length == lines else 1]
            ]
            known = [*search.each(search.climb, climbs), chain]
            advance(1)
        return search.each(finish, climbing)[::-1]


def _of_length(known: Sequence[Playbook], length: int) -> list[Playbook]:
    """The playbooks of that length, some made by dropping a line, and a few shorter ones."""
    pool = [each for each in known if len(each.lines) == length]
    longer = [each for each in known if len(each.lines) == length + 1][:2]
    shorter = [each for each in known if len(each.lines) < length]
    shorter.sort(key=lambda each: -complexity(each.lines))
    return [
        *pool,
        *(Playbook(e) for each in longer for e in shorter_edits(each.lines)),
        *shorter[:6],
    ]
