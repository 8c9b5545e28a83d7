"""What the end of a run makes of its log and its comparison, in either game."""

from collections.abc import Hashable, Iterable
from enum import Enum, auto
from typing import Any, TypeAlias

from duel_agents.budget import Budget
from duel_agents.policies.models import plays_greedy
from duel_agents.scores import ALIKE, Gain, Score
from duel_training.learning.early_stopping import final_step
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import ON_VALIDATION, STEPS, LogRow, logged_rows
from duel_training.runs.results import CurvePoint, Row, Stage

_FULL_RUN, _LEAST_EFFORT = 500_000, 0.1


class RowKey(Enum):
    """The rows that later steps look up. A label won't do: a user's chain may take any."""

    IMITATION = auto()
    LEARNED_CHAIN = auto()
    PLAYBOOK = auto()
    EXPORTED = auto()
    SAMPLED = auto()
    AGENT = auto()
    BEST_RESPONSE = auto()


Comparison: TypeAlias = dict[Hashable, Row]  # In the table's order.


def curve_row(score: Score) -> dict[str, float]:
    low, high = score.ci95 or (score.score, score.score)
    row = {"eval/score": score.score, "eval/score_low": low, "eval/score_high": high}
    return row | {"eval/cut_off": score.cut_off or 0.0}


def scored_rows(rows: Iterable[LogRow]) -> list[LogRow]:
    """The rows with a point of the curve. A callback may log an `eval/score` of its own."""
    return [row for row in rows if "eval/score_low" in row]


def learning_curve(folder: RunFolder) -> list[CurvePoint]:
    on_levels = folder.description.levels is not None
    return [
        CurvePoint(
            steps=int(row[STEPS]),
            score=row["eval/score"],
            low=row["eval/score_low"],
            high=row["eval/score_high"],
            cut_off=row.get("eval/cut_off", 0.0),
            exploitability=row.get("eval/exploitability"),
            mean_exploitability=row.get("eval/mean_exploitability"),
            regret=row.get("eval/regret") if on_levels else None,
            split=("validation" if ON_VALIDATION in row else "test") if on_levels else None,
        )
        for row in scored_rows(logged_rows(folder))
    ]


def describe_run(folder: RunFolder, title: str, model: Any, warnings: list[str]) -> dict[str, Any]:
    """The fields that the results of every finished run have."""
    steps, target = model.num_timesteps, final_step(folder.description, logged_rows(folder))
    if steps < target:
        why = "a callback stopped the run" if folder.weights.exists() else "the run is unfinished"
        warnings = [f"{why}: these are the results of step {steps:,} of {target:,}", *warnings]
    return {
        "run": str(folder.path),
        "title": title,
        "algo": folder.description.algo,
        "steps": steps,
        "stopped_early": target <= steps < folder.description.steps,
        "curve": learning_curve(folder),
        "warnings": warnings,
        "weights_sha256": folder.weights_sha256,
    }


def summarise(model: Any, rows: Comparison) -> dict[str, Any]:
    """The fields of `Results` that come from a comparison."""
    return {
        "agent_score": _agent_row(model, rows).result.score,
        "sampled_score": rows.get(RowKey.SAMPLED, _agent_row(model, rows)).result.score,
        "rows": list(rows.values()),
    }


def outclasses(model: Any, rows: Comparison, chains: Iterable[Row | Stage]) -> bool:
    """Whether the agent is clearly above all the chains."""
    gains = (Gain.between(row.result, _agent_row(model, rows).result) for row in chains)
    return all(gain.is_clear_rise and gain.value > ALIKE for gain in gains)


def _agent_row(model: Any, rows: Comparison) -> Row:
    return rows[RowKey.AGENT if plays_greedy(model) else RowKey.SAMPLED]


def on_long_fights(budget: Budget, steps: int) -> Budget:
    """The budget of a run on long fights: a short one should not wait for as many of them."""
    return budget.but(patience=budget.patience * min(1.0, max(_LEAST_EFFORT, steps / _FULL_RUN)))
