"""`results.json`: what a run found. Reports and tables are drawn from this alone."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from duel_agents.scores import Score
from duel_training.runs.description import StoredChain

RowKind: TypeAlias = Literal["baseline", "learned", "solved"]


class Row(BaseModel, frozen=True):
    """A line of the comparison. `result` is simulated; `exact` and `regret` are solved."""

    label: str
    kind: RowKind
    result: Score
    chain: str | None = None
    exact: float | None = None
    regret: float | None = None


class Stage(BaseModel, frozen=True):
    """What one stage of an export reached, as written on the sheet."""

    label: str
    chain: StoredChain
    result: Score


class CurvePoint(BaseModel, frozen=True):
    steps: int
    score: float
    low: float
    high: float
    cut_off: float = 0.0
    exploitability: float | None = None


class StoredCounter(BaseModel, frozen=True):
    opponent: str
    chain: StoredChain
    result: Score


class HeldOut(BaseModel, frozen=True):
    opponent: str
    agent: Score
    chain: Score


class MoveMap(BaseModel, frozen=True):
    """`moves[opponent's mana][mana]`: the agent's likeliest move at given lives."""

    title: str
    manas: list[int]
    opponent_manas: list[int]
    moves: list[list[int]]


class Landscape(BaseModel, frozen=True):
    """`scores[y][x]` of the chains around one: two moves' shares vary, and `rest` makes up."""

    moves: tuple[int, int]
    rest: int
    shares: list[float]
    scores: list[list[float | None]]
    fights: int
    cut_off: float = 0.0  # The largest share in any cell.


class Results(BaseModel, frozen=True):
    """What the runs of both games end with. `run` is the folder, wherever it is now."""

    run: str = Field("", exclude=True)
    title: str
    algo: str
    steps: int
    agent_score: float
    sampled_score: float
    chain_score: float
    rows: list[Row]
    notes: list[str]
    warnings: list[str]
    curve: list[CurvePoint]
    sample_fight: list[str]

    @property
    def fights(self) -> str:
        """How many fights are behind each row."""
        counts = sorted({row.result.fights or 0 for row in self.rows})
        return f"{counts[0]:,}" + " or more" * (len(counts) > 1)

    def to_json(self) -> dict[str, Any]:
        for_pictures = {"sample_fight", "move_maps", "landscape"}
        return {"run": self.run} | self.model_dump(mode="json", exclude=for_pictures)


class DuelResults(Results, frozen=True):
    """A duel run: the `chain` to paste, its `counters`, and the comparison in `rows`."""

    chain: StoredChain
    stages: list[Stage]
    counters: list[StoredCounter]
    held_out: list[HeldOut]
    exploitability: float | None
    move_maps: list[MoveMap]
    landscape: Landscape


class SkirmishResults(Results, frozen=True):
    """A skirmish run: `chains` has, for each ally, its class and the chains to put on its sheet."""

    chains: list[dict[str, str]]
    literal_chains: list[dict[str, str]]
    literal_score: float

    @property
    def chains_by_unit(self) -> list[tuple[str, str]]:
        """Who plays each chain to paste, and the chain."""
        return [
            (f"{ally['name']}{suffix}", ally[field])
            for ally in self.chains
            for field, suffix in (("behaviour", ""), ("pet_behaviour", "'s pets"))
            if field in ally
        ]
