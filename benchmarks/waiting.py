"""Whole commands on all cores, in turns with the code of a commit if one is named."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import psutil

import duel_env
from measuring import hardware, show, show_ratio

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import Browser, Served

LEAGUE = str(Path(__file__).parents[1] / "examples" / "league.csv")
ROUNDS = 3
A_MILLION = 1_000_000
PACKAGE_FOLDERS = ("", "agents", "training", "cli")

Variables = dict[str, str]  # Environment variables, which choose the code and the cache of a run.


class Run(NamedTuple):
    """One run of a command: its wall time, its peak memory and the scores that it printed."""

    seconds: float
    megabytes: float
    scores: dict[str, float]


def words_of(command: str) -> list[str]:
    """How to start `duel {command} --json`. The word FILE stands for the league's."""
    arguments = [LEAGUE if word == "FILE" else word for word in command.split()]
    return [sys.executable, "-m", "duel_cli", *arguments, "--json"]


def run(command: str, variables: Variables) -> Run:
    """Run a command in an empty folder."""
    words = words_of(command)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out:
        started = time.perf_counter()
        environment = os.environ | variables
        child = subprocess.Popen(
            words, env=environment, cwd=folder, stdout=out, stderr=subprocess.DEVNULL
        )
        _, _, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0)
        found = json.load(out)
    return Run(seconds, usage.ru_maxrss / 1e3, scores_in(found))


def memory_of_all_processes(command: str, variables: Variables) -> str:
    """The peak memory of a command and its children together, sampled ten times a second.

    Their resident sizes count a library that they share once for each. Their proportional sizes,
    which only Linux gives, count it once in all. Sampling slows the command, so it is not timed.
    """
    resident = 0
    proportional = 0
    with tempfile.TemporaryDirectory() as folder:
        parent = psutil.Popen(
            words_of(command),
            env=os.environ | variables,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while parent.poll() is None:
            with suppress(psutil.Error):  # A process has just ended.
                sizes = [each.memory_full_info() for each in (parent, *parent.children())]
                resident = max(resident, sum(each.rss for each in sizes))
                proportional = max(proportional, sum(getattr(each, "pss", 0) for each in sizes))
            time.sleep(0.1)
    return f"{resident / 1e6:.0f} MB resident, {proportional / 1e6:.0f} MB proportional"


def scores_in(found: dict[str, Any]) -> dict[str, float]:
    """The figures that a quicker command must not make worse."""
    if "powers" in found:
        return {each["power"]: each["gain"] for each in found["powers"]}
    listed = found.get("heroes") or found.get("upgrades")
    if listed:
        return {each.get("name") or each["change"]: each["score"] for each in listed}
    names = "score", "agent_score", "chain_score", "playbook_score"
    return {name: found[name] for name in names if name in found}


def compare(command: str, sides: dict[str, Variables], rounds: int = 1) -> list[float]:
    """The median seconds of each side, which is our code and then the commit's, if any.

    The sides take turns, so that they meet the same noise.
    """
    played = [[run(command, variables) for variables in sides.values()] for _ in range(rounds)]
    medians = []
    for name, runs in zip(sides, zip(*played, strict=True), strict=True):
        times = ", ".join(f"{each.seconds:.1f}" for each in runs)
        scores = runs[0].scores
        figures = ", ".join(f"{label} {score:.4f}" for label, score in list(scores.items())[:3])
        show(f"duel {command}, {name}", f"{times} s, {runs[-1].megabytes:.0f} MB, {figures}")
        medians.append(median(each.seconds for each in runs))
    if len(sides) > 1:
        ours, theirs = (each.scores for each in played[0])
        worst = min(ours, key=lambda label: ours[label] - theirs[label])
        show("the worst change", f"{worst} {ours[worst] - theirs[worst]:+.4f}")
        show_ratio(f"duel {command}, sooner by", medians[1] / medians[0])
    return medians


def checked_out(commit: str, folder: str) -> Variables:
    """Unpack a commit in the folder, and return the variables that run its code."""
    root = Path(__file__).parents[1]
    archive = subprocess.check_output(["git", "archive", commit], cwd=root)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return {"PYTHONPATH": os.pathsep.join(str(Path(folder, each)) for each in PACKAGE_FOLDERS)}


def seeded_reset() -> None:
    """Time the seeding of a million environments, beside one step of them."""
    envs = gym.make_vec("duel_env:Duel-v0", A_MILLION)
    actions = np.zeros(A_MILLION, np.int64)
    for _ in range(2):  # The first loads the compiled code.
        started = time.perf_counter()
        envs.reset(seed=0)
        reset = time.perf_counter()
        checksum = envs.step(actions)[0].sum(dtype=np.float64)
        step = time.perf_counter() - reset
    told = f"{reset - started:.2f} s, beside {step:.2f} s a step, checksum {checksum:.10g}"
    show("a seeded reset of a million environments", told)


def first_odds(variables: Variables) -> float:
    """The seconds from starting `duel serve` until an open browser shows the first odds."""
    with tempfile.TemporaryDirectory() as folder:
        page = Browser(folder)
        started = time.perf_counter()
        served = Served(folder, LEAGUE, **variables)
        try:
            page.driver.get(served.address)
            page.until(lambda: any("%" in each.text for each in page.all("#odds .figure")))
            return time.perf_counter() - started
        finally:
            page.driver.quit()
            served.stop()


def with_nothing_compiled(sides: dict[str, Variables], folder: str) -> None:
    """First runs. Each has an empty cache of its own."""

    def emptied() -> dict[str, Variables]:
        caches = {name: tempfile.mkdtemp(dir=folder) for name in sides}
        return {name: sides[name] | {"NUMBA_CACHE_DIR": caches[name]} for name in sides}

    for _ in range(ROUNDS):
        compare("train", emptied())
        compare("solve best-chain", emptied())
        seconds = {name: first_odds(variables) for name, variables in emptied().items()}
        for name, taken in seconds.items():
            show(f"the page's first odds, {name}", f"{taken:.1f} s")
        if len(sides) > 1:
            ours, theirs = seconds.values()
            show_ratio("the page's first odds, sooner by", theirs / ours)
    for command in ("train", "solve best-chain"):
        for name, variables in emptied().items():
            show(f"duel {command}, {name}, in all", memory_of_all_processes(command, variables))


def main(commit: str | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sides: dict[str, Variables] = {"ours": {}}
        if commit:
            sides[commit] = checked_out(commit, folder)
        for name, variables in sides.items():
            variables["NUMBA_CACHE_DIR"] = str(Path(folder, f"{name}-cache"))
            run("train", variables)  # It fills that cache, and Python's own.
        print("With nothing compiled:")
        with_nothing_compiled(sides, folder)
        print("Compiled:")
        compare("train", sides, ROUNDS)
        for scenario in list(duel_env.scenarios())[1:]:
            compare(f"train --scenario {scenario}", sides)
        compare("solve best-chain", sides, ROUNDS)
        compare("solve robust-chain", sides, ROUNDS)
        compare("league FILE", sides, ROUNDS)
        compare("upgrades --heroes FILE --hero Bioman", sides)
        compare("balance FILE", sides)
    seeded_reset()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", help="time its code too")
    commit = parser.parse_args().commit
    print(hardware())
    main(commit)
