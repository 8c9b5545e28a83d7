"""A run's folder. docs/reference/training.md lists its files.

A run is one training. Its description (`run.json`) is written first, then its checkpoints and its
final weights. The export, which is the step that scores the agent and finds scripts for its hero,
gives its results. A lock keeps the folder to one writer, and a draft is a file that is still being
written.
"""

import hashlib
import itertools
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from duel_env import InputError, Matchup
from duel_env.common.errors import Faults, warn
from duel_env.common.layout import RunFile
from duel_env.common.text import printable
from duel_env.common.writing import PathLike, numbered_names, write_file
from duel_training.runs.description import DuelPlan, RunDescription
from duel_training.runs.migrations import description_from_format_1
from duel_training.runs.results import (
    AnyResults,
    DuelResults,
    Finished,
    LevelResults,
    SelfPlayResults,
    SkirmishResults,
)
from duel_training.runs.storage import (
    MIGRATED_FORMAT,
    is_vacant,
    only_writer,
    read_model,
    remove_drafts,
    write_model,
)

R = TypeVar("R", bound=Finished)

_DESCRIPTION = RunFile.DESCRIPTION


class RunFolder:
    """The paths of a run's files, and its description."""

    def __init__(self, path: Path, description: RunDescription) -> None:
        self.path = path
        self.description = description
        self.weights = path / RunFile.WEIGHTS
        self.results = path / RunFile.RESULTS
        self.report = path / RunFile.REPORT

    @classmethod
    def open(cls, path: PathLike) -> "RunFolder":
        """Read the description of an existing run."""
        if not (Path(path) / _DESCRIPTION).exists():
            raise InputError(f"{printable(str(path))} is not a run: it has no {_DESCRIPTION}")
        stored = read_model(Path(path) / _DESCRIPTION, RunDescription, description_from_format_1)
        return cls(Path(path), stored)

    @classmethod
    def resume(
        cls,
        path: PathLike | None,
        steps: int | None,
        seed: int | None,
        settings: Mapping[str, Any] | None,
    ) -> "RunFolder":
        """Open a run to go on with it, unless its training has been changed."""
        if path is None:
            raise InputError("name the run to resume, with `out=`")
        folder = cls.open(path)
        run = folder.description
        changed = run.settings | json.loads(json.dumps(dict(settings or {})))
        folder.require_unchanged(
            steps=(steps, None if run.stops_early else run.steps),
            seed=(seed, run.seed),
            settings=(changed, run.settings),
        )
        return folder

    @classmethod
    def create(cls, path: PathLike | None, description: RunDescription) -> "RunFolder":
        """Claim an empty or new folder: by default a fresh one under `runs/`."""
        folder = _fresh_folder(description.algo) if path is None else Path(path)
        taken = InputError(
            f"{printable(str(folder))} already exists, and a run never overwrites anything:"
            " choose another folder, or add `resume=True` to go on with the run in it"
        )
        if folder.exists() and not (folder.is_dir() and is_vacant(folder)):
            raise taken
        folder.mkdir(parents=True, exist_ok=True)
        with only_writer(folder):
            if not is_vacant(folder):
                raise taken
            write_model(folder / _DESCRIPTION, description, MIGRATED_FORMAT)
        return cls(folder, description)

    @contextmanager
    def writing(self, resumable: bool = False) -> Iterator[None]:
        """Be the run's only writer. Whatever interrupts the block says how to go on."""
        with only_writer(self.path):
            remove_drafts(self.path)
            try:
                yield
            except (KeyboardInterrupt, OSError) as error:
                if resumable or not self.results.exists():
                    out = printable(str(self.path))
                    error.add_note(f'To go on, train with `resume=True` `out="{out}"`')
                raise

    def require_unchanged(self, **arguments: tuple[Any, Any]) -> None:
        """Refuse to go on with `(given, stored)` arguments that differ. None was not given."""
        faults = Faults()
        for name, (given, stored) in arguments.items():
            if given is not None and given != stored:
                faults.add(f"a run keeps its {name}: leave that out, or start a new run")
        faults.raise_any()

    def require_matchup(self, matchup: Matchup) -> None:
        """Refuse heroes, opponents or rules that are not those of the run."""
        plan = self.description.plan
        given = DuelPlan.of(matchup, observation=plan.observation, max_turns=plan.max_turns)
        self.require_unchanged(
            heroes=((given.hero, given.opponents), (plan.hero, plan.opponents)),
            rules=(given.rules, plan.rules),
        )

    def read_results(self, kind: type[R]) -> R | None:
        """The results, if they are of the latest weights: a stopped run may have been exported."""
        if not self.results.exists():
            return None
        not_stored = {"run": str(self.path), "description": self.description}
        results = read_model(self.results, kind).model_copy(update=not_stored)
        if self.weights.exists() and results.weights_sha256 not in (None, self.weights_sha256):
            return None
        if results.weights_sha256 is not None or results.steps >= self.description.steps:
            return results
        is_of_last_checkpoint = self.last_checkpoint == self.checkpoint(results.steps)
        return results if is_of_last_checkpoint and not self.weights.exists() else None

    def finished_results(self) -> AnyResults:
        """The results of whichever kind of run this is. It is an `InputError` to have none."""
        kind: type[Finished] = SkirmishResults
        if self.description.duel is not None:
            kind = DuelResults
        elif self.description.levels is not None:
            kind = SelfPlayResults if self.description.self_play else LevelResults
        results = self.read_results(kind)
        if results is None:
            told = "has no results for its latest weights yet: finish it with `resume=True`"
            raise InputError(f"{printable(str(self.path))} {told}")
        return cast(AnyResults, results)

    def earlier_results(self, kind: type[R]) -> R | None:
        """The results of the last export, whichever weights it was of."""
        with suppress(InputError):
            return read_model(self.results, kind)
        return None

    def write_for_editing(self, name: RunFile, text: str, earlier: str | None) -> None:
        """Write a file that the user may edit, without losing such an edit.

        If the file holds neither `text` nor `earlier`, which is what we last wrote, it is kept, and
        `text` goes under a numbered name.
        """
        ours = {each.encode() for each in (text, earlier) if each is not None}
        names = numbered_names(self.path / name)
        path = next(each for each in names if not each.exists() or each.read_bytes() in ours)
        write_file(path, text)
        if path.name != name:
            told = f"{printable(str(self.path / name))} may have been edited, so it is kept"
            warn(f"{told}: the new one is {path.name}")

    @property
    def weights_sha256(self) -> str | None:
        return (
            hashlib.sha256(self.weights.read_bytes()).hexdigest() if self.weights.exists() else None
        )

    def checkpoint(self, steps: int) -> Path:
        """The path of the checkpoint at that step."""
        return self.path / RunFile.CHECKPOINTS / f"step-{steps:012d}.pt"

    @property
    def last_checkpoint(self) -> Path | None:
        found = (self.path / RunFile.CHECKPOINTS).glob("step-*.pt")
        return max((p for p in found if re.fullmatch(r"step-\d{12}", p.stem)), default=None)


def _fresh_folder(algo: str) -> Path:
    """Make a new folder under `runs/`, named after the time and the algorithm."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{algo}"
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("runs", stem if number == 1 else f"{stem}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def load_results(run: PathLike) -> AnyResults:
    """Read what a finished run found.

    Args:
        run: The run's folder.

    Returns:
        What its training or its last export returned.

    Raises:
        InputError: If the folder is not a run, is damaged, or has no results for its latest
            weights.
    """
    return RunFolder.open(run).finished_results()
