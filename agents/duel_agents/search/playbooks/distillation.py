"""From any agent to a playbook that imitates it."""

from typing import Any, Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_LINES, MOST_LINES, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.search.playbooks.ablation import report_lines
from duel_agents.search.playbooks.imitation import Demonstration, Imitation, watched_turns
from duel_agents.search.playbooks.local_search import Climb, Search
from duel_agents.search.playbooks.pruning import prune
from duel_agents.search.playbooks.results import Distilled, LineReport
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup, Playbook
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments
from duel_env.duel.playbooks.playbook import always

_AGENT_FIGHTS = 20_000
_ALL_BUT_ROUNDING = 1 - 1e-6
_STARTS = 4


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
    """A playbook of at most `lines` lines, counting `else`, that plays as `agent` does.

    Each line plays what the agent plays where that line applies. The tests are chosen to stay
    near the agent in its moves and in its score, so a weak agent gives a weak playbook. The agent
    and the keywords are as for `evaluate`.
    """
    lines = require_whole("lines", lines, 1, MOST_LINES)
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(None)
    budget = budget.but(max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    evaluator = Evaluator.for_job(matchup, method, 1, require_whole("seed", seed, 0), budget)
    if player is None or isinstance(player, Chain):
        player = always(player or matchup.hero.behaviour)
    playbook = imitate(matchup.played_by(player), lines, seed, budget)
    details = describe(matchup.played_by(player), playbook, seed, budget)
    return Distilled(playbook, evaluator.score(matchup.played_by(playbook)), *details)


def imitate(played: Matchup, lines: int, seed: int, budget: Budget) -> Playbook:
    """`played` has the agent in its first seat."""
    if isinstance(own := played.pairings[0].policy, Playbook) and len(own.lines) <= lines:
        return own
    with progress("Distilling a playbook", 4) as advance:
        shown = Demonstration.of(played, seed, budget)
        if shown.agreement((plainest := always(shown.mean_play())).lines) > _ALL_BUT_ROUNDING:
            return plainest
        score = estimate(played, budget.scaled(_AGENT_FIGHTS), derive_seed(seed, "target"), budget)
        goal = Imitation(shown, score.score, float(np.ptp(score.ci95 or 0)) / 2)
        search = Search(played, goal, seed, budget)
        known, generator = [plainest], np.random.default_rng(derive_seed(seed, "races"))
        advance(1)

        def start(_: int, generator: np.random.Generator) -> Playbook:
            fitted = goal.first_fit(lines, generator)
            return search.climb(Climb(fitted, lines, 3, 0.004), generator)

        search.watch_opponents(known)
        found = search.each(start, range(search.scaled(_STARTS)))
        advance(1)
        search.watch_opponents(found)
        ranked = search.race(known + found, 0.02, 0, generator)
        found = search.each(search.climb, [Climb(each, lines, 4, 0.01) for each in ranked[:2]])
        advance(1)
        return prune(search, search.race(known + found, 0.03, 0, generator)[0], 0.01, generator)


def describe(
    played: Matchup, playbook: Playbook, seed: int, budget: Budget
) -> tuple[float, tuple[LineReport, ...]]:
    """A playbook's agreement with the agent in `played`, and the reports of its lines."""
    visits = watch(played, watched_turns(budget), derive_seed(seed, "agreement"), budget)
    agreement = Demonstration(visits.fighters, visits.probabilities).agreement(playbook.lines)
    return min(1.0, agreement), report_lines(played, playbook, Evaluator(seed, budget))
