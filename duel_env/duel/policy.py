"""The protocols that a Python object follows in order to play a hero.

`Policy` is for players without memory, and `RecurrentPolicy` for those with it. No subclassing is
needed: any object with these members will do.
"""

from typing import Any, Protocol, runtime_checkable

from duel_env.base.policy import ask
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.duel.engine.observations import KINDS
from duel_env.duel.moves import Move

OBSERVATION_KINDS = tuple(KINDS)


@runtime_checkable
class Policy(Protocol):
    """Anything that turns a batch of observations into probabilities for the four moves.

    Examples:
        >>> import numpy as np
        >>> from duel_agents import evaluate
        >>> class Uniform:
        ...     observation = "basic"
        ...
        ...     def probabilities(self, observations):
        ...         return np.full((len(observations), 4), 0.25)
        >>> evaluate(Uniform(), scenario="first-duel").method
        'exact'
    """

    @property
    def observation(self) -> str:
        """The kind of observation it takes: "basic", "full", "relative" or "hidden"."""

    def probabilities(self, observations: Observations) -> Floats:
        """Give the probability of each move, in a batch of fights.

        Args:
            observations: `[n, d]` observations, each with this policy's own hero first.

        Returns:
            `[n, 4]` probabilities in the order of `Move`. Each row sums to 1.
        """


@runtime_checkable
class RecurrentPolicy(Protocol):
    """A policy with memory, whose `predict` is called like that of a Stable-Baselines3 model."""

    @property
    def observation(self) -> str:
        """The kind of observation it takes: "basic", "full", "relative" or "hidden"."""

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools
    ) -> tuple[Any, Any]:
        """Choose in a batch of fights. Row `i` is always the same environment's.

        Args:
            observation: `[n, d]` observations, each with this policy's own hero first.
            state: What the last call returned as its state, or None in the first call.
            episode_start: `[n]` flags, which are true on a fight's first turn.

        Returns:
            `[n]` moves or `[n, 4]` probabilities, and the state for the next call.
        """


def move_probabilities(policy: Any, observations: Observations) -> Floats:
    """Ask a policy without memory for its `[row, move]` probabilities, and check them."""
    probabilities, _state = ask(policy, observations, len(Move))
    return probabilities


def sees_last_moves(policy: object) -> bool:
    """Whether a policy takes the `hidden` observation, which shows the last turn's moves.

    Those are no part of a fight's state, so the solver cannot give such a policy an exact score.
    """
    return getattr(policy, "observation", None) == "hidden"
