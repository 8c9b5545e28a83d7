"""What an environment needs from whoever plays a hero."""

from typing import Any, Protocol, runtime_checkable

from duel_env.base.policy import ask
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.duel.engine.observations import KINDS
from duel_env.duel.moves import Move

OBSERVATION_KINDS = tuple(KINDS)


@runtime_checkable
class Policy(Protocol):
    """Anything that turns a batch of observations into probabilities for the four moves."""

    @property
    def observation(self) -> str:
        """The kind of observation it takes: "basic", "full", "relative" or "hidden"."""

    def probabilities(self, observations: Observations) -> Floats:
        """`[n, 4]` probabilities, for `[n, d]` observations with its own hero first."""


@runtime_checkable
class RecurrentPolicy(Protocol):
    """A player with memory, asked as Stable-Baselines3 asks its models."""

    @property
    def observation(self) -> str:
        """The kind of observation it takes: "basic", "full", "relative" or "hidden"."""

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools
    ) -> tuple[Any, Any]:
        """`[n]` moves or `[n, 4]` probabilities, and the next `state`, which starts as None.

        Row `i` is always the same environment's. `episode_start` is true on a fight's first turn.
        """


def move_probabilities(policy: Any, observations: Observations) -> Floats:
    """What a policy without memory plays in each row, checked."""
    return ask(policy, observations, len(Move))[0]


def sees_last_moves(policy: object) -> bool:
    """They are no part of a fight's state, so such a player has no exact score."""
    return getattr(policy, "observation", None) == "hidden"
