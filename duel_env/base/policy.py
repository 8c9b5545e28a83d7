"""Asking a policy of either game for its action probabilities, and checking its answer.

A policy has either `probabilities(observations)` or, if it is recurrent, a `predict` in the style
of Stable-Baselines3. The answer goes on to compiled code, which would take any numbers on trust.
"""

from typing import Any

import numpy as np

from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError

_SUM_TOLERANCE = 1e-3  # How far from 1 the sum of a row of probabilities may be.


def ask(
    policy: Any,
    observations: Observations,
    actions: int,
    masks: Bools | None = None,
    state: Any = None,
    starts: Bools | None = None,
) -> tuple[Floats, Any]:
    """Call a policy on a batch of observations.

    Args:
        policy: The policy, recurrent or not.
        observations: `[row, feature]`.
        actions: The size of the action space.
        masks: `[row, action]`, true for the legal actions. Only a game with illegal actions passes
            them, and a policy's `probabilities` may then be weights that do not sum to 1.
        state: What a recurrent policy returned from its last call.
        starts: `[row]`, true where a fight has just begun. Only a recurrent policy gets it.

    Returns:
        The `[row, action]` probabilities, and the state for the next call, which is None unless
        the policy is recurrent.

    Raises:
        InputError: If the policy's answer is not usable.
    """
    shape = (len(observations), actions)
    if is_recurrent(policy):
        if masks is None:
            prediction = policy.predict(observations, state, starts)
        else:
            prediction = policy.predict(observations, state, starts, masks)
        return predicted_probabilities(prediction, shape)
    if masks is None:
        answer = policy.probabilities(observations)
    else:
        answer = policy.probabilities(observations, masks)
    return checked_probabilities(answer, shape, must_sum_to_one=masks is None), None


def is_recurrent(policy: object) -> bool:
    """Whether a policy is asked through `predict`, with its state, and not `probabilities`."""
    return getattr(policy, "has_memory", not hasattr(policy, "probabilities"))


def checked_probabilities(
    answer: Any, shape: tuple[int, int], must_sum_to_one: bool = True
) -> Floats:
    """A policy's answer as a contiguous `[row, action]` array, with each row scaled to sum to 1."""
    probabilities = np.asarray(answer, dtype=np.float64)
    if probabilities.shape != shape:
        raise InputError(f"a policy gave probabilities of shape {probabilities.shape}, not {shape}")
    if not len(probabilities):
        return probabilities
    totals = probabilities @ np.ones(shape[1])
    # Each test says what must hold, so that a NaN fails it.
    none_negative = probabilities.min() >= 0
    if must_sum_to_one:
        if not (none_negative and np.abs(totals - 1).max() < _SUM_TOLERANCE):
            raise InputError("a policy gave probabilities that are negative or do not sum to 1")
    elif not (none_negative and totals.min() > 0 and totals.max() < np.inf):
        raise InputError("a policy gave probabilities that are negative, all 0, or not finite")
    return np.ascontiguousarray(probabilities / totals[:, None])


def predicted_probabilities(prediction: Any, shape: tuple[int, int]) -> tuple[Floats, Any]:
    """Probabilities and a state, from a `predict` that gives actions or probabilities."""
    if not isinstance(prediction, tuple) or len(prediction) != 2:
        raise InputError("predict() must return a pair: the actions, and the next state")
    predicted, next_state = prediction
    answer = np.asarray(predicted)
    rows, count = shape
    if answer.shape != shape:
        if answer.size != rows or answer.dtype.kind not in "iu":
            told = f"{answer.dtype} of shape {answer.shape}"
            raise InputError(f"predict() must give {rows} integer actions, not {told}")
        if not 0 <= answer.min() <= answer.max() < count:
            raise InputError(f"predict() gave an action outside 0 to {count - 1}")
        answer = np.eye(count)[answer.ravel()]  # One-hot.
    return checked_probabilities(answer, shape), next_state
