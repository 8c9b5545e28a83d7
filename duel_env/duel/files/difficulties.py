"""Reading a file of ranges for levels."""

from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import Difficulty, read_difficulty
from duel_env.parsing.sheets import read_mapping, reading


def load_difficulty(path: PathLike) -> Difficulty:
    """The ranges in a YAML or JSON file, for any `difficulty` argument."""
    with reading(path):
        expected = "the ranges of levels, as in `hero: {hp: [10, 20]}`"
        return read_difficulty(read_mapping(path, expected))
