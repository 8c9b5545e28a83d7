"""Keeping our use of the global generators and of torch's threads apart from the caller's."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

_ONE_AT_A_TIME = threading.RLock()


def seed_globals(seed: int, device: str = "cpu") -> None:
    """SB3 draws from all three global generators, and from that of its device."""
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
        python = random.getstate()
        numpy = np.random.get_state()
        tensors = torch.get_rng_state()
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            random.setstate(python)
            np.random.set_state(numpy)
            torch.set_rng_state(tensors)
