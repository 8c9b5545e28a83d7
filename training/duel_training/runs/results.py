"""`results.json`: what a run found. Reports and tables are drawn from this alone."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, Field, model_validator

from duel_agents.budget import DEFAULT_LINES, MOST_LINES
from duel_agents.evaluation.levels.exploitability import Exploitability
from duel_agents.evaluation.levels.regret import LevelScores
from duel_agents.evaluation.levels.sets import Split
from duel_agents.scores import Score
from duel_agents.search.chains.outlook import Outlook
from duel_agents.search.playbooks.results import LineReport
from duel_env import Move
from duel_env.duel.difficulty import read_difficulty
from duel_env.duel.levels import LAST_LEVEL
from duel_training.runs.description import RunDescription, StoredChain, StoredPlaybook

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


class StageLabel(StrEnum):
    """The ways by which a duel run reaches a chain, in the order in which it tries them."""

    FREQUENCIES = "move frequencies"
    FROM_FREQUENCIES = "chain policy from the frequencies"
    FROM_SHEET = "chain policy from the sheet"
    FROM_UNIFORM = "chain policy from even odds"
    SEARCH = "search on the simulator"
    SEARCH_FROM_RL = "search from the best chain policy"
    LONGER_SEARCH = "longer search"


ONE_MOVE_LABELS = {move: Label[f"ALWAYS_{move.name}"] for move in Move}
_DUEL_BASELINES = (Label.RANDOM, Label.SHEET, *ONE_MOVE_LABELS.values())
_BASELINES = (*_DUEL_BASELINES, Label.SHEETS, Label.ALL_OUT)

Share = Annotated[float, Field(ge=-1e-6, le=1 + 1e-6)]
Count = Annotated[int, Field(ge=0, le=10**15)]
MoveNumber = Annotated[int, Field(ge=0, lt=len(Move))]


def _whole(score: Score) -> Score:
    shares = score.win, score.draw, score.loss, score.score, score.cut_off or 0, *(score.ci95 or ())
    if not all(-1e-6 <= share <= 1 + 1e-6 for share in shares):
        raise ValueError("a score's shares go from 0 to 1")
    if score.method == "simulate" and not (score.ci95 and score.fights):
        raise ValueError("a simulated score has its interval and its fights")
    return score


StoredScore = Annotated[Score, AfterValidator(_whole)]


def _require_grid(rows: Sequence[Sequence[object]], height: int, width: int) -> None:
    if not (height and width) or [len(row) for row in rows] != [width] * height:
        raise ValueError(f"the grid is not {height} by {width}")


class Row(BaseModel, frozen=True):
    """A line of the comparison. `exact` and `regret` are None unless it was solved."""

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


class Stage(BaseModel, frozen=True):
    """What one stage of an export reached, as written on the sheet."""

    label: str
    chain: StoredChain
    result: StoredScore


class Help(BaseModel, frozen=True):
    """Whom an agent was taught to play as, after learning alone had left it at `unhelped`."""

    source: Literal["solver", "chain"]
    unhelped: StoredScore


class CurvePoint(BaseModel, frozen=True):
    steps: Count
    score: Share
    low: Share
    high: Share
    cut_off: Share = 0.0
    exploitability: Share | None = None  # On a matchup: undiscounted, of the hero's seat.
    mean_exploitability: Share | None = None  # On levels. The score is then the worst case.
    regret: float | None = None  # On levels, as is the `split` that the point was scored on.
    split: Split | None = None


class RobustChain(BaseModel, frozen=True):
    """The safest chain found, with its score against its worst counter chain."""

    chain: StoredChain
    result: StoredScore
    exploitability: Share | None


class StoredCounter(BaseModel, frozen=True):
    opponent: str
    chain: StoredChain
    result: StoredScore


class HeldOut(BaseModel, frozen=True):
    opponent: str
    agent: StoredScore
    chain: StoredScore


class MoveMap(BaseModel, frozen=True):
    """`moves[opponent's mana][mana]`: the agent's likeliest move at given lives.

    `met` tells the states that came up in `fights` of its own.
    """

    title: str
    manas: list[Count]
    opponent_manas: list[Count]
    moves: list[list[MoveNumber]]
    met: list[list[bool]] | None = None
    fights: Count | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for grid in (self.moves, self.moves if self.met is None else self.met):
            _require_grid(grid, len(self.opponent_manas), len(self.manas))
        return self


class Landscape(BaseModel, frozen=True):
    """`scores[y][x]` of the chains around one: two moves' shares vary, and `rest` makes up."""

    moves: tuple[MoveNumber, MoveNumber]
    rest: MoveNumber
    shares: list[Share]
    scores: list[list[Share | None]]
    fights: int = Field(ge=1, le=10**15)
    cut_off: Share = 0.0  # The largest share in any cell.

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        _require_grid(self.scores, len(self.shares), len(self.shares))
        return self


