"""`results.json`: what a run found. Reports and tables are drawn from this alone.

A run is one training: on a matchup (a hero and its opponents), on levels (generated duels) or on a
skirmish (a fight between teams). Its export is the step after the learning, which scores the agent
and finds scripts to go with it. A chain is a policy of fixed move probabilities, and a playbook is
a short list of if-then lines. A hero's sheet is its stats, its powers and its own chain. A chain
policy is an actor that ignores the state.

A score is the chance of a win, plus half that of a draw. Regret is the score of perfect play minus
the player's. Exploitability is how far a best response holds a policy below the equilibrium's
score.
"""

from enum import StrEnum
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, Field, model_validator

from duel_agents.budget import DEFAULT_LINES, MOST_LINES
from duel_agents.evaluation.levels.exploitability import Exploitability
from duel_agents.evaluation.levels.regret import LevelScores
from duel_agents.evaluation.levels.sets import Split
from duel_agents.scores import Score
from duel_agents.search.chains.outlook import Outlook
from duel_agents.search.playbooks.results import LineReport
from duel_env.duel.difficulty import read_difficulty
from duel_env.duel.levels import LAST_LEVEL
from duel_training.runs.description import RunDescription, StoredChain, StoredPlaybook
from duel_training.runs.fields import Count, Share, StoredScore, checked_score
from duel_training.runs.maps import Landscape, MoveMap
from duel_training.runs.rows import Row, find_row


class StageLabel(StrEnum):
    """The ways by which a duel run reaches a chain, in the order in which it tries them."""

    FREQUENCIES = "move frequencies"
    FROM_FREQUENCIES = "chain policy from the frequencies"
    FROM_SHEET = "chain policy from the sheet"
    FROM_UNIFORM = "chain policy from even odds"
    SEARCH = "search on the simulator"
    SEARCH_FROM_RL = "search from the best chain policy"
    LONGER_SEARCH = "longer search"


class Stage(BaseModel, frozen=True):
    """One candidate for the exported chain.

    Attributes:
        label: How it was found.
        chain: The chain.
        result: The hero's score with it.
    """

    label: str
    chain: StoredChain
    result: StoredScore


class Help(BaseModel, frozen=True):
    """The help that an agent took, when reinforcement learning alone left it too weak.

    Attributes:
        source: What it was taught to imitate: the "solver" or a "chain".
        unhelped: Its score before that.
    """

    source: Literal["solver", "chain"]
    unhelped: StoredScore


class CurvePoint(BaseModel, frozen=True):
    """A point of a run's learning curve.

    Attributes:
        steps: The environment steps so far.
        score: A quick measure of the agent's score. In self-play on levels, its worst case.
        low: The lower end of that score's 95% confidence interval.
        high: The upper end.
        cut_off: The share of the fights that were truncated.
        exploitability: In self-play on one matchup, the undiscounted exploitability.
        mean_exploitability: In self-play on levels, the discounted exploitability.
        regret: On levels, the agent's mean regret.
        split: On levels, the set that it was scored on: "validation" or "test".
    """

    steps: Count
    score: Share
    low: Share
    high: Share
    cut_off: Share = 0.0
    exploitability: Share | None = None
    mean_exploitability: Share | None = None
    regret: float | None = None
    split: Split | None = None


class RobustChain(BaseModel, frozen=True):
    """The safest chain found.

    Attributes:
        chain: That chain.
        result: Its score against the worst counter chain found.
        exploitability: Its undiscounted exploitability, if that was measured.
    """

    chain: StoredChain
    result: StoredScore
    exploitability: Share | None


class StoredCounter(BaseModel, frozen=True):
    """An opponent's best chain found against the exported one.

    Attributes:
        opponent: The opponent's name.
        chain: Its chain.
        result: The hero's score against it.
    """

    opponent: str
    chain: StoredChain
    result: StoredScore


class HeldOut(BaseModel, frozen=True):
    """The scores against an opponent that was kept out of training.

    Attributes:
        opponent: The opponent's name.
        agent: The agent's score.
        chain: The exported chain's score.
    """

    opponent: str
    agent: StoredScore
    chain: StoredScore


class LearningResults(BaseModel, frozen=True):
    """What training returns with `export=False`. It is not stored: the log holds it all.

    Attributes:
        run: The run's folder.
        description: Its `run.json`.
        title: The name of what it learned.
        algo: The algorithm.
        steps: The environment steps that it took.
        curve: The learning curve, which has at least one point.
        wrapper: The name of the wrapper through which the agent learned, if it had one.
    """

    run: str
    description: RunDescription | None = Field(None, exclude=True, repr=False)
    title: str
    algo: str
    steps: Count
    curve: list[CurvePoint] = Field(min_length=1)
    wrapper: str | None = None

    @property
    def agent_score(self) -> float:
        """The score at the last point of the learning curve."""
        return self.curve[-1].score

    def to_json(self) -> dict[str, Any]:
        """The results as JSON data, with the last point's figures at the top level."""
        interval = self.curve[-1].low, self.curve[-1].high
        last: dict[str, Any] = {"agent_score": self.agent_score, "ci95": interval}
        if (gap := self.curve[-1].mean_exploitability) is not None:
            last["mean_exploitability"] = gap
        if (split := self.curve[-1].split) is not None:
            last["split"] = split
        return self.model_dump(mode="json") | last


