"""How long commands take to start, warm and on a first run."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import Work, hardware, race, show, show_ratio

DUEL = str(Path(sys.executable).with_name("duel"))


def command(*words: str) -> Work:
    """Run a command once. The checksum is the length of its output."""
    return lambda: (1, len(subprocess.run(words, check=True, capture_output=True).stdout))


def compile_seconds(*arguments: str) -> float:
    """How much longer a command takes with an empty cache than with a full one."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            environment = os.environ | {"NUMBA_CACHE_DIR": folder}
            started = time.perf_counter()
            subprocess.run(
                [DUEL, *arguments], env=environment, cwd=folder, check=True, capture_output=True
            )
            seconds.append(time.perf_counter() - started)
    cold, warm = seconds
    return cold - warm


def main() -> None:
    rates = race(
        {
            "import gymnasium, numba": command(sys.executable, "-c", "import gymnasium, numba"),
            "duel --help": command(DUEL, "--help"),
            "duel evaluate --method simulate": command(DUEL, "evaluate", "--method", "simulate"),
        }
    )
    seconds = {name: 1 / rate.per_second for name, rate in rates.items()}
    for name, taken in seconds.items():
        show(name, f"{taken:.2f} s")
    baseline = seconds.pop("import gymnasium, numba")
    for name, taken in seconds.items():
        show_ratio(f"{name} / that import", taken / baseline)
    for arguments in ("evaluate --method simulate", "skirmish fight"):
        show(f"compiling for duel {arguments}", f"{compile_seconds(*arguments.split()):.1f} s")


if __name__ == "__main__":
    print(hardware())
    main()