class LearningResults(BaseModel, frozen=True):
    """What a run that skips its export ends with. It is not stored: the log holds it all."""

    run: str
    description: RunDescription | None = Field(None, exclude=True, repr=False)
    title: str
    algo: str
    steps: Count
    curve: list[CurvePoint] = Field(min_length=1)

    @property
    def agent_score(self) -> float:
        """The last point of the learning curve, which has its interval."""
        return self.curve[-1].score

    def to_json(self) -> dict[str, Any]:
        interval = self.curve[-1].low, self.curve[-1].high
        last: dict[str, Any] = {"agent_score": self.agent_score, "ci95": interval}
        if (gap := self.curve[-1].mean_exploitability) is not None:
            last["mean_exploitability"] = gap
        if (split := self.curve[-1].split) is not None:
            last["split"] = split
        return self.model_dump(mode="json") | last


class Finished(BaseModel, frozen=True):
    """What every run ends with.

    `run` is the folder, wherever it is now, and `description` is its `run.json`. Neither is stored
    in `results.json`.
    """

    run: str = Field("", exclude=True)
    description: RunDescription | None = Field(None, exclude=True, repr=False)
    title: str
    algo: str
    steps: Count
    warnings: list[str]
    curve: list[CurvePoint]
    stopped_early: bool = False  # Because more steps no longer helped.
    weights_sha256: str | None = None  # Of `weights.pt`, if the run had finished.


class LevelResults(Finished, frozen=True, allow_inf_nan=False):
    """A run on levels: its agent's regret on the `test` levels, and two baselines' scores there."""

    test: LevelScores
    sheet: StoredScore
    single_move: StoredScore  # The best of each level.

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        _whole(self.test.result)
        numbers = [each.level for each in self.test.levels]
        read_difficulty(self.test.difficulty or "")
        if not numbers or not all(isinstance(n, int) and 0 <= n <= LAST_LEVEL for n in numbers):
            raise ValueError("the test has no levels, or one whose number is out of range")
        for place, point in enumerate(self.curve):
            if point.split is None:  # Stored when curves were on the test set.
                known = {"split": "test", "regret": self.test.optimum - point.score}
                self.curve[place] = point.model_copy(update=known)
        return self

    @property
    def mean_regret(self) -> float:
        return self.test.mean_regret

    @property
    def baselines(self) -> dict[str, Score]:
        return {"sheet's chain": self.sheet, "each level's best move": self.single_move}

    def to_json(self) -> dict[str, Any]:
        own = self.model_dump(mode="json", exclude={"test"})
        return {"run": self.run} | self.test.to_json() | own


class SelfPlayResults(Finished, frozen=True, allow_inf_nan=False):
    """Self-play on levels: exploitability on the test levels, of its agent and of even odds."""

    test: Exploitability
    even_odds: Exploitability

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.test.levels or len(self.test.levels) != len(self.even_odds.levels):
            raise ValueError("the agent and even odds are scored on the same levels")
        return self

    @property
    def mean_exploitability(self) -> float:
        return self.test.mean_exploitability

    def to_json(self) -> dict[str, Any]:
        own = self.model_dump(mode="json", exclude={"test": True, "even_odds": {"levels"}})
        return {"run": self.run} | self.test.to_json() | own


