"""Handing seeds down."""

import numpy as np

from duel_env.common.errors import require_whole


def derive_seed(seed: int, *path: int | str) -> int:
    """A 63-bit seed for the part of the work that `path` names. `seed` may be of any size."""
    key = [int.from_bytes(part.encode()) if isinstance(part, str) else part for part in path]
    sequence = np.random.SeedSequence(require_whole("seed", seed, 0), spawn_key=key)
    return int(sequence.generate_state(1, np.uint64)[0]) >> 1
