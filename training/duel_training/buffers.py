"""SB3's rollout buffer, with a quicker way to make its minibatches.

With networks this small, the stock buffer's indexing and copying take a twelfth of the learning.
"""

from collections.abc import Generator

import numpy as np
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from torch import Tensor


class LeanRolloutBuffer(RolloutBuffer):
    """Shuffles a rollout once, and cuts that into the same minibatches as the stock buffer gives.

    A model that a user saves names this class, so it must stay importable from here.
    """

    def get(self, batch_size: int | None = None) -> Generator[RolloutBufferSamples, None, None]:
        """One epoch's minibatches. With no `batch_size`, the whole rollout is one."""
        size = self.buffer_size * self.n_envs
        # SB3 numbers the samples by environment first, and stores them by step first.
        envs, steps = np.divmod(np.random.permutation(size), self.buffer_size)
        order = steps * self.n_envs + envs

        def shuffled(stored: np.ndarray) -> Tensor:
            samples = stored.reshape(size, *stored.shape[2:]).take(order, axis=0)
            return torch.as_tensor(samples, device=self.device)

        rollout = RolloutBufferSamples(
            observations=shuffled(self.observations),
            actions=shuffled(self.actions).float(),
            old_values=shuffled(self.values),
            old_log_prob=shuffled(self.log_probs),
            advantages=shuffled(self.advantages),
            returns=shuffled(self.returns),
        )
        columns = [torch.split(column, batch_size or size) for column in rollout]
        for minibatch in zip(*columns, strict=True):
            yield RolloutBufferSamples(*minibatch)
