"""The parts of a run's results that every kind of run fills in alike.

A run is one training, with the folder that holds its files. The `_fields` functions give keyword
arguments for the models of `runs/results.py`. The `rows` are the run's comparison table, with a
score for the agent and for each other player.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from duel_agents.policies.models import plays_greedy
from duel_agents.scores import ALIKE, Gain, Score
from duel_training.runs.curve import learning_curve
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import final_step, logged_rows
from duel_training.runs.rows import Label, Row, find_row, score_of


def run_fields(folder: RunFolder, model: Any, *, title: str, warnings: list[str]) -> dict[str, Any]:
    """The fields of `Finished`. A run that fell short of its target gets one more warning."""
    run = folder.description
    steps = model.num_timesteps
    target = final_step(run, logged_rows(folder))
    if steps < target:
        why = "a callback stopped the run" if folder.weights.exists() else "the run is unfinished"
        warnings = [f"{why}: these are the results of step {steps:,} of {target:,}", *warnings]
    return {
        "run": str(folder.path),
        "description": run,
        "title": title,
        "algo": run.algo,
        "steps": steps,
        "stopped_early": target <= steps < run.steps,
        "wrapper": run.wrapper,
        "curve": learning_curve(folder),
        "warnings": warnings,
        "weights_sha256": folder.weights_sha256,
    }


def table_fields(model: Any, rows: Sequence[Row]) -> dict[str, Any]:
    """The fields of `Results` that come from the comparison."""
    agent = agent_score(model, rows)
    sampled = find_row(rows, Label.SAMPLED)  # A model that cannot sample has no such row.
    return {
        "agent_score": agent.score,
        "sampled_score": agent.score if sampled is None else sampled.result.score,
        "rows": list(rows),
    }


def agent_score(model: Any, rows: Sequence[Row]) -> Score:
    """The score of the model as it plays by default: its likeliest move, or else a sampled one."""
    return score_of(rows, Label.AGENT if plays_greedy(model) else Label.SAMPLED)


def is_clearly_above(score: Score, others: Iterable[Score]) -> bool:
    """Whether it beats each of the others by more than sampling error, and by enough to matter."""
    gains = (Gain.between(other, score) for other in others)
    return all(gain.is_clear_rise and gain.value > ALIKE for gain in gains)
