"""What the benchmarks share: timing side by side, and printing ratios.

Each timed piece of work also returns a *checksum* of what it computed, which shows whether a
faster version still gives the same result.
"""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

ROUNDS = 7  # How often `race` times each piece of work.

# Does some work, and returns how many units of it and a checksum of what it computed.
Work = Callable[[], tuple[float, float]]


class Rate(NamedTuple):
    """How many units a piece of work does a second, and its checksum."""

    per_second: float
    checksum: float

    def __str__(self) -> str:
        return f"{self.per_second / 1e6:.3g}M/s, checksum {self.checksum:.10g}"


def hardware() -> str:
    """The processor, the system and the Python, to print above the figures."""
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    cpu = names[0] if names else platform.processor()
    return f"{cpu}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


@contextmanager
def one_core() -> Iterator[None]:
    """Pin the block to one core, with the threads and processes that it starts, where possible."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def race(works: dict[str, Work]) -> dict[str, Rate]:
    """Median rates after a warm-up. The works take turns, so that they meet the same noise."""
    checksums = {name: work()[1] for name, work in works.items()}
    rates: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(ROUNDS):
        for name, work in works.items():
            started = time.perf_counter()
            units, _ = work()
            rates[name].append(units / (time.perf_counter() - started))
    return {name: Rate(median(rates[name]), checksums[name]) for name in works}


def in_new_process(script: str, *arguments: object, python: str = sys.executable) -> Any:
    """The JSON on the last line that a script of this folder prints."""
    command = [python, str(Path(__file__).with_name(script)), *map(str, arguments)]
    return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])


def show_ratio(what: str, ratio: float) -> None:
    print(f"{what:<62}{ratio:7.2f}x", flush=True)


def show(what: str, value: object) -> None:
    print(f"  {what}: {value}", flush=True)
