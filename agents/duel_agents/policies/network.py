"""A trained multilayer perceptron that runs on NumPy alone.

The agents that come with the package use it, so that they can play without torch.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_agents.policies.shipped import game_record, require_same_game
from duel_env.common.arrays import Ints, Observations
from duel_env.common.writing import FORMAT, PathLike, check_format, write_file

_ROWS_AT_ONCE = 2_048  # So that a layer's output stays in the cache.


@dataclass(frozen=True, eq=False)
class Network:
    """Linear layers with ReLU between them, over some columns of the observation.

    Attributes:
        columns: `[input]`: the features of the observation that it reads.
        scale: What multiplies each of them.
        offset: What is then added, before they are clipped to between -1 and 1.
        layers: Each layer's `[input, output]` weights and `[output]` biases.
    """

    columns: Ints
    scale: Observations
    offset: Observations
    layers: Sequence[tuple[Observations, Observations]]

    @classmethod
    def load(cls, path: PathLike, *, name: str) -> "Network":
        """Read what `save` wrote for the agent of that name, unless the game has changed since."""
        with np.load(path, allow_pickle=False) as stored:
            check_format(stored["format"].item())
            require_same_game(
                stored["game"].item(),
                data=f"the network of `{name}`",
                command=f"make {name}",
                is_network=True,
            )
            count = sum(key.startswith("weights") for key in stored)
            layers = [(stored[f"weights{n}"], stored[f"biases{n}"]) for n in range(count)]
            return cls(stored["columns"], stored["scale"], stored["offset"], layers)

    def save(self, path: PathLike) -> None:
        """Write the network and the record of this game, as a NumPy archive that holds no code."""
        arrays: dict[str, Any] = {
            "columns": self.columns,
            "scale": self.scale,
            "offset": self.offset,
        }
        for number, (weights, biases) in enumerate(self.layers):
            arrays[f"weights{number}"] = weights
            arrays[f"biases{number}"] = biases
        content = io.BytesIO()
        np.savez_compressed(content, format=FORMAT, game=game_record(), **arrays)
        write_file(path, content.getvalue())

    def __call__(self, observations: Observations) -> Observations:
        """The `[n, output]` values of the last layer, for `[n, feature]` observations."""
        parts = np.split(observations, range(_ROWS_AT_ONCE, len(observations), _ROWS_AT_ONCE))
        return np.concatenate([self._forward(part) for part in parts])

    def _forward(self, observations: Observations) -> Observations:
        values = observations.take(self.columns, axis=1)
        values *= self.scale
        values += self.offset
        np.clip(values, -1, 1, out=values)
        for number, (weights, biases) in enumerate(self.layers):
            if number > 0:
                np.maximum(values, 0, out=values)  # ReLU.
            values = values @ weights
            values += biases
        return values
