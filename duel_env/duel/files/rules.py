"""Reading a file of house rules, the parts of the duel's rules that a user may change."""

from duel_env.common.language import tr
from duel_env.common.writing import PathLike
from duel_env.duel.rules import Rules, Value, named_rules
from duel_env.parsing.sheets import read_mapping, reading


def load_rules(path: PathLike) -> Rules:
    """Read house rules from a file.

    Args:
        path: A YAML or JSON file of values by rule, as in `armour_rounding: up`. They may all be
            under one key, `rules`.

    Returns:
        A value for any `rules` argument. The rules that the file leaves out have their defaults.

    Raises:
        InputError: If the file cannot be read, a rule is unknown, or a value is not allowed.
    """
    return Rules.of(load_named_rules(path))


def load_named_rules(path: PathLike) -> dict[str, Value]:
    """Only the rules that such a file names, to change those of a run."""
    with reading(path):
        given = read_mapping(path, tr("house rules, as in `armour_rounding: up`"))
        return named_rules(given["rules"] if list(given) == ["rules"] else given)
