"""Whole commands on all cores, beside the scalar simulator or beside the code of a commit."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from measuring import hardware, show, show_ratio

COMMANDS = "solve best-chain", "solve robust-chain", "train"
ROUNDS, A_MILLION = 3, 1_000_000
PACKAGE_FOLDERS = ("", "agents", "training", "cli")

Variables = dict[str, str]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    checksum: float


def run(command: str, variables: Variables) -> Run:
    words = [sys.executable, "-m", "duel_cli", *command.split(), "--json"]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out:
        started, environment = time.perf_counter(), os.environ | variables
        child = subprocess.Popen(
            words, env=environment, cwd=folder, stdout=out, stderr=subprocess.DEVNULL
        )
        usage, seconds = os.wait4(child.pid, 0)[2], time.perf_counter() - started
        out.seek(0)
        found = json.load(out)
    return Run(seconds, usage.ru_maxrss / 1e3, found.get("score", found.get("chain_score")))


def median_seconds(command: str, sides: dict[str, Variables]) -> list[float]:
    """The sides take turns, so that they meet the same noise."""
    rounds = [[run(command, variables) for variables in sides.values()] for _ in range(ROUNDS)]
    medians = []
    for name, runs in zip(sides, zip(*rounds, strict=True), strict=True):
        times, last = ", ".join(f"{each.seconds:.1f}" for each in runs), runs[-1]
        told = f"{times} s, {last.megabytes:.0f} MB, checksum {last.checksum:.6f}"
        show(f"duel {command}, {name}", told)
        medians.append(median(each.seconds for each in runs))
    return medians


def checked_out(commit: str, folder: str) -> Variables:
    root = Path(__file__).parents[1]
    archive = subprocess.check_output(["git", "archive", commit], cwd=root)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return {"PYTHONPATH": os.pathsep.join(str(Path(folder, each)) for each in PACKAGE_FOLDERS)}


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


def main(commit: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        other = checked_out(commit, folder) if commit else {"DUEL_LANES": "0"}
        sides: dict[str, Variables] = {"ours": {}, commit or "scalar": other}
        for variables in sides.values():  # Compiles what the others need.
            run("train --scenario counters --steps 1000", variables)
        for command in COMMANDS:
            ours, theirs = median_seconds(command, sides)
            show_ratio(f"duel {command}, sooner by", theirs / ours)
    median_seconds("solve best-chain --no-counters", {"ours": {}})
    seeded_reset()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", help="time its code, in place of the scalar simulator")
    commit = parser.parse_args().commit
    print(hardware())
    main(commit)
