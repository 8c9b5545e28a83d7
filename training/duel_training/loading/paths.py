"""Finding the run that a path names. This loads no PyTorch, so a wrong path is refused at once.

A run is one training, with the folder that holds its files. Its checkpoints are `.pt` files in that
folder's `checkpoints/`.
"""

from pathlib import Path

from duel_env import InputError
from duel_env.common.text import printable
from duel_training.runs.folder import RunFolder


def find_run(name: str) -> tuple[RunFolder, Path | None]:
    """A run by its folder, or by one of its checkpoints, which is then returned too."""
    path = Path(name)
    if not path.is_file():
        return RunFolder.open(path), None
    if path.resolve().suffix != ".pt":
        raise InputError(f"{printable(name)} is not a run, a run's checkpoint or an SB3 zip")
    folder = path.resolve().parent
    return RunFolder.open(folder.parent if folder.name == "checkpoints" else folder), path
