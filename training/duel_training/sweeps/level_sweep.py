"""Planning a sweep on levels, and gathering its results."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_env import InputError
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.writing import PathLike
from duel_env.duel.levels import Levels
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.learning.recipes import LEVEL_RECIPES, choose_settings
from duel_training.runs.description import MOST_STEPS
from duel_training.sweeps.folder import publish
from duel_training.sweeps.jobs import Failure, Job
from duel_training.sweeps.level_cells import (
    SCORED_TRAINING_LEVELS,
    Baselines,
    BaselinesJob,
    LevelCell,
    LevelOutcome,
    Optima,
    OptimaJob,
)
from duel_training.sweeps.level_summary import LevelBenchmark, LevelCellResult
from duel_training.sweeps.provenance import made_by, versions
from duel_training.sweeps.running import (
    PLUG_IN_STEPS,
    answered,
    list_seeds,
    list_variants,
)
from duel_training.sweeps.summary import FailedCell

DEFAULT_FOLDER = "runs/benchmark-levels"


def benchmark_levels(
    difficulty: str = "hard",
    algorithms: Sequence[str] | None = None,
    seeds: int | Sequence[int] = 3,
    *,
    start_level: int = 0,
    num_levels: int | Sequence[int] = 0,
    observation: str = "relative",
    steps: int | None = None,
    settings: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    out: PathLike = DEFAULT_FOLDER,
    workers: int | None = None,
    cluster: str | None = None,
    executor: Executor | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> LevelBenchmark:
    """Train every algorithm, by default "ppo", on levels, and score each on the test set.

    Several `num_levels` are compared. With a limited number, the first 100 are solved too, for
    the regret in training. The result has the cells of earlier sweeps in `out` too. The rest
    is as for `benchmark`.
    """
    require_choice("observation", observation, OBSERVATION_KINDS)
    if steps is not None:
        require_whole("steps", steps, 1, MOST_STEPS)
    counts = num_levels if isinstance(num_levels, Sequence) else [num_levels]
    if not (ranges := [Levels(difficulty, start_level, count) for count in counts]):
        raise InputError("num_levels needs at least one number")
    budget = budget.but(workers=workers)
    shared: dict[str, Any] = {"budget": budget.but(workers=1), "release": made_by()}
    references: list[Job] = [BaselinesJob(difficulty=difficulty, **shared)]
    if limited := max(min(each.num_levels, SCORED_TRAINING_LEVELS) for each in ranges):
        references.append(OptimaJob(levels=replace(ranges[0], num_levels=limited), **shared))
    cells: dict[str, LevelCell] = {}
    algos = [algorithms] if isinstance(algorithms, str) else algorithms or ["ppo"]
    for algo, variant, levels in product(algos, list_variants(settings), ranges):
        own: dict[str, Any] = shared | {
            "algo": algo,
            "release": made_by(algo),
            "settings": variant,
        }
        own |= {"levels": levels, "observation": observation}
        for seed in list_seeds(seeds):
            cell = LevelCell(**own, steps=_plan_steps(algo, steps, variant), seed=seed)
            cells[cell.file_name] = cell
    with answered([*references, *cells.values()], out, budget, cluster, executor) as answers:
        found = [answers[job.file_name] for job in references]
        outcomes = [(cell, answers[name]) for name, cell in cells.items()]
        return publish(Path(out), _gather(difficulty, found, outcomes, Path(out)))


def _plan_steps(algo: str, steps: int | None, settings: Mapping[str, Any]) -> int:
    if ":" in algo:
        return steps or PLUG_IN_STEPS
    require_choice("algorithm for levels", algo, [*LEVEL_RECIPES, "module:function"])
    choose_settings(algo, steps := steps or LEVEL_RECIPES[algo].steps, settings)  # To refuse now.
    return steps


def _gather(
    difficulty: str,
    references: Sequence[BaseModel],
    cells: Sequence[tuple[LevelCell, BaseModel]],
    folder: Path,
) -> LevelBenchmark:
    done = []
    failed = [
        FailedCell(algo="a reference", scenario=f"{difficulty} levels", seed=0, **dict(answer))
        for answer in references
        if isinstance(answer, Failure)
    ]
    for cell, answer in cells:
        named = cell.model_dump(mode="json", include={"algo", "seed", "settings"})
        if isinstance(answer, LevelOutcome):
            named |= {"levels": cell.levels, "observation": cell.observation}
            named |= {"planned_steps": cell.steps, "mean_regret": answer.test.mean_regret}
            done.append(LevelCellResult(**named, **dict(answer)))
        else:
            failed.append(FailedCell(**named, scenario=str(cell.levels), **dict(answer)))
    return LevelBenchmark(
        folder=str(folder),
        difficulty=difficulty,
        versions=versions(),
        baselines=next((each for each in references if isinstance(each, Baselines)), None),
        training_optima=next((each.optima for each in references if isinstance(each, Optima)), {}),
        cells=done,
        failures=failed,
    ).summed_up()
