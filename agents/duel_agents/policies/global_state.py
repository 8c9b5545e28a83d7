"""Keeping our use of the process's global state apart from the caller's.

Stable-Baselines3 draws from the global random generators of Python, NumPy and torch, and torch has
one thread count for the whole process. Importing this module loads torch.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_ONE_AT_A_TIME = threading.RLock()


def seed_globals(seed: int, device: str = "cpu") -> None:
    """Seed every generator that SB3 draws from: the three global ones, and that of its device."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)
    if torch.device(device).type != "cpu":
        torch.manual_seed(seed)


@contextmanager
def isolated() -> Iterator[None]:
    """Run a block on one torch thread: the fastest for small networks, and repeatable.

    The generators and the thread count are put back afterwards. A process has one set of them, so
    threads take turns.
    """
    with _ONE_AT_A_TIME:
        python_state = random.getstate()
        numpy_state = np.random.get_state()
        torch_state = torch.get_rng_state()
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            random.setstate(python_state)
            np.random.set_state(numpy_state)
            torch.set_rng_state(torch_state)
