"""Reading a difficulty's file: the ranges from which the heroes of levels are generated."""

from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import Difficulty, read_difficulty
from duel_env.parsing.sheets import read_mapping, reading


def load_difficulty(path: PathLike) -> Difficulty:
    """Read your own ranges for levels from a file.

    Args:
        path: A YAML or JSON file with any of the keys `hero`, `opponent` and `without`, as in
            `hero: {hp: [10, 20]}`.

    Returns:
        A value for any `difficulty` argument. It is "easy" if the ranges are just those of "easy".

    Raises:
        InputError: If the file cannot be read, or its ranges are not valid.
    """
    with reading(path):
        expected = "the ranges of levels, as in `hero: {hp: [10, 20]}`"
        return read_difficulty(read_mapping(path, expected))
