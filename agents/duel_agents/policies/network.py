"""A trained network that needs only NumPy, as the agents that come with the package have."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_env.common.arrays import Ints, Observations
from duel_env.common.writing import FORMAT, PathLike, check_format, write_file

_ROWS_AT_ONCE = 2_048  # So that a layer's output stays in the cache.


@dataclass(frozen=True, eq=False)
class Network:
    """Linear `layers`, with ReLU between them."""

    columns: Ints  # Of the observation. They are scaled, offset, and clipped to -1..1.
    scale: Observations
    offset: Observations
    layers: Sequence[tuple[Observations, Observations]]  # Weights and biases.

    @classmethod
    def load(cls, path: PathLike) -> "Network":
        with np.load(path, allow_pickle=False) as stored:
            check_format(stored["format"].item())
            count = sum(name.startswith("weights") for name in stored)
            layers = [(stored[f"weights{n}"], stored[f"biases{n}"]) for n in range(count)]
            return cls(stored["columns"], stored["scale"], stored["offset"], layers)

    def save(self, path: PathLike) -> None:
        arrays: dict[str, Any] = {
            "columns": self.columns,
            "scale": self.scale,
            "offset": self.offset,
        }
        for number, layer in enumerate(self.layers):
            arrays[f"weights{number}"], arrays[f"biases{number}"] = layer
        np.savez_compressed(content := io.BytesIO(), format=FORMAT, **arrays)
        write_file(path, content.getvalue())

    def __call__(self, observations: Observations) -> Observations:
        parts = np.split(observations, range(_ROWS_AT_ONCE, len(observations), _ROWS_AT_ONCE))
        return np.concatenate([self._forward(part) for part in parts])

    def _forward(self, observations: Observations) -> Observations:
        values = observations.take(self.columns, axis=1)
        values *= self.scale
        values += self.offset
        np.clip(values, -1, 1, out=values)
        for number, (weights, biases) in enumerate(self.layers):
            values = (np.maximum(values, 0, out=values) if number else values) @ weights
            values += biases
        return values
