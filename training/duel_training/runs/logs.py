"""A run's CSV and TensorBoard logs.

Both are written whole from the rows, which checkpoints hold. So a resumed run's logs have no gap
and no repeat, wherever it was stopped.

A run is one training, and a row is the numbers of one dump of SB3's logger, by name.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, Logger
from torch.utils.tensorboard import SummaryWriter

from duel_env.common.errors import warn
from duel_env.common.layout import RunFile
from duel_env.common.writing import numbered_names, write_csv
from duel_training.runs.checkpoints import saved_tensors
from duel_training.runs.description import RunDescription
from duel_training.runs.folder import RunFolder

LogRow = dict[str, float]

STEPS = "time/total_timesteps"
CLOCK = "time/unix"
ON_VALIDATION = "eval/on_validation"  # On levels. A row without it was scored on the test set.
EARLY_END = "stop/final_timesteps"  # In the row at which a run decided to stop early, if it did.


class RowWriter(KVWriter):
    """An output of SB3's logger, which hands the numbers of each dump to `add_row`."""

    def __init__(self, add_row: Callable[[LogRow], None]) -> None:
        self._add_row = add_row
        self._logger: Logger | None = None

    def attach(self, logger: Logger) -> None:
        if self not in logger.output_formats:
            self.detach()
            logger.output_formats.append(self)
            self._logger = logger

    def detach(self) -> None:
        if self._logger is not None and self in self._logger.output_formats:
            self._logger.output_formats.remove(self)

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0
    ) -> None:
        numbers = {}
        for name, value in key_values.items():
            if not {"csv", "tensorboard"} <= set(key_excluded.get(name) or ()):
                with suppress(TypeError, ValueError):  # A callback may record text, or a picture.
                    numbers[name] = float(value)
        if numbers:
            self._add_row(numbers)

    def close(self) -> None:
        pass


class Logs:
    """The CSV file and the TensorBoard writer of a run's folder, starting from `rows`."""

    def __init__(self, folder: Path, rows: Sequence[LogRow]) -> None:
        self._csv = folder / RunFile.LOG
        # TensorBoard drops what an earlier attempt logged from that step on.
        self._board: Any = SummaryWriter(str(folder / RunFile.TENSORBOARD), purge_step=0)
        self._written = 0
        self.write(rows)

    def write(self, rows: Sequence[LogRow]) -> None:
        """Bring the files up to `rows`, which only ever grow."""
        with suppress(PermissionError):  # Excel holds the file: a later write catches up.
            _write_table(self._csv, rows)
        for row in rows[self._written :]:
            for name in row.keys() - {STEPS, CLOCK}:
                self._board.add_scalar(name, row[name], int(row[STEPS]), row[CLOCK])
        self._board.flush()
        self._written = len(rows)

    def close(self) -> None:
        self._board.close()

    def finish(self, rows: Sequence[LogRow]) -> None:
        """Write the whole table, under another name if the usual one is still held."""
        try:
            _write_table(self._csv, rows)
        except PermissionError:
            spare = next(p for p in numbered_names(self._csv) if p != self._csv and not p.exists())
            _write_table(spare, rows)
            message = f"another program holds {self._csv.name}: the whole log is in {spare.name}"
            warn(message)


def _write_table(path: Path, rows: Sequence[LogRow]) -> None:
    names = list(dict.fromkeys([STEPS, CLOCK, *(name for row in rows for name in row)]))
    write_csv(path, names, ([row.get(name) for name in names] for row in rows))


def logged_rows(folder: RunFolder) -> list[LogRow]:
    """The log, as of the last checkpoint."""
    if folder.last_checkpoint is None:
        return []
    with saved_tensors(folder.last_checkpoint) as saved:
        return list(json.loads(saved["log"]))


def final_step(run: RunDescription, rows: Sequence[LogRow]) -> int:
    """The step at which the run is to end, as far as its log tells."""
    return next((int(row[EARLY_END]) for row in rows if EARLY_END in row), run.steps)
