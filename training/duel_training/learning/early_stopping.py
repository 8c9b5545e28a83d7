"""Ending a default run once more steps no longer help.

A level score is not enough to go by: an agent can stay on a plateau for a million steps, and then
leave it. So it must also be near perfect play. The rule reads only the log, which checkpoints hold.
"""

from collections.abc import Callable, Sequence
from statistics import fmean

from duel_training.learning.recipes import CHECKPOINTS
from duel_training.runs.description import RunDescription
from duel_training.runs.logs import STEPS, LogRow

_NEAR, _LEVEL = 0.02, 0.005  # Of score: the most regret, and the most gain in a checkpoint.
_COOLING = 0.4  # Of the steps so far: those in which the learning rate then falls to its end.
_REWARD = "rollout/ep_rew_mean"
_MOST_AS_PLAYED = "eval/score_high"
_SCORE, _OPTIMUM, _END = "stop/score", "stop/optimum", "stop/final_timesteps"


def final_step(run: RunDescription, rows: Sequence[LogRow]) -> int:
    """The step at which the run is to end, as far as its log tells."""
    return next((int(row[_END]) for row in rows if _END in row), run.steps)


def share_left(run: RunDescription, rows: Sequence[LogRow], steps: int) -> float:
    """How far a schedule still has to fall, from 1 to 0. A run that will end early speeds it up."""
    if (settled := next((row for row in rows if _END in row), None)) is None:
        return 1 - steps / run.steps
    start, end = settled[STEPS], settled[_END]
    return (1 - start / run.steps) * (end - steps) / (end - start)


def review(
    run: RunDescription, rows: Sequence[LogRow], optimum: Callable[[], float]
) -> dict[str, float]:
    """The figures to log at a checkpoint, whose own row is last. They may bring the end forward."""
    earlier = [number for number, row in enumerate(rows) if _SCORE in row]
    recent = rows[earlier[-1] + 1 :] if earlier else rows
    rewards = [row[_REWARD] for row in recent if _REWARD in row]
    if not rewards or final_step(run, rows) < run.steps:
        return {}
    figures = {_SCORE: (score := (1 + fmean(rewards)) / 2)}
    if not earlier or abs(score - rows[earlier[-1]][_SCORE]) > _LEVEL:
        return figures
    if score < 1 - _NEAR:  # Else no solve is needed to tell.
        known = [row[_OPTIMUM] for row in rows if _OPTIMUM in row]
        figures[_OPTIMUM] = known[0] if known else optimum()
    reached = int(rows[-1][STEPS]) * CHECKPOINTS // run.steps
    last = reached + max(1, int(_COOLING * reached))
    # Training samples its moves, and the agent plays its likeliest: that alone may wait for ever.
    as_played = rows[-1].get(_MOST_AS_PLAYED, score)
    if min(score, as_played) >= figures.get(_OPTIMUM, 1) - _NEAR and last < CHECKPOINTS:
        figures[_END] = -(-last * run.steps // CHECKPOINTS)
    return figures
