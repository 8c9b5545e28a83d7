"""A run's CSV and TensorBoard logs.

Both are written whole from the rows, which checkpoints hold. So a resumed run's logs have no gap
and no repeat, wherever it was stopped.
"""

import io
import json
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, Logger
from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from duel_env.common.errors import InputWarning
from duel_env.common.layout import RunFile
from duel_env.common.writing import numbered_names, write_csv
from duel_training.runs.checkpoints import saved_tensors
from duel_training.runs.folder import RunFolder

LogRow = dict[str, float]

STEPS = "time/total_timesteps"
CLOCK = "time/unix"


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
    def __init__(self, folder: Path, rows: Sequence[LogRow]) -> None:
        self._csv = folder / RunFile.LOG
        self._events = folder / RunFile.TENSORBOARD / "events.out.tfevents.duel"
        self._events.parent.mkdir(exist_ok=True)
        header = event_pb2.Event(file_version="brain.Event:2")  # type: ignore[attr-defined]
        self._events.write_bytes(_records([header]))  # In place, since TensorBoard may hold it.
        self._written = 0
        self.write(rows)

    def write(self, rows: Sequence[LogRow]) -> None:
        """Bring the files up to `rows`, which only ever grow."""
        with suppress(PermissionError):  # Excel holds the file: a later write catches up.
            _write_table(self._csv, rows)
        # Appended, so that a TensorBoard that is already watching sees them.
        with self._events.open("ab") as file:
            file.write(_records([_event(row) for row in rows[self._written :]]))
        self._written = len(rows)

    def finish(self, rows: Sequence[LogRow]) -> None:
        """Write the whole table, under another name if the usual one is still held."""
        try:
            _write_table(self._csv, rows)
        except PermissionError:
            spare = next(p for p in numbered_names(self._csv) if p != self._csv and not p.exists())
            _write_table(spare, rows)
            message = f"another program holds {self._csv.name}: the whole log is in {spare.name}"
            warnings.warn(message, InputWarning, stacklevel=2)


def _write_table(path: Path, rows: Sequence[LogRow]) -> None:
    names = list(dict.fromkeys([STEPS, CLOCK, *(name for row in rows for name in row)]))
    write_csv(path, names, ([row.get(name) for name in names] for row in rows))


def _event(row: LogRow) -> object:
    summary = summary_pb2.Summary()  # type: ignore[attr-defined]
    for name, value in row.items():
        if name not in (STEPS, CLOCK):
            summary.value.add(tag=name, simple_value=value)
    return event_pb2.Event(wall_time=row[CLOCK], step=int(row[STEPS]), summary=summary)  # type: ignore[attr-defined]


def _records(events: list[object]) -> bytes:
    data = io.BytesIO()
    for event in events:
        RecordWriter(data).write(event.SerializeToString())  # type: ignore[attr-defined]
    return data.getvalue()


def logged_rows(folder: RunFolder) -> list[LogRow]:
    """The log, as of the last checkpoint."""
    if folder.last_checkpoint is None:
        return []
    with saved_tensors(folder.last_checkpoint) as saved:
        return list(json.loads(saved["log"]))
