"""Reading a file of house rules."""

from duel_env.common.language import tr
from duel_env.common.writing import PathLike
from duel_env.duel.rules import Rules, Value, named_rules
from duel_env.parsing.sheets import read_mapping, reading


def load_rules(path: PathLike) -> Rules:
    """The house rules in a YAML or JSON file, for any `rules` argument."""
    return Rules.of(load_named_rules(path))


def load_named_rules(path: PathLike) -> dict[str, Value]:
    """Only the rules that such a file names, to change those of a run."""
    with reading(path):
        given = read_mapping(path, tr("house rules, as in `armour_rounding: up`"))
        return named_rules(given["rules"] if list(given) == ["rules"] else given)