class Results(Finished, frozen=True):
    """What a run on one matchup ends with, in both games."""

    agent_score: Share
    sampled_score: Share
    chain_score: Share
    rows: list[Row] = Field(min_length=1)
    notes: list[str]
    max_turns: Count | None = None  # The user's limit. Only `exact` and `regret` ignore it.
    sample_fight: list[str]

    @model_validator(mode="after")
    def _rows_agree(self) -> Self:
        if len({row.regret is None for row in self.rows}) > 1:
            raise ValueError("either every row has a regret, or none has")
        return self

    def row(self, label: str) -> Row | None:
        """One of our own rows, if the table has it."""
        return find_row(self.rows, label)

    @property
    def fights(self) -> str:
        """How many fights are behind each row."""
        counts = sorted({row.result.fights or 0 for row in self.rows})
        return f"{counts[0]:,} or more" if len(counts) > 1 else f"{counts[0]:,}"

    def to_json(self) -> dict[str, Any]:
        for_pictures = {"sample_fight", "move_maps", "landscape"}
        return {"run": self.run} | self.model_dump(mode="json", exclude=for_pictures)


class DuelResults(Results, frozen=True):
    """A duel run: its `chain` and the chain's `counters`, its `playbook`, and the table in `rows`.

    `chain_origin` says where the chain came from. `no_better_than` is the best single move, if
    the agent is not clearly above it. `outlook` is as for `best_chain`. Results of format 1 may
    have no playbook and no origin.

    `best_response_score` is the optimum if `best_response_method` is "exact". If that is "grid",
    it is what the grid's agent scored in simulated fights. `help` is None unless the agent was
    taught by the solver or the chain.
    """

    chain: StoredChain
    stages: list[Stage] = Field(min_length=1)
    counters: list[StoredCounter]
    held_out: list[HeldOut]
    exploitability: Share | None
    move_maps: list[MoveMap]
    landscape: Landscape
    playbook: StoredPlaybook | None = None
    playbook_score: Share | None = None
    playbook_agreement: Share | None = None
    playbook_lines: list[LineReport] = []
    playbook_limit: int = Field(DEFAULT_LINES, ge=1, le=MOST_LINES)
    no_better_than: Stage | None = None
    outlook: Outlook = None
    chain_origin: str | None = None
    robust_chain: RobustChain | None = None  # After self-play.
    best_response_score: Share | None = None
    best_response_method: Literal["exact", "grid"] | None = None
    help: Help | None = None

    @model_validator(mode="after")
    def _has_best_response(self) -> Self:
        """Results that were stored without these two fields have the optimum in their table."""
        solved = [row.exact for row in self.rows if row.kind == "solved" and not row.chain]
        if self.best_response_method is None and solved and solved[0] is not None:
            vars(self).update(best_response_score=solved[0], best_response_method="exact")
        return self


class SkirmishResults(Results, frozen=True):
    """A skirmish run: `chains` has, for each ally, its class and the chains to put on its sheet."""

    chains: list[dict[str, str]]
    literal_chains: list[dict[str, str]]
    literal_score: Share

    @model_validator(mode="after")
    def _chains_are_named(self) -> Self:
        if not all({"name", "behaviour"} <= ally.keys() for ally in self.chains):
            raise ValueError("each of the chains has a name and a behaviour")
        return self

    @property
    def chains_by_unit(self) -> list[tuple[str, str]]:
        """Who plays each chain, and the chain."""
        return [
            (f"{ally['name']}{suffix}", ally[field])
            for ally in self.chains
            for field, suffix in (("behaviour", ""), ("pet_behaviour", "'s pets"))
            if field in ally
        ]


AnyResults: TypeAlias = DuelResults | LevelResults | SelfPlayResults | SkirmishResults
