"""A sweep's folder. What an earlier sweep left there is never replaced."""

import itertools
import warnings
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from duel_agents.reports.charts import picture_bytes
from duel_env.common.errors import InputError, InputWarning
from duel_env.common.layout import SweepFile
from duel_env.common.text import printable
from duel_env.common.writing import write_csv, write_file
from duel_training.runs.storage import is_vacant, read_model, write_model
from duel_training.sweeps.curves import curves_chart
from duel_training.sweeps.level_summary import LevelBenchmark
from duel_training.sweeps.report import benchmark_page
from duel_training.sweeps.summary import Benchmark

S = TypeVar("S", Benchmark, LevelBenchmark)

_PICTURES = {"svg": SweepFile.CURVES_SVG, "pdf": SweepFile.CURVES_PDF}


class _Kind(BaseModel):
    difficulty: str | None = None  # Only a sweep on levels has one.


def claim(folder: Path) -> Path:
    ours = (folder / SweepFile.CELLS).is_dir() or (folder.is_dir() and is_vacant(folder))
    if folder.exists() and not ours:
        raise InputError(f"{printable(str(folder))} exists and is not a sweep: choose another")
    (folder / SweepFile.CELLS).mkdir(parents=True, exist_ok=True)
    return folder


def publish(folder: Path, result: S) -> S:
    """Earlier cells stay in the files, or, if they cannot share a table, move to `earlier/`.

    Returns what the files now hold.
    """
    if (stored := folder / SweepFile.RESULTS).exists():
        try:
            if (read_model(stored, _Kind).difficulty is None) != isinstance(result, Benchmark):
                raise InputError("a sweep is either of scenarios or of levels")
            result = result.after(read_model(stored, type(result)))
        except InputError as error:
            _set_aside(folder, str(error))
    header, *rows = result.csv_rows()
    write_csv(folder / SweepFile.TABLE, header, rows)
    points: list[dict[str, object]] = [
        result.csv_key(cell)
        | point.model_dump(exclude={"ci95"})
        | dict(zip(("ci95_low", "ci95_high"), point.ci95, strict=True))
        for cell in result.cells
        for point in cell.curve
    ]
    chart = curves_chart(panels) if (panels := result.curves()) else None
    if chart is not None:
        write_csv(
            folder / SweepFile.CURVES, list(points[0]), [list(each.values()) for each in points]
        )
        for kind, name in _PICTURES.items():
            write_file(folder / name, picture_bytes(chart, kind))
    write_file(folder / SweepFile.REPORT, benchmark_page(result, chart))
    write_model(stored, result)
    return result


def _set_aside(folder: Path, why: str) -> None:
    (earlier := folder / SweepFile.EARLIER).mkdir(exist_ok=True)
    number = next(n for n in itertools.count(1) if not any(earlier.glob(f"{n}-*")))
    for name in SweepFile:
        if (folder / name).is_file():
            (folder / name).rename(earlier / f"{number}-{name}")
    where = printable(str(earlier / f"{number}-*"))
    warnings.warn(f"the results that were here are now {where}: {why}", InputWarning, 4)
