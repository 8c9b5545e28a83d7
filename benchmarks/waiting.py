"""Whole commands on all cores, in lanes and one fight at a time. Both must find the same."""

import json
import os
import subprocess
import tempfile
import time

import gymnasium as gym
import numpy as np

from measuring import hardware, show
from starting import DUEL

COMMANDS = ("solve best-chain", "solve best-chain --no-counters", "solve robust-chain", "train")
A_MILLION = 1_000_000


def timed(command: str, lanes: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        environment, started = os.environ | {"DUEL_LANES": lanes}, time.perf_counter()
        words = [DUEL, *command.split(), "--json"]
        done = subprocess.run(words, env=environment, cwd=folder, check=True, capture_output=True)
    found = json.loads(done.stdout)
    score = found.get("score", found.get("chain_score"))
    return f"{time.perf_counter() - started:.1f} s, checksum {score:.6f}"


def seeded_reset() -> None:
    envs, actions = gym.make_vec("duel_env:Duel-v0", A_MILLION), np.zeros(A_MILLION, np.int64)
    for _ in range(2):  # The first loads the compiled code.
        started = time.perf_counter()
        envs.reset(seed=0)
        reset = time.perf_counter()
        checksum = envs.step(actions)[0].sum(dtype=np.float64)
        step = time.perf_counter() - reset
    told = f"{reset - started:.2f} s, beside {step:.2f} s a step, checksum {checksum:.10g}"
    show("a seeded reset of a million environments", told)


def main() -> None:
    for lanes in ("", "0"):  # Compiles what the others need.
        timed("train --scenario quick-draw --steps 1000", lanes)
    for command in COMMANDS:
        show(f"duel {command}", f"{timed(command, '')}; scalar {timed(command, '0')}")
    seeded_reset()


if __name__ == "__main__":
    print(hardware())
    main()
