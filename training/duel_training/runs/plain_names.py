"""The names under which reports show the policies that results store under other labels.

A stored label is a key, which programs look up in `results.json` and the CSV files, so it never
changes. Only what is shown to a reader is reworded here.
"""

from collections.abc import Sequence

from duel_training.runs.results import StageLabel
from duel_training.runs.rows import Label, Row, given_rows

UNIFORM_RANDOM = "uniform random policy"

_PLAIN_NAMES: dict[str, str] = {
    Label.RANDOM: UNIFORM_RANDOM,
    "even odds": UNIFORM_RANDOM,  # A baseline of a benchmark of self-play.
    Label.SHEET: "hero's own chain",
    Label.IMITATION: "agent's moves as a chain",
    Label.SHEETS: "allies' own chains",
    Label.ALL_OUT: "always attack",
    Label.LITERAL_CHAINS: "agent's moves as chains",
    StageLabel.FREQUENCIES: "agent's moves as a chain",
    StageLabel.FROM_FREQUENCIES: "RL, from the agent's moves",
    StageLabel.FROM_SHEET: "RL, from the hero's own chain",
    StageLabel.FROM_UNIFORM: f"RL, from the {UNIFORM_RANDOM}",
    StageLabel.SEARCH_FROM_RL: "search, from RL's best chain",
}


def plain_name(label: str) -> str:
    """The name to show for one of our own labels. Most are plain already."""
    return _PLAIN_NAMES.get(label, label)


def row_name(row: Row, rows: Sequence[Row]) -> str:
    """The name to show for one of a run's rows. A user's chain keeps its own, whatever that is."""
    # A skirmish's baselines have no `chain`, and `given_rows` knows only the duel's.
    is_users = row.chain is not None and any(row is each for each in given_rows(rows))
    return row.label if is_users else plain_name(row.label)
