"""Policy distillation: from any agent to a playbook that imitates it.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A matchup is a hero and its opponents.

The agent's own fights are recorded, as a `Demonstration`. A few playbooks are fitted to its moves,
and each climbs: it is improved by local search. They then race, by successive halving, and the best
climb again. The winner of a last race is pruned of the lines and tests that earn nothing.
"""

from typing import Any, Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.search.playbooks.ablation import report_lines
from duel_agents.search.playbooks.imitation import Demonstration, Imitation, watched_turns
from duel_agents.search.playbooks.local_search import Climb, LocalSearch
from duel_agents.search.playbooks.pruning import prune
from duel_agents.search.playbooks.results import Distilled, LineReport
from duel_agents.search.playbooks.settings import IMITATION
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup, Playbook
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments
from duel_env.duel.playbooks.playbook import always

_FULL_AGREEMENT = 1 - 1e-6  # Agreement on every turn, with room for rounding.


@takes_matchup
def distill(
    agent: AgentLike,
    lines: int = DEFAULT_LINES,
    *,
    method: str = "auto",
    seed: int = 0,
    max_turns: int | None = None,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Distilled:
    """Search for a playbook that plays as `agent` does.

    Each line plays what the agent plays where that line applies. The tests are chosen to stay
    near the agent in its moves and in its score, so a weak agent gives a weak playbook.

    Args:
        agent: Whom to imitate, as for `evaluate`.
        lines: The most lines that the playbook may have, counting `else`.
        method: How the playbook is scored: "exact", "simulate", or "auto", which is exact if the
            matchup is small enough to solve quickly, and otherwise simulates.
        seed: Seeds the search, and a simulated score.
        max_turns: The turns after which a simulated fight is a draw.
        greedy: Whether a model plays its likeliest move, as for `evaluate`.
        observation: The kind of observation that a plain function is given.
        vec_normalize: A model's observation statistics, as for `evaluate`.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads, which changes no result.
        budget: What the search and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The playbook, its score, how often it agrees with the agent, and what each line does.

    Raises:
        InputError: An argument is invalid.
        TooLargeError: The method is "exact", and needs more than `memory_mb`.

    Examples:
        >>> from duel_agents import best_response, distill
        >>> best = best_response(hero="Squire", opponent="Apprentice")
        >>> distilled = distill(best, lines=3)
        >>> len(distilled.playbook.lines) <= 3
        True
    """
    lines = require_whole("lines", lines, 1, MOST_LINES)
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(None)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    evaluator = Evaluator.for_job(matchup, method, 1, require_whole("seed", seed, 0), budget)
    if player is None or isinstance(player, Chain):
        player = always(player or matchup.hero.behaviour)
    played = matchup.played_by(player)
    playbook = imitate(played, lines, seed, budget)
    agreement, reports = describe(played, playbook, seed, budget)
    result = evaluator.score(matchup.played_by(playbook))
    return Distilled(playbook, result, agreement=agreement, lines=reports)


def imitate(played: Matchup, lines: int, seed: int, budget: Budget) -> Playbook:
    """The search of `distill`, with no score or report.

    Args:
        played: The matchup, with the agent playing its hero.
        lines: The most lines that the playbook may have.
        seed: Seeds the search.
        budget: What it may spend.

    Returns:
        The nearest playbook found. An agent that is itself a short enough playbook is returned.
    """
    agent = played.pairings[0].policy
    if isinstance(agent, Playbook) and len(agent.lines) <= lines:
        return agent
    with progress("Distilling a playbook", 4) as advance:
        demonstration = Demonstration.of(played, seed, budget)
        one_line = always(demonstration.mean_play())
        if demonstration.agreement(one_line.lines) > _FULL_AGREEMENT:
            return one_line
        goal = _goal(played, demonstration, seed, budget)
        search = LocalSearch(played, goal, seed=seed, budget=budget)
        generator = np.random.default_rng(derive_seed(seed, "races"))
        advance(1)

        search.watch_opponents([one_line])
        found = _first_climbs(search, goal, lines)
        advance(1)

        search.watch_opponents(found)
        ranked = search.race([one_line, *found], generator, share=IMITATION.race_share)
        climbs = [
            Climb(
                start=start,
                most_lines=lines,
                steps=IMITATION.steps,
                step_share=IMITATION.step_share,
            )
            for start in ranked[: IMITATION.climbers]
        ]
        found = search.in_parallel(search.climb, climbs)
        advance(1)

        winner = search.race([one_line, *found], generator, share=IMITATION.final_share)[0]
        return prune(search, winner, generator, share=IMITATION.pruning_share)


def describe(
    played: Matchup, playbook: Playbook, seed: int, budget: Budget
) -> tuple[float, tuple[LineReport, ...]]:
    """Measure a distilled playbook, on fights that it was not fitted to.

    Args:
        played: The matchup, with the agent playing its hero.
        playbook: The imitation.
        seed: Seeds the fights.
        budget: What they may spend.

    Returns:
        The share of the agent's turns on which the playbook agrees, and a report for each line.
    """
    visits = watch(played, watched_turns(budget), derive_seed(seed, "agreement"), budget)
    agreement = Demonstration(visits.fighters, visits.probabilities).agreement(playbook.lines)
    return min(1.0, agreement), report_lines(played, playbook, Evaluator(seed, budget))


def _goal(played: Matchup, demonstration: Demonstration, seed: int, budget: Budget) -> Imitation:
    """Estimate the agent's score, which the playbook is to match along with its moves."""
    fights = budget.scaled(IMITATION.agent_fights)
    result = estimate(played, fights, derive_seed(seed, "target"), budget)
    low, high = result.ci95 or (result.score, result.score)
    return Imitation(demonstration, result.score, margin=(high - low) / 2)


def _first_climbs(search: LocalSearch, goal: Imitation, lines: int) -> list[Playbook]:
    """Fit several playbooks to the agent's moves, and improve each by a short climb."""

    def climb(_number: int, generator: np.random.Generator) -> Playbook:
        plan = Climb(
            start=goal.first_fit(lines, generator),
            most_lines=lines,
            steps=IMITATION.start_steps,
            step_share=IMITATION.start_share,
        )
        return search.climb(plan, generator)

    return search.in_parallel(climb, range(search.scaled(IMITATION.starts)))