class Finished(BaseModel, frozen=True):
    """What every run ends with.

    Attributes:
        run: Its folder, wherever that is now. It is not stored.
        description: Its `run.json`, which is not stored again here.
        title: The name of what it learned.
        algo: The algorithm.
        steps: The environment steps that it took.
        warnings: What a reader of its scores should know.
        curve: The learning curve.
        stopped_early: Whether it took fewer steps than planned, since more no longer helped.
        wrapper: The name of the wrapper through which the agent learned, if it had one.
        weights_sha256: The digest of `weights.pt`, if the learning had finished.
    """

    run: str = Field("", exclude=True)
    description: RunDescription | None = Field(None, exclude=True, repr=False)
    title: str
    algo: str
    steps: Count
    warnings: list[str]
    curve: list[CurvePoint]
    stopped_early: bool = False
    wrapper: str | None = None
    weights_sha256: str | None = None


class LevelResults(Finished, frozen=True, allow_inf_nan=False):
    """What a run on levels found.

    Attributes:
        test: The agent's score and regret on each test level.
        sheet: The score on those levels when each hero plays its own chain.
        single_move: The score of always playing each level's best single move.
    """

    test: LevelScores
    sheet: StoredScore
    single_move: StoredScore  # The best of each level.

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        checked_score(self.test.result)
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
        """How far the agent scores below perfect play, on average over the test levels."""
        return self.test.mean_regret

    @property
    def baselines(self) -> dict[str, Score]:
        """The two baselines' scores, by their names in a report."""
        return {"sheet's chain": self.sheet, "each level's best move": self.single_move}

    def to_json(self) -> dict[str, Any]:
        """The attributes as JSON data, with those of `test` at the top level."""
        own = self.model_dump(mode="json", exclude={"test"})
        return {"run": self.run} | self.test.to_json() | own


class SelfPlayResults(Finished, frozen=True, allow_inf_nan=False):
    """What self-play on levels found.

    Attributes:
        test: The agent's discounted exploitability on test levels.
        even_odds: That of the uniform random policy, on the same levels.
    """

    test: Exploitability
    even_odds: Exploitability

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.test.levels or len(self.test.levels) != len(self.even_odds.levels):
            raise ValueError("the agent and its baseline must be scored on the same levels")
        return self

    @property
    def mean_exploitability(self) -> float:
        """The agent's mean discounted exploitability on the test levels, from 0 to 0.5."""
        return self.test.mean_exploitability

    def to_json(self) -> dict[str, Any]:
        """The attributes as JSON data, with those of `test` at the top level."""
        own = self.model_dump(mode="json", exclude={"test": True, "even_odds": {"levels"}})
        return {"run": self.run} | self.test.to_json() | own


class Results(Finished, frozen=True):
    """What a run on one matchup ends with, in both games.

    Attributes:
        agent_score: The agent's score as it plays by default.
        sampled_score: Its score when it samples its moves.
        chain_score: The score of what was exported.
        rows: The table of all the policies that were compared.
        notes: Sentences that explain that table.
        max_turns: The user's limit on a fight. Only a row's `exact` and `regret` ignore it.
        sample_fight: One fight of the agent, turn by turn.
    """

    agent_score: Share
    sampled_score: Share
    chain_score: Share
    rows: list[Row] = Field(min_length=1)
    notes: list[str]
    max_turns: Count | None = None
    sample_fight: list[str]

    @model_validator(mode="after")
    def _rows_agree(self) -> Self:
        if len({row.regret is None for row in self.rows}) > 1:
            raise ValueError("either every row has a regret, or none has")
        return self

    def row(self, label: str) -> Row | None:
        """Find a row of the table by its label. Your own chains are only in `rows`.

        Args:
            label: One of our own labels, such as "exported chain" or "best response".

        Returns:
            The row, or None if the table lacks it.
        """
        return find_row(self.rows, label)

    @property
    def fights(self) -> str:
        """How many fights are behind each row, in words."""
        counts = sorted({row.result.fights or 0 for row in self.rows})
        return f"{counts[0]:,} or more" if len(counts) > 1 else f"{counts[0]:,}"

    def to_json(self) -> dict[str, Any]:
        """The attributes, but for the pictures' data and the sample fight, as JSON data."""
        for_pictures = {"sample_fight", "move_maps", "landscape"}
        return {"run": self.run} | self.model_dump(mode="json", exclude=for_pictures)


class DuelResults(Results, frozen=True):
    """What a run on one matchup of the duel found.

    Attributes:
        chain: The exported chain, which is the best that the run found.
        stages: Each candidate for `chain`: how it was found, and its score.
        counters: Each opponent's best answer found to `chain`.
        held_out: The scores against the opponents that were kept out of training.
        exploitability: After self-play, the undiscounted exploitability: how far a best response
            holds the agent below the equilibrium's score. None if the matchup is too large to tell.
        move_maps: The agent's likeliest moves, for the report.
        landscape: The scores of the chains around `chain`, for the report.
        playbook: The playbook that imitates the agent. Results of format 1 may have none.
        playbook_score: Its score.
        playbook_agreement: The share of the turns on which it makes the agent's move.
        playbook_lines: What each of its lines does.
        playbook_limit: The most lines that it was allowed.
        no_better_than: The best single move, unless the agent is clearly above it.
        outlook: "none wins" or "nearly any wins" where the choice of a chain hardly matters, and
            otherwise None.
        chain_origin: Where `chain` came from, in words. Results of format 1 may have none.
        robust_chain: After self-play, the safest chain found.
        best_response_score: The optimum if the method is "exact". If it is "grid", what the
            grid's agent scored in simulated fights, so that the optimum is at least this.
        best_response_method: "exact", "grid", or None if there is no best response.
        help: None unless the agent was taught by the solver or the chain.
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
    robust_chain: RobustChain | None = None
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
    """What a run on a skirmish found.

    Attributes:
        chains: The exported chains. Each ally has a dict of its "name", its "class", its chain
            ("behaviour") and, if it has one, its pets' chain ("pet_behaviour").
        literal_chains: In the same form, the chains that imitate the agent's choices, from which
            the search started.
        literal_score: The score of those.
    """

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
