"""The table in a run's results, which has a row for each player that the agent is compared with.

A player is anything that chooses moves. A chain is a policy of fixed move probabilities, and a
playbook is a short list of if-then lines. The sheet's chain is the hero's own, and the exported one
is the best that the run met. A "lossy" chain only copies how often the agent makes each move. A
skirmish is a fight between teams, and there "all out" only attacks.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from duel_agents.scores import Score
from duel_env import Move
from duel_training.runs.fields import Share, StoredScore

RowKind: TypeAlias = Literal["baseline", "learned", "searched", "solved"]


class Label(StrEnum):
    """The label of each of our own rows, which is also its key for `find_row`."""

    RANDOM = "random play"
    SHEET = "sheet's chain"
    ALWAYS_ATTACK = "always attack"
    ALWAYS_DEFEND = "always defend"
    ALWAYS_CHARGE = "always charge"
    ALWAYS_FIREBALL = "always fireball"
    IMITATION = "frequency chain (lossy)"
    LEARNED_CHAIN = "chain from RL"
    PLAYBOOK = "agent's playbook"
    SAMPLED = "agent (sampled)"
    AGENT = "agent (greedy)"
    EXPORTED = "exported chain"
    BEST_CHAIN = "best chain found"
    BEST_RESPONSE = "best response"
    BEST_ON_A_GRID = "best play found (grid)"
    # Only a skirmish has these.
    SHEETS = "sheets' chains"
    ALL_OUT = "all out"
    LITERAL_CHAINS = "literal chains (lossy)"
    EXPORTED_CHAINS = "exported chains"


ONE_MOVE_LABELS = {move: Label[f"ALWAYS_{move.name}"] for move in Move}
_DUEL_BASELINES = (Label.RANDOM, Label.SHEET, *ONE_MOVE_LABELS.values())
_BASELINES = (*_DUEL_BASELINES, Label.SHEETS, Label.ALL_OUT)


class Row(BaseModel, frozen=True):
    """One policy in the table of a run's results.

    Attributes:
        label: One of our own labels, such as "exported chain", or the name that you gave to a
            chain.
        kind: "baseline", "learned", "searched" or "solved". Your own chains are baselines.
        result: Its score.
        chain: Its chain, if it is one.
        exact: Its exact score with no turn limit, if the matchup was solved.
        regret: The best response's score minus `exact`.
    """

    label: str
    kind: RowKind
    result: StoredScore
    chain: str | None = None
    exact: Share | None = None
    regret: float | None = Field(default=None, ge=-1, le=1)


def find_row(rows: Sequence[Row], label: str) -> Row | None:
    """Our own row with this label, if the table has it.

    A user's chain may take any label. But it is a baseline, and is listed after our baselines.
    """
    for row in rows:
        if row.label == label and (row.kind != "baseline" or label in _BASELINES):
            return row
    return None


def score_of(rows: Sequence[Row], label: Label) -> Score:
    """The score in one of our own rows, which the table must have."""
    row = find_row(rows, label)
    if row is None:
        raise KeyError(label)
    return row.result


def given_rows(rows: Sequence[Row]) -> list[Row]:
    """The rows of the user's chains, in the table of a duel run."""
    ours = [find_row(rows, label) for label in _DUEL_BASELINES]
    baselines = (row for row in rows if row.kind == "baseline")
    return [row for row in baselines if not any(row is each for each in ours)]
