"""A run's learning curve: its points as figures of the log, and reading them back.

The log is a list of rows, each a dict of logged figures. A point is a quick evaluation: a score
(wins plus half the draws), its 95% interval, and the share of the fights that were cut off. A run
on levels, which are generated duels, also has the set that the point was scored on.
"""

from collections.abc import Iterable

from duel_agents.evaluation.levels.sets import Split
from duel_agents.scores import Score
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import ON_VALIDATION, STEPS, LogRow, logged_rows
from duel_training.runs.results import CurvePoint


def curve_row(score: Score) -> LogRow:
    """The figures to log for a point of the curve."""
    low, high = score.ci95 or (score.score, score.score)
    return {
        "eval/score": score.score,
        "eval/score_low": low,
        "eval/score_high": high,
        "eval/cut_off": score.cut_off or 0.0,
    }


def scored_rows(rows: Iterable[LogRow]) -> list[LogRow]:
    """The rows with a point of the curve. A callback may log an `eval/score` of its own."""
    return [row for row in rows if "eval/score_low" in row]


def learning_curve(folder: RunFolder) -> list[CurvePoint]:
    """The run's curve, as of its last checkpoint."""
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
            split=_split_of(row) if on_levels else None,
        )
        for row in scored_rows(logged_rows(folder))
    ]


def _split_of(row: LogRow) -> Split:
    return "validation" if ON_VALIDATION in row else "test"
