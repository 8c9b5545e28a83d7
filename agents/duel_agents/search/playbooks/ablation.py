"""Measuring what each line of a playbook does for it."""

from math import hypot

import numpy as np

from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.scores import Score
from duel_agents.search.playbooks.edits import shorter_edits
from duel_agents.search.playbooks.results import LineReport
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.visits import watch
from duel_env import Matchup, Playbook
from duel_env.common.seeds import derive_seed
from duel_env.duel.playbooks.playbook import lines_in

_WATCHED_TURNS, _FIGHTS = 200_000, 100_000


def report_lines(
    matchup: Matchup, playbook: Playbook, evaluator: Evaluator
) -> tuple[LineReport, ...]:
    played, budget = matchup.played_by(playbook), evaluator.budget
    seed = derive_seed(evaluator.seed, "lines")
    fighters = watch(played, budget.scaled(_WATCHED_TURNS), seed, budget).fighters
    counts = np.bincount(lines_in(playbook, fighters), minlength=len(playbook.lines))
    shares = (counts / counts.sum()).tolist()
    if len(shares) == 1:
        return (LineReport(str(playbook), 1.0),)

    def score(each: Playbook) -> Score:
        with evaluator.unless_too_slow():
            if evaluator.solves:
                return evaluator.solve(matchup.played_by(each))
        return estimate(matchup.played_by(each), budget.scaled(_FIGHTS), seed, budget)

    whole, *others = map(score, [playbook, *map(Playbook, shorter_edits(playbook.lines))])
    return tuple(
        LineReport(str(line), share, whole.score - other.score, _interval(whole, other))
        for line, share, other in zip(playbook.lines, shares, others, strict=True)
    )


def _interval(whole: Score, without: Score) -> tuple[float, float] | None:
    """Newcombe's, from the two scores' own. Their common random numbers only make it safer."""
    if whole.ci95 is None and without.ci95 is None:
        return None
    (low, high), (least, most) = (each.ci95 or (each.score,) * 2 for each in (whole, without))
    cost = whole.score - without.score
    return (
        cost - hypot(whole.score - low, most - without.score),
        cost + hypot(high - whole.score, without.score - least),
    )
