"""The generalist: one trained network that plays any hero, with NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from duel_env import InputError, Move
from duel_env.common.arrays import Floats, Ints, Observations
from duel_env.common.writing import PathLike, check_format
from duel_env.duel.engine.observations import OBSERVATION_NAMES

WEIGHTS = Path(__file__).with_name("generalist.npz")

_ROWS_AT_ONCE = 2_048  # So that a layer's output stays in the cache.


@dataclass(frozen=True, eq=False, repr=False)
class Generalist:
    """A Policy that plays the move that its `layers`, with ReLU between them, rate highest."""

    columns: Ints  # Of the observation. They are scaled, offset, and clipped to -1..1.
    scale: Observations
    offset: Observations
    layers: Sequence[tuple[Observations, Observations]]  # Weights and biases.

    observation = "relative"
    is_deterministic = True

    @classmethod
    def load(cls, path: PathLike) -> "Generalist":
        with np.load(path, allow_pickle=False) as stored:
            check_format(stored["format"].item())
            count = sum(name.startswith("weights") for name in stored)
            layers = [(stored[f"weights{n}"], stored[f"biases{n}"]) for n in range(count)]
            return cls(stored["columns"], stored["scale"], stored["offset"], layers)

    def probabilities(self, observations: Observations) -> Floats:
        seen, size = np.asarray(observations, np.float32), len(OBSERVATION_NAMES[self.observation])
        if seen.ndim != 2 or seen.shape[1] != size:
            raise InputError(
                f"the generalist takes [n, {size}] observations, not {list(seen.shape)}:"
                ' make the environment with observation="relative"'
            )
        parts = np.split(seen, range(_ROWS_AT_ONCE, len(seen), _ROWS_AT_ONCE))
        return np.eye(len(Move)).take(np.concatenate([self._moves(part) for part in parts]), axis=0)

    def _moves(self, seen: Observations) -> Ints:
        values = np.clip(seen.take(self.columns, axis=1) * self.scale + self.offset, -1, 1)
        for number, (weights, biases) in enumerate(self.layers):
            values = (np.maximum(values, 0, out=values) if number else values) @ weights
            values += biases
        return np.asarray(values.argmax(axis=1))

    def __repr__(self) -> str:
        return "generalist()"


@cache
def generalist() -> Generalist:
    """The trained agent that comes with the package: a Policy for any hero, against any chain.

    It reads the chain on the opponent's sheet, so it is weaker against any other player.
    """
    return Generalist.load(WEIGHTS)
