"""A sweep's folder. What an earlier sweep left there is never replaced."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from duel_agents.reports.charts import picture_bytes
from duel_env.common.errors import InputError, warn
from duel_env.common.layout import RunFile, SweepFile
from duel_env.common.text import printable
from duel_env.common.writing import PathLike, write_csv, write_file
from duel_training.runs.storage import MIGRATED_FORMAT, is_vacant, read_model, write_model
from duel_training.sweeps.comparison import compare_players
from duel_training.sweeps.comparison_report import comparison_rows
from duel_training.sweeps.curves import curves_chart
from duel_training.sweeps.migrations import results_from_format_1
from duel_training.sweeps.report import (
    cell_rows,
    comparison_picture,
    comparison_table,
    curves_of,
    gap_name,
    point_rows,
    sweep_report,
)
from duel_training.sweeps.results import Benchmark

_PICTURES = {"svg": SweepFile.CURVES_SVG, "pdf": SweepFile.CURVES_PDF}


def is_sweep(folder: Path) -> bool:
    """Whether a sweep has written there. Its results may have been copied without its cells."""
    if (folder / RunFile.DESCRIPTION).exists():
        return False
    return (folder / SweepFile.CELLS).is_dir() or (folder / SweepFile.RESULTS).is_file()


def claim(folder: Path) -> Path:
    """Make the folder of a sweep, unless something else is there."""
    ours = (folder / SweepFile.CELLS).is_dir() or (folder.is_dir() and is_vacant(folder))
    if folder.exists() and not ours:
        raise InputError(f"{printable(str(folder))} exists and is not a benchmark: choose another")
    (folder / SweepFile.CELLS).mkdir(parents=True, exist_ok=True)
    return folder


def load_benchmark(path: PathLike) -> Benchmark:
    """Read the results of a benchmark.

    Args:
        path: Its folder, or a `results.json` such as those in its `earlier/`.

    Returns:
        What `benchmark` or `benchmark_levels` returned.

    Raises:
        InputError: If the path is a run, or has no results of a benchmark that can be read.
    """
    stored = Path(path, SweepFile.RESULTS) if Path(path).is_dir() else Path(path)
    if (stored.parent / RunFile.DESCRIPTION).exists():
        raise InputError(f"{printable(str(path))} is a run, not a benchmark: load_results reads it")
    result = read_model(stored, Benchmark, results_from_format_1)
    return result.model_copy(update={"folder": str(stored.parent)})


def publish(folder: Path, result: Benchmark) -> Benchmark:
    """Write a sweep's files, and return what they now hold.

    Earlier cells stay in them. If any cannot, the earlier files are kept whole in `earlier/`.
    """
    if (folder / SweepFile.RESULTS).exists():
        try:
            old = load_benchmark(folder)
            outdated = result.outdated_in(old)
            result = result.after(old)
            if outdated:
                _set_aside(folder, f"the code of {outdated[0].label} has changed since then")
        except InputError as error:
            _set_aside(folder, str(error))
    _write_rows(folder / SweepFile.TABLE, cell_rows(result))
    if result.references:
        _write_rows(folder / SweepFile.COMPARISON_CSV, comparison_rows(compare_players(result)))
        write_file(folder / SweepFile.COMPARISON_MARKDOWN, comparison_table(result).markdown())
        figure = comparison_picture(result).draw()
        write_file(folder / SweepFile.COMPARISON_PDF, picture_bytes(figure, "pdf"))
    if curves := curves_of(result):
        _write_rows(folder / SweepFile.CURVES, point_rows(result))
        chart = curves_chart(curves, gap_name(result))
        for kind, name in _PICTURES.items():
            write_file(folder / name, picture_bytes(chart, kind))
    write_file(folder / SweepFile.REPORT, sweep_report(result).html())
    write_model(folder / SweepFile.RESULTS, result, MIGRATED_FORMAT)
    return result


def _write_rows(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    header = list(rows[0]) if rows else []
    values = [list(row.values()) for row in rows]
    write_csv(path, header, values, version=MIGRATED_FORMAT)


def _set_aside(folder: Path, why: str) -> None:
    earlier = folder / SweepFile.EARLIER
    earlier.mkdir(exist_ok=True)
    number = next(n for n in itertools.count(1) if not any(earlier.glob(f"{n}-*")))
    for name in SweepFile:
        if (folder / name).is_file():
            (folder / name).rename(earlier / f"{number}-{name}")
    where = printable(str(earlier / f"{number}-*"))
    warn(f"the results that were here are now {where}: {why}")
