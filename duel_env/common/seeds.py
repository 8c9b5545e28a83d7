"""Handing seeds down."""

import numpy as np

from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole


def derive_seed(seed: int, *path: int | str) -> int:
    """A 63-bit seed for the part of the work that `path` names. `seed` may be of any size."""
    return int(derive_seeds(seed, 1, *path)[0]) >> 1


def derive_seeds(seed: int, count: int, *path: int | str) -> Ints:
    key = [int.from_bytes(part.encode()) if isinstance(part, str) else part for part in path]
    sequence = np.random.SeedSequence(require_whole("seed", seed, 0), spawn_key=key)
    return sequence.generate_state(count, np.uint64)
