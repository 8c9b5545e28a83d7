"""Ending a default run once more steps no longer help.

A flat score is not enough to go by: an agent can stay on a plateau for a million steps, and then
leave it. So it must also be near perfect play. The rule reads only the log, which checkpoints hold.

A default run is one whose steps the user did not set. `review` is called at its evenly spaced
checkpoints, and the log's rows are dicts of logged figures. A run that is to stop does not end at
once: it takes some more steps, in which `share_left` brings its schedules to their end. Regret is
the score of perfect play minus the player's.
"""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

from duel_training.learning.recipes import CHECKPOINTS
from duel_training.runs.description import RunDescription
from duel_training.runs.logs import EARLY_END, STEPS, LogRow, final_step

_MOST_REGRET = 0.02  # An agent within this of the optimum is near perfect play.
_MOST_CHANGE = 0.005  # A score is flat if it moves by no more between two checkpoints.
_COOLING = 0.4  # The steps taken after the decision to stop, as a part of those before it.

# Keys of the log's rows.
_REWARD = "rollout/ep_rew_mean"
_MOST_AS_PLAYED = "eval/score_high"  # The top of the evaluation's confidence interval.
_SCORE = "stop/score"
_OPTIMUM = "stop/optimum"


def share_left(run: RunDescription, rows: Sequence[LogRow], steps: int) -> float:
    """How far a schedule still has to fall, from 1 to 0. A run that will end early speeds it up."""
    decision = next((row for row in rows if EARLY_END in row), None)
    if decision is None:
        return 1 - steps / run.steps
    start = decision[STEPS]
    end = decision[EARLY_END]
    return (1 - start / run.steps) * (end - steps) / (end - start)


def review(run: RunDescription, rows: Sequence[LogRow], optimum: Callable[[], float]) -> LogRow:
    """Decide at a checkpoint whether to bring the end forward.

    Args:
        run: It gives the most steps.
        rows: The log, with this checkpoint's own row last.
        optimum: Gives the best score that can be expected. A run calls it at most once.

    Returns:
        The figures to add to that row. `EARLY_END` is among them if the run is to stop early.
    """
    reviewed = [number for number, row in enumerate(rows) if _SCORE in row]
    recent = rows[reviewed[-1] + 1 :] if reviewed else rows
    rewards = [row[_REWARD] for row in recent if _REWARD in row]
    if not rewards or final_step(run, rows) < run.steps:
        return {}
    score = (1 + fmean(rewards)) / 2  # A reward goes from -1 to 1.
    figures = {_SCORE: score}
    if not reviewed or abs(score - rows[reviewed[-1]][_SCORE]) > _MOST_CHANGE:
        return figures

    if score < 1 - _MOST_REGRET:  # Else no solve is needed to tell.
        known = [row[_OPTIMUM] for row in rows if _OPTIMUM in row]
        figures[_OPTIMUM] = known[0] if known else optimum()
    # Training samples its moves. The final agent is greedy, and may stall where sampling does not.
    as_played = rows[-1].get(_MOST_AS_PLAYED, score)
    is_near_optimum = min(score, as_played) >= figures.get(_OPTIMUM, 1) - _MOST_REGRET

    this_checkpoint = int(rows[-1][STEPS]) * CHECKPOINTS // run.steps
    last_checkpoint = this_checkpoint + max(1, int(_COOLING * this_checkpoint))
    if is_near_optimum and last_checkpoint < CHECKPOINTS:
        figures[EARLY_END] = math.ceil(last_checkpoint * run.steps / CHECKPOINTS)
    return figures
