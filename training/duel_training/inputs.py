"""From an observation to what a network is fed.

An observation has many entries that never change in a given training, and the others have different
ranges. `survey_inputs` plays at random to find the entries that vary, with their ranges. `Trunk`,
an SB3 features extractor, picks those out, scales them to -1..1 and applies the shared layers.

A gauge is a fighter's life or mana, from 0 to 1. A ramp is one piece of a gauge's piecewise-linear
encoding.
"""

from collections.abc import Sequence

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from duel_agents.policies.network import Network
from duel_env.base.arena import BaseArena
from duel_training.runs.description import Input

_SURVEY_STEPS = 150
_MOSTLY = 0.7  # An index that is 0 in this share of the states is a rare flag.
# These change on every turn, from full to empty, and are the ones that `Trunk` cuts into ramps.
_GAUGES = ("life", "mana", "opponent_life", "opponent_mana")


def survey_inputs(arena: BaseArena, sparse: bool = False) -> list[Input]:
    """Find the entries of the observation that vary under random play, with their ranges.

    The others would only slow the network down. The gauges are always kept.

    Args:
        arena: A batch of fights, which is restarted and played. If the learner plays both sides
            (`arena.seats` is 2), the `chain_` entries are left out. They give the move
            probabilities of the heroes' own scripts, which nobody then follows.
        sparse: Whether an entry that is mostly 0 gets the range `-high..high`, so that 0 is fed as
            0. Scaled from `0..high` it would be fed as -1, and dozens of rare flags at -1 slow
            learning.

    Returns:
        The index and the range of each entry to feed.
    """
    generator = np.random.default_rng(0)
    arena.start(0)
    seen = arena.observe()
    low = seen.min(axis=0)
    high = seen.max(axis=0)
    zeros = np.zeros(len(low))  # The share of the states in which each index is 0.
    for _ in range(_SURVEY_STEPS):
        masks = arena.masks()
        legal_at_random = (generator.random(masks.shape) * masks).argmax(axis=1)
        seen = arena.step(legal_at_random).observations
        low = np.minimum(low, seen.min(axis=0))
        high = np.maximum(high, seen.max(axis=0))
        zeros += (seen == 0).mean(axis=0) / _SURVEY_STEPS
    # Centre each rare flag's range on 0, so that scaling it to -1..1 leaves 0 at 0.
    low = np.where(sparse & (zeros > _MOSTLY), -high, low)
    inputs = []
    for index, name in enumerate(arena.observation_names):
        is_unplayed_chain = arena.seats > 1 and "chain_" in name
        if name in _GAUGES:
            inputs.append(Input(index=index, low=0, high=1, gauge=True))
        elif high[index] > low[index] and not is_unplayed_chain:
            inputs.append(Input(index=index, low=float(low[index]), high=float(high[index])))
    return inputs


class Trunk(BaseFeaturesExtractor):
    """Scaled inputs, then the layers that the actor and the critic share.

    Each life and mana also gets a piecewise-linear encoding, because the best move often turns on
    a single point of it, which a small network is slow to see in one number.

    Args:
        space: The observation space.
        inputs: The indices to feed, each with the range that is stretched onto -1..1.
        ramps: The pieces of that encoding. Each is one more input, which rises over its own part
            of the range and is flat elsewhere.
        layers: The width of each shared layer.
    """

    columns: torch.Tensor
    scale: torch.Tensor
    offset: torch.Tensor

    def __init__(
        self, space: spaces.Box, inputs: Sequence[Input], ramps: int, layers: Sequence[int]
    ) -> None:
        spans = [(each.index, each.low, each.high) for each in inputs]
        for each in inputs:
            if each.gauge:
                spans += [(each.index, k / ramps, (k + 1) / ramps) for k in range(ramps)]
        if any(index >= space.shape[0] or low >= high for index, low, high in spans):
            raise ValueError("the network's inputs do not fit the observation")
        widths = [len(spans), *layers]
        super().__init__(space, widths[-1])
        columns, low, high = (torch.tensor(part) for part in zip(*spans, strict=True))
        self.register_buffer("columns", columns, persistent=False)
        self.register_buffer("scale", 2 / (high - low), persistent=False)
        self.register_buffer("offset", -(high + low) / (high - low), persistent=False)
        self.layers = nn.Sequential()
        for before, after in zip(widths, layers, strict=False):
            self.layers.extend([nn.Linear(before, after), nn.ReLU(inplace=True)])

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        picked = observations.gather(1, self.columns.expand(observations.shape[0], -1))
        features: torch.Tensor = self.layers(
            picked.mul_(self.scale).add_(self.offset).clamp_(-1, 1)
        )
        return features

    def as_network(self, head: nn.Linear) -> Network:
        """A copy of the trunk followed by `head`, which runs in NumPy without PyTorch."""
        linear = [*(each for each in self.layers if isinstance(each, nn.Linear)), head]
        layers = [
            (layer.weight.numpy(force=True).T.copy(), layer.bias.numpy(force=True).copy())
            for layer in linear
        ]
        return Network(self.columns.numpy(), self.scale.numpy(), self.offset.numpy(), layers)
