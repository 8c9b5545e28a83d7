"""What training and the benchmark need to know of whatever is learned."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

from gymnasium.vector import AutoresetMode
from pydantic import BaseModel

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.sets import Split
from duel_agents.scores import Score
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import InputError, require_choice
from duel_training.export.summary import curve_row
from duel_training.learning.recipes import RECIPES, Recipe, Settings
from duel_training.runs.description import Plan
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import LogRow
from duel_training.runs.results import Finished, Help

CURVE_FIGHTS = 2_000  # Behind a point of a learning curve.
SURVEY_FIGHTS = 300  # To tell how long fights are.


class Outcome(BaseModel, frozen=True):
    """How good a player is, for a sweep. Each kind of problem fills in what it has."""

    agent_score: float
    ci95: tuple[float, float] | None = None  # Of that score, unless it is exact.
    cut_off: float = 0.0
    chain: str | None = None
    chain_score: float | None = None
    playbook: str | None = None
    playbook_score: float | None = None
    median_regret: float | None = None
    training_scores: dict[int, float] = {}  # By level.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, score: Score, **more: Any) -> "Outcome":
        return cls(agent_score=score.score, ci95=score.ci95, cut_off=score.cut_off or 0, **more)


class Reference(BaseModel, frozen=True):
    """What a problem's agents are measured against: perfect play, and players that do not learn."""

    scenario: str = ""
    optimum: float | None
    baselines: dict[str, Outcome]
    training_optima: dict[int, float | None] = {}  # By level. None where a level is left out.


class Hooks:
    """What a problem adds to the training loop. By default, nothing."""

    def before_rollout(self) -> None:
        pass

    def after_rollout(self) -> None:
        """The rollout has its advantages, and is about to be learned from."""

    def reach_checkpoint(self) -> dict[str, Any]:
        """Whatever else a checkpoint must hold, as tensors and plain values."""
        return {}

    def restore(self, saved: dict[str, Any]) -> None:
        """Take back what `reach_checkpoint` gave."""


class Problem(ABC):
    """A matchup, levels or a skirmish: its environment, its score, its optimum and its export."""

    env_id: ClassVar[str]
    vector_env: ClassVar[Callable[..., ArenaVectorEnv]]
    recipes: ClassVar[Mapping[str, Recipe]]  # The default algorithm is the first.
    results_type: ClassVar[type[Finished]]
    has_sparse_inputs: ClassVar[bool] = False
    seats: ClassVar[int] = 1  # Those that the learner plays.
    score_spacing: ClassVar[float] = 1.0  # Where scores are dear: the steps' growth between two.

    curve_split: ClassVar[Split | None] = None  # On levels, those behind `estimate` and `score`.

    steps_between_scores = 0  # Where one fight may be long, a short run is scored less often.
    limit_is_draw = False  # Whether the score counts an episode that is cut off as a draw.

    def __init__(self, title: str, plan: Plan, observation: str, budget: Budget) -> None:
        self.title, self.plan, self.observation, self.budget = title, plan, observation, budget

    @abstractmethod
    def env_arguments(self) -> dict[str, Any]: ...

    @abstractmethod
    def fight_length(self) -> float:
        """About how many steps a fight takes."""

    @abstractmethod
    def as_policy(self, agent: Any) -> Any:
        """A model, a function or any other agent as a player of this problem."""

    @abstractmethod
    def estimate(self, policy: Any, seed: int, plays_out: bool = False) -> Score:
        """A quick score on the episodes of training, or else one that `plays_out` long fights."""

    @abstractmethod
    def score(self, policy: Any, seed: int) -> Score:
        """The score that counts as training goes on."""

    @abstractmethod
    def optimum(self) -> float | None:
        """The score of perfect play, if it can be known."""

    @abstractmethod
    def reference(self) -> Reference: ...

    @abstractmethod
    def assess(self, policy: Any, seed: int, steps: int) -> Outcome:
        """All that a sweep records of a policy that trained for `steps`."""

    @abstractmethod
    def finalise(self, folder: RunFolder, model: Any, seed: int) -> Finished:
        """Export a run's model, and score it."""

    def adds_to(self, stored: Any) -> bool:
        """Whether a finished run must be exported again. If so, it keeps what `stored` had."""
        return False

    def curve_optimum(self) -> float | None:
        """The `optimum` of the fights behind `estimate` and `score`."""
        return self.optimum()

    def ceiling(self) -> float:
        """The best score that an agent can be expected to reach, if that is quick to find."""
        return 1.0

    def rescue(self, folder: RunFolder, model: Any) -> Help | None:
        """Teach a model that learning has left below a plain baseline, and say what helped."""
        return None

    def make_env(self, n_envs: int) -> ArenaVectorEnv:
        make = type(self).vector_env
        return make(n_envs, **self.env_arguments(), autoreset_mode=AutoresetMode.SAME_STEP)

    def recipe(self, algo: str) -> Recipe:
        if algo in RECIPES and algo not in self.recipes:
            raise InputError(f"{algo} is not for {self.title}: choose {', '.join(self.recipes)}")
        require_choice("algorithm", algo, self.recipes)
        return self.recipes[algo]

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        """A point of a run's learning curve."""
        return curve_row(self.estimate(self.as_policy(model), seed, plays_out=is_last))

    def enrol(self, model: Any, arena: Any, settings: Settings) -> Hooks:
        """Prepare a new model, and return what to add to its training on that arena."""
        return Hooks()

    def beside_learning(self, folder: RunFolder) -> AbstractContextManager[None]:
        """Work for the export that needs no agent, on the cores that learning leaves idle."""
        return nullcontext()
