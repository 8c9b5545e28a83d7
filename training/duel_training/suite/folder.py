"""A sweep's folder. What an earlier sweep left there is never replaced."""

import itertools
import warnings
from pathlib import Path

from duel_env.common.errors import InputError, InputWarning
from duel_env.common.text import printable
from duel_env.common.writing import write_csv, write_file
from duel_training.runs.storage import is_vacant, read_model, write_model
from duel_training.suite.cells import Outcome
from duel_training.suite.report import benchmark_page
from duel_training.suite.summary import Benchmark, CellResult, aggregate, variant_words

_FILES = ("results.csv", "report.html", "results.json")
_COLUMNS = (
    "scenario",
    "algo",
    "seed",
    "regret",
    "chain_gap",
    "steps",
    "cpu_seconds",
    "agent_score",
    "chain",
    "chain_score",
    "steps_to_target",
    "cpu_seconds_to_target",
)


def claim(folder: Path) -> Path:
    ours = (folder / "cells").is_dir() or (folder.is_dir() and is_vacant(folder))
    if folder.exists() and not ours:
        raise InputError(f"{printable(str(folder))} exists and is not a sweep: choose another")
    (folder / "cells").mkdir(parents=True, exist_ok=True)
    return folder


def publish(folder: Path, result: Benchmark) -> None:
    """Earlier cells stay in the files, or, if they cannot share a table, move to `earlier/`."""
    if (folder / "results.json").exists():
        try:
            result = _merged(read_model(folder / "results.json", Benchmark), result)
        except InputError as error:
            _set_aside(folder, str(error))
    rows = (
        [
            *(getattr(cell, name) for name in _COLUMNS),
            " ".join(variant_words(cell.settings or {})),
            "exact" if cell.simulated is None else f"simulated, {cell.simulated.interval}",
            cell.playbook_regret,
            cell.playbook and cell.playbook.replace("\n", "; "),
        ]
        for cell in result.cells
    )
    header = [*_COLUMNS, "settings", "method", "playbook_regret", "playbook"]
    write_csv(folder / "results.csv", header, rows)
    write_file(folder / "report.html", benchmark_page(result))
    write_model(folder / "results.json", result)


def _merged(old: Benchmark, new: Benchmark) -> Benchmark:
    def outcome(cell: CellResult) -> object:
        return (
            cell.scenario,
            cell.algo,
            cell.seed,
            *(getattr(cell, n) for n in Outcome.model_fields),
        )

    outcomes = [outcome(cell) for cell in new.cells]
    if not (kept := [cell for cell in old.cells if outcome(cell) not in outcomes]):
        return new
    references = {each.scenario: each for each in (*new.references, *old.references)}
    places = {(cell.scenario, cell.label, cell.seed) for cell in new.cells}
    if (
        (old.observation, old.steps, old.versions) != (new.observation, new.steps, new.versions)
        or any(references[each.scenario] != each for each in new.references)
        or any(c.settings is None or (c.scenario, c.label, c.seed) in places for c in kept)
    ):
        raise InputError("they are of other heroes, steps, observations or code")
    cells = sorted([*kept, *new.cells], key=lambda cell: [*references].index(cell.scenario))
    whole = {"references": [*references.values()], "cells": cells, "aggregates": aggregate(cells)}
    return new.model_copy(update=whole)


def _set_aside(folder: Path, why: str) -> None:
    (earlier := folder / "earlier").mkdir(exist_ok=True)
    number = next(n for n in itertools.count(1) if not any(earlier.glob(f"{n}-*")))
    for name in _FILES:
        if (folder / name).exists():
            (folder / name).rename(earlier / f"{number}-{name}")
    where = printable(str(earlier / f"{number}-*"))
    warnings.warn(f"the results that were here are now {where}: {why}", InputWarning, 4)
