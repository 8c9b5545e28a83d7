"""What a game supplies to the training loop."""

from abc import ABC, abstractmethod
from typing import Any

from duel_env.base.vector import ArenaVectorEnv
from duel_training.runs.logs import LogRow

CURVE_FIGHTS = 2_000  # Behind a point of the learning curve.
SURVEY_FIGHTS = 300  # To tell how long fights are.


class Curriculum(ABC):
    """What a model trains on, and how it is measured at each checkpoint."""

    steps_between_scores = 0  # Where one fight may be long, a short run is scored less often.

    @abstractmethod
    def make_env(self, n_envs: int) -> ArenaVectorEnv: ...

    @abstractmethod
    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        """A point of the curve: of the episodes, but for the last, which plays long fights out."""

    @abstractmethod
    def fight_length(self) -> float:
        """About how many steps a fight takes."""

    def enrol(self, model: Any) -> None:  # noqa: B027
        """Called once with the new model."""

    def reach_checkpoint(self, model: Any) -> dict[str, Any]:
        """Whatever else a checkpoint must hold, as tensors and plain values."""
        return {}

    def restore(self, saved: dict[str, Any]) -> None:  # noqa: B027
        """Take back what `reach_checkpoint` gave."""
