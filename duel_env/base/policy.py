"""Asking a policy of either game for its probabilities, and checking what it answers.

Compiled code would take any numbers on trust.
"""

from typing import Any

import numpy as np

from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError


def ask(
    policy: Any,
    observations: Observations,
    actions: int,
    masks: Bools | None = None,
    state: Any = None,
    starts: Bools | None = None,
) -> tuple[Floats, Any]:
    """A policy's `[row, action]` probabilities, and its state for the next call.

    Only a game with illegal actions passes `masks`, and its policies may answer with any weights.
    Only a recurrent policy gets its `state`, and `starts`: the rows whose fights have just begun.
    """
    shape = (len(observations), actions)
    extra = () if masks is None else (masks,)
    if is_recurrent(policy):
        return predicted_probabilities(policy.predict(observations, state, starts, *extra), shape)
    answer = policy.probabilities(observations, *extra)
    return checked_probabilities(answer, shape, must_sum_to_one=masks is None), None


def is_recurrent(policy: object) -> bool:
    """Whether a policy is asked through `predict`, with its state, and not `probabilities`."""
    return getattr(policy, "has_memory", not hasattr(policy, "probabilities"))


def checked_probabilities(
    answer: Any, shape: tuple[int, int], must_sum_to_one: bool = True
) -> Floats:
    probabilities = np.asarray(answer, dtype=np.float64)
    if probabilities.shape != shape:
        raise InputError(f"a policy gave probabilities of shape {probabilities.shape}, not {shape}")
    if not len(probabilities):
        return probabilities
    totals = probabilities @ np.ones(shape[1])
    if must_sum_to_one and not (probabilities.min() >= 0 and np.abs(totals - 1).max() < 1e-3):
        raise InputError("a policy gave probabilities that are negative or do not sum to 1")
    if not (must_sum_to_one or (probabilities.min() >= 0 < totals.min() <= totals.max() < np.inf)):
        raise InputError("a policy gave probabilities that are negative, all 0, or not finite")
    return np.ascontiguousarray(probabilities / totals[:, None])


def predicted_probabilities(prediction: Any, shape: tuple[int, int]) -> tuple[Floats, Any]:
    """Probabilities and a state, from a `predict` that gives actions or probabilities."""
    if not isinstance(prediction, tuple) or len(prediction) != 2:
        raise InputError("predict() must return a pair: the actions, and the next state")
    answer = np.asarray(prediction[0])
    (rows, count) = shape
    if answer.shape != shape:
        if answer.size != rows or answer.dtype.kind not in "iu":
            told = f"{answer.dtype} of shape {answer.shape}"
            raise InputError(f"predict() must give {rows} integer actions, not {told}")
        if not 0 <= answer.min() <= answer.max() < count:
            raise InputError(f"predict() gave an action outside 0 to {count - 1}")
        answer = np.eye(count)[answer.ravel()]
    return checked_probabilities(answer, shape), prediction[1]
