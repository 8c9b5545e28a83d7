"""Checking a command's output paths before it starts its work.

A path is refused if it cannot be written, if the command also reads it, or if it is one of the
files that a training run or a benchmark sweep keeps in its folder.
"""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from duel_env.common.errors import InputError
from duel_env.common.language import tr
from duel_env.common.layout import LOCK, RunFile, SweepFile
from duel_env.common.text import printable
from duel_env.common.writing import PathLike

# Each kind of folder, the entry that shows a folder to be of that kind, and all the names in it.
_LAYOUTS = (("run", RunFile.DESCRIPTION, RunFile), ("benchmark", SweepFile.CELLS, SweepFile))
_NUMBER = re.compile(r"-\d+(?=\.\w+$)")  # As in chain-2.txt.


class _Owner(NamedTuple):
    """The run or the sweep that a file belongs to."""

    kind: str
    folder: Path


def check_outputs(
    files: Sequence[PathLike], folders: Iterable[PathLike], inputs: Iterable[PathLike]
) -> None:
    """Raise an InputError if a command's outputs cannot be written, or would destroy something.

    Args:
        files: The files that it will write.
        folders: The folders in which it will write the files of a run or a sweep.
        inputs: What it reads. Anything that is not the path of a file is passed over.
    """
    read = [each for each in inputs if os.path.isfile(each)]  # noqa: PTH113
    require_distinct(files)
    for path in files:
        check_writable(spare_runs(path))
        if any(_same_file(path, other) for other in read):
            raise _refusal(path, tr("the command reads that file"))
    for folder in folders:
        for path in read:
            owner = _owner(path)
            if owner and _same_file(owner.folder, folder) and Path(path).suffix != ".pt":
                raise _refusal(path, tr("the command reads that file; give it a copy"))


def require_distinct(outputs: Sequence[PathLike]) -> None:
    """Refuse two outputs that name one file, however they spell its path."""
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise _refusal(second, tr("another output has that name"))


def check_writable(path: PathLike) -> None:
    """Refuse a folder, a read-only file, and a file whose folder cannot be written to."""
    target = _resolved(path)
    if target.is_dir():
        raise _refusal(path, tr("it is a folder"))
    if Path(path).exists() and not os.access(path, os.W_OK):
        raise _refusal(path, tr("it is read-only"))
    is_device = Path(path).exists() and not Path(path).is_file()
    if not is_device and not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise _refusal(path, tr("no such writable folder"))


def spare_runs(path: PathLike) -> PathLike:
    """Return `path`, or raise an InputError if it is one of the files of a run or a sweep."""
    if owner := _owner(path):
        raise _refusal(
            path,
            tr(
                "that is a file of the {owner} in {folder}",
                owner=owner.kind,
                folder=printable(str(owner.folder)),
            ),
        )
    return path


def _owner(path: PathLike) -> _Owner | None:
    """The run or sweep that keeps a file at `path`, in its folder or in a subfolder of that."""
    target = _resolved(path)
    for folder in target.parents[:2]:
        name = _NUMBER.sub("", target.relative_to(folder).parts[0])
        for kind, mark, names in _LAYOUTS:
            if name in (*names, LOCK) and (folder / mark).exists():
                return _Owner(kind, folder)
    return None


def _resolved(path: PathLike) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it survives a loop of links.


def _same_file(one: PathLike, other: PathLike) -> bool:
    """Whether two paths name one file, which need not exist yet."""
    first = _resolved(one)
    second = _resolved(other)
    if Path(one).exists() and Path(other).exists():
        return Path(one).samefile(other) and not Path(one).is_char_device()
    if first.exists() or second.exists():
        return first == second
    # Neither exists yet, and the disks of Windows and macOS ignore the case of a name.
    return str(first).casefold() == str(second).casefold()


def _refusal(path: PathLike, why: str) -> InputError:
    return InputError(tr("cannot write {path}: {why}", path=printable(str(path)), why=why))
