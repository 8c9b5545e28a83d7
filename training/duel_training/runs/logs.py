"""A run's CSV and TensorBoard logs.

Both are written whole from the rows, which checkpoints hold. So a resumed run's logs have no gap
and no repeat, wherever it was stopped.
"""

import io
import json
from collections.abc import Sequence
from pathlib import Path

from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from duel_env.common.writing import write_csv, write_file
from duel_training.runs.checkpoints import saved_tensors
from duel_training.runs.folder import RunFolder

LogRow = dict[str, float]

STEPS = "time/total_timesteps"
CLOCK = "time/unix"


class Logs:
    def __init__(self, folder: Path, rows: Sequence[LogRow]) -> None:
        self._csv = folder / "progress.csv"
        self._events = folder / "tensorboard" / "events.out.tfevents.duel"
        self._events.parent.mkdir(exist_ok=True)
        header = event_pb2.Event(file_version="brain.Event:2")  # type: ignore[attr-defined]
        write_file(self._events, _records([header]))
        self._written = 0
        self.write(rows)

    def write(self, rows: Sequence[LogRow]) -> None:
        """Bring the files up to `rows`, which only ever grow."""
        names = list(dict.fromkeys([STEPS, *(name for row in rows for name in row)]))
        write_csv(self._csv, names, ([row.get(name) for name in names] for row in rows))
        # Appended, so that a TensorBoard that is already watching sees them.
        with self._events.open("ab") as file:
            file.write(_records([_event(row) for row in rows[self._written :]]))
        self._written = len(rows)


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
