"""Reading a file of ranges for levels."""

from collections.abc import Mapping
from pathlib import Path

from duel_env.common.errors import InputError
from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import Difficulty, read_difficulty
from duel_env.parsing.documents import parse_json, parse_yaml
from duel_env.parsing.sheets import read_text_file, reading, without_format


def load_difficulty(path: PathLike) -> Difficulty:
    """The ranges in a YAML or JSON file, for any `difficulty` argument."""
    with reading(path):
        parse = parse_json if Path(path).suffix.lower() == ".json" else parse_yaml
        if not isinstance(document := parse(read_text_file(path)), Mapping):
            raise InputError("expected the ranges of levels, as in `hero: {hp: [10, 20]}`")
        return read_difficulty(without_format(document))
