"""What the training loop needs to know of whatever is learned.

A `Problem` is that interface. It is a matchup (a hero and its opponents), levels (generated duels)
or a skirmish (a fight between teams). A recipe is an algorithm's default hyperparameters, and a
learner is one model with its training loop. An arena is the batch of fights behind a vector
environment. A seat is one of the two sides of a fight. A score is the chance of a win, plus half
that of a draw.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from gymnasium.vector import AutoresetMode

from duel_agents.budget import Budget
from duel_agents.scores import Score
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.errors import InputError, require_choice
from duel_training.learning.recipes import RECIPES, Recipe, Settings
from duel_training.runs.curve import curve_row
from duel_training.runs.description import Plan
from duel_training.runs.logs import LogRow

CURVE_FIGHTS = 2_000  # Played for each point of a learning curve.
SURVEY_FIGHTS = 300  # To tell how long fights are.


class Hooks:
    """What a problem adds to one learner's loop, with any state that it needs. By default, nothing.

    The methods are listed in the order in which the learner first calls them.
    """

    def env_arguments(self) -> dict[str, Any]:
        """Those that replace the problem's own, in the environment of this learner."""
        return {}

    def attach(self, model: Any, arena: Any, settings: Settings) -> None:
        """Prepare a new SB3 model, which is about to train on that arena."""

    def restore(self, saved: dict[str, Any]) -> None:
        """Take back what `reach_checkpoint` gave, when a run resumes."""

    def before_rollout(self) -> None:
        """The model has been updated, and is about to play."""

    def after_rollout(self) -> None:
        """The rollout has its advantages, and is about to be learned from."""

    def reach_checkpoint(self) -> dict[str, Any]:
        """Whatever else a checkpoint must hold, as tensors and plain values."""
        return {}


class Problem(ABC):
    """A matchup, levels or a skirmish: its environment, its recipes, and a quick score.

    No method changes a problem, so any number of learners may share one. What changes during
    training belongs in its `Hooks`.

    Attributes:
        title: Its name in a report.
        plan: The plain data from which it can be made again.
        observation: The kind that its agents see.
        budget: For the scores of the learning curve.
    """

    env_id: ClassVar[str]
    vector_env: ClassVar[Callable[..., ArenaVectorEnv]]
    recipes: ClassVar[Mapping[str, Recipe]]  # The default algorithm is the first.
    has_sparse_inputs: ClassVar[bool] = False  # The `sparse` argument of `survey_inputs`.
    seats: ClassVar[int] = 1  # The sides of a fight that the learner plays: 1 or 2.
    # Where a score is costly, the steps must grow by this factor from one to the next.
    score_spacing: ClassVar[float] = 1.0

    steps_between_scores = 0  # Where one fight may be long, a short run is scored less often.
    limit_is_draw = False  # Whether the score counts a truncated episode as a draw.

    def __init__(self, *, title: str, plan: Plan, observation: str, budget: Budget) -> None:
        self.title = title
        self.plan = plan
        self.observation = observation
        self.budget = budget

    @abstractmethod
    def env_arguments(self) -> dict[str, Any]:
        """The keywords that make its environment."""

    @abstractmethod
    def fight_length(self) -> float:
        """About how many steps a fight takes."""

    @abstractmethod
    def as_policy(self, agent: Any) -> Any:
        """A model, a function or any other agent as a player of this problem."""

    @abstractmethod
    def estimate(self, policy: Any, seed: int, *, plays_out: bool = False) -> Score:
        """A quick score. Fights are truncated as in training, unless it `plays_out` long ones."""

    def make_env(self, n_envs: int, **changes: Any) -> ArenaVectorEnv:
        """A vector environment to train on. `changes` replace some of `env_arguments`."""
        arguments = self.env_arguments() | changes
        return type(self).vector_env(n_envs, **arguments, autoreset_mode=AutoresetMode.SAME_STEP)

    def recipe(self, algo: str) -> Recipe:
        """The algorithm's default hyperparameters on this problem."""
        if algo in RECIPES and algo not in self.recipes:
            raise InputError(f"{algo} is not for {self.title}: choose {', '.join(self.recipes)}")
        require_choice("algorithm", algo, self.recipes)
        return self.recipes[algo]

    def measure(self, model: Any, seed: int, *, is_last: bool) -> LogRow:
        """The figures to log for a point of a run's learning curve."""
        return curve_row(self.estimate(self.as_policy(model), seed, plays_out=is_last))

    def new_hooks(self) -> Hooks:
        """What to add to the loop of one more learner."""
        return Hooks()
