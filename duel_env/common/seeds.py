"""Deriving independent seeds from a user's one seed, with NumPy's `SeedSequence`.

Each part of a job names itself by a "path" of words and numbers, such as `("planning",)`, which
becomes the spawn key. So its random numbers do not depend on what other parts draw, or on when.
"""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole

# The constants of `SeedSequence`'s hash, which `derive_each` repeats. A word has 32 bits.
_POOL_WORDS = 4
_INIT_A = 0x43B0D7E5
_MULT_A = 0x931E8875
_INIT_B = 0x8B51F9DD
_MULT_B = 0x58F38DED
_MIX_MULT_L = 0xCA01F9DD
_MIX_MULT_R = 0x4973F715
_XSHIFT = 16


def derive_seed(seed: int, *path: int | str) -> int:
    """A 63-bit seed for the part of the work that `path` names. `seed` may be of any size."""
    return int(derive_seeds(seed, 1, *path)[0]) >> 1


def derive_seeds(seed: int, count: int, *path: int | str) -> Ints:
    """`[count]` seeds of 64 bits for the part of the work that `path` names."""
    key = [int.from_bytes(part.encode()) if isinstance(part, str) else part for part in path]
    sequence = np.random.SeedSequence(require_whole("seed", seed, low=0), spawn_key=key)
    return sequence.generate_state(count, np.uint64)


def derive_each(seeds: Sequence[int]) -> Ints:
    """`[derive_seed(seed) for seed in seeds]`, vectorised.

    NumPy's `SeedSequence` takes one seed at a time, so its hash (O'Neill, 2015) is repeated here on
    arrays. NumPy promises that the hash will not change.
    """
    if max(seeds, default=0) >> (32 * _POOL_WORDS):  # Too large for the pool.
        return np.array([derive_seed(seed) for seed in seeds], np.uint64)
    packed = b"".join([seed.to_bytes(4 * _POOL_WORDS, "little") for seed in seeds])
    words = np.frombuffer(packed, "<u4").reshape(-1, _POOL_WORDS).T  # [word, seed]

    # Hash the words into the entropy pool, and mix each word of the pool into every other.
    hash_in = _hasher(_INIT_A, _MULT_A)
    pool = [hash_in(word) for word in words]
    for source, target in permutations(range(_POOL_WORDS), 2):
        mixed = _MIX_MULT_L * pool[target] - _MIX_MULT_R * hash_in(pool[source])
        pool[target] = mixed ^ (mixed >> _XSHIFT)

    # Draw 64 bits from the pool, and keep the top 63.
    hash_out = _hasher(_INIT_B, _MULT_B)
    low = hash_out(pool[0]).astype(np.uint64)
    high = hash_out(pool[1]).astype(np.uint64)
    return np.asarray(((high << 32) | low) >> 1)


def _hasher(key: int, multiplier: int) -> Callable[[Any], Any]:
    """A hash of arrays of 32-bit words. Its key moves on with each call, so their order matters."""

    def hashed(words: Any) -> Any:
        nonlocal key
        words = words ^ key
        key = key * multiplier % 2**32
        words *= key
        return words ^ (words >> _XSHIFT)

    return hashed
