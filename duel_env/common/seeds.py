"""Handing seeds down."""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole

_POOL_WORDS = 4


def derive_seed(seed: int, *path: int | str) -> int:
    """A 63-bit seed for the part of the work that `path` names. `seed` may be of any size."""
    return int(derive_seeds(seed, 1, *path)[0]) >> 1


def derive_seeds(seed: int, count: int, *path: int | str) -> Ints:
    key = [int.from_bytes(part.encode()) if isinstance(part, str) else part for part in path]
    sequence = np.random.SeedSequence(require_whole("seed", seed, 0), spawn_key=key)
    return sequence.generate_state(count, np.uint64)


def derive_each(seeds: Sequence[int]) -> Ints:
    """`derive_seed` of each, for all at once.

    NumPy has `SeedSequence` for one seed only. Its hash (O'Neill, 2015) is promised not to change.
    """
    if max(seeds, default=0) >> 32 * _POOL_WORDS:
        return np.array([derive_seed(seed) for seed in seeds], np.uint64)
    packed = b"".join([seed.to_bytes(4 * _POOL_WORDS, "little") for seed in seeds])
    hashed = _hasher(0x43B0D7E5, 0x931E8875)
    pool = [hashed(word) for word in np.frombuffer(packed, "<u4").reshape(-1, _POOL_WORDS).T]
    for source, target in permutations(range(_POOL_WORDS), 2):
        mixed = 0xCA01F9DD * pool[target] - 0x4973F715 * hashed(pool[source])
        pool[target] = mixed ^ mixed >> 16
    low, high = (word.astype(np.uint64) for word in map(_hasher(0x8B51F9DD, 0x58F38DED), pool[:2]))
    return np.asarray((high << 32 | low) >> 1)


def _hasher(key: int, multiplier: int) -> Callable[[Any], Any]:
    def hashed(words: Any) -> Any:
        nonlocal key
        words = words ^ key
        key = key * multiplier % 2**32
        words *= key
        return words ^ words >> 16

    return hashed
