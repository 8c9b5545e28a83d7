"""Checking what a policy answers: compiled code would take any numbers on trust."""

from typing import Any

import numpy as np

from duel_env.common.arrays import Floats
from duel_env.common.errors import InputError


def checked_probabilities(answer: Any, shape: tuple[int, int]) -> Floats:
    probabilities = np.asarray(answer, dtype=np.float64)
    if probabilities.shape != shape:
        raise InputError(f"a policy gave probabilities of shape {probabilities.shape}, not {shape}")
    totals = probabilities @ np.ones(shape[1])
    if len(probabilities) and not (probabilities.min() >= 0 and np.abs(totals - 1).max() < 1e-3):
        raise InputError("a policy gave probabilities that are negative or do not sum to 1")
    return np.ascontiguousarray(probabilities / totals[:, None])


def predicted_probabilities(prediction: Any, shape: tuple[int, int]) -> tuple[Floats, Any]:
    """From what a `predict` returns: an action or the probabilities for each row, and its state."""
    if not isinstance(prediction, tuple) or len(prediction) != 2:
        raise InputError("predict() must return a pair: the actions, and the next state")
    answer, (rows, count) = np.asarray(prediction[0]), shape
    if answer.shape != shape:
        if answer.size != rows or answer.dtype.kind not in "iu":
            told = f"{answer.dtype} of shape {answer.shape}"
            raise InputError(f"predict() must give {rows} integer actions, not {told}")
        if not 0 <= answer.min() <= answer.max() < count:
            raise InputError(f"predict() gave an action outside 0 to {count - 1}")
        answer = np.eye(count)[answer.ravel()]
    return checked_probabilities(answer, shape), prediction[1]


def remembers(policy: object) -> bool:
    """Whether it is asked through `predict`, with its state, and not through `probabilities`."""
    return getattr(policy, "has_memory", not hasattr(policy, "probabilities"))
