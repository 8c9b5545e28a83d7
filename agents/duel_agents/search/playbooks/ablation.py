"""Measuring what each line of a playbook does for it, by scoring the playbook without that line.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. Its last line is `else`. A line's cost is the score that is lost when it is removed. A score
is the chance of a win, plus half that of a draw.
"""

from math import hypot

from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.scores import Score
from duel_agents.search.playbooks.edits import shorter_edits
from duel_agents.search.playbooks.results import LineReport
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.visits import count_lines
from duel_env import Matchup, Playbook
from duel_env.common.seeds import derive_seed

_WATCHED_TURNS = 200_000  # To count how often each line applies.
_FIGHTS = 100_000  # For each score that is not exact.


def report_lines(
    matchup: Matchup, playbook: Playbook, evaluator: Evaluator
) -> tuple[LineReport, ...]:
    """Measure how often each line applies, and the score that is lost without it.

    Args:
        matchup: Who fights.
        playbook: What the hero plays.
        evaluator: Has the seed and the budget, and says whether scores are exact.

    Returns:
        A report for each line, in their order.
    """
    budget = evaluator.budget
    seed = derive_seed(evaluator.seed, "lines")
    counts = count_lines(matchup, playbook, budget.scaled(_WATCHED_TURNS), seed, budget)
    shares = (counts / counts.sum()).tolist()
    if len(shares) == 1:
        return (LineReport(str(playbook), share=1.0),)

    def score(each: Playbook) -> Score:
        played = matchup.played_by(each)
        with evaluator.unless_too_slow():
            if evaluator.solves:
                return evaluator.solve(played)
        return estimate(played, budget.scaled(_FIGHTS), seed, budget)

    whole = score(playbook)
    reports = []
    for line, share, rest in zip(
        playbook.lines, shares, shorter_edits(playbook.lines), strict=True
    ):
        without = score(Playbook(rest))
        cost = whole.score - without.score
        interval = _cost_interval(whole, without)
        reports.append(LineReport(str(line), share=share, cost=cost, cost_ci95=interval))
    return tuple(reports)


def _cost_interval(whole: Score, without: Score) -> tuple[float, float] | None:
    """Newcombe's confidence interval for a difference, from those of the two scores.

    It takes them to be independent. Their common random numbers only make it safer.
    """
    if whole.ci95 is None and without.ci95 is None:
        return None
    whole_low, whole_high = whole.ci95 or (whole.score, whole.score)
    without_low, without_high = without.ci95 or (without.score, without.score)
    cost = whole.score - without.score
    return (
        cost - hypot(whole.score - whole_low, without_high - without.score),
        cost + hypot(whole_high - whole.score, without.score - without_low),
    )
