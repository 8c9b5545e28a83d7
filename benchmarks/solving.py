"""The solver's time and memory, beside value iteration on SciPy's sparse matrices, and by size.

Each job runs in a new process, so that its peak memory is its own.
"""

import json
import resource
import sys
import time
from dataclasses import replace
from typing import Any

import numpy as np

import duel_agents
from duel_agents.solver.mdp import transition_matrices
from duel_agents.solver.space import StateSpace
from duel_env import Matchup, roster
from measuring import hardware, in_new_process, show, show_ratio


def mirror(hp: int, max_mana: int = 30, mana_speed: int = 10, damage: int = 3) -> Matchup:
    """A Squire with these stats, against itself."""
    hero = replace(
        roster()["Squire"], hp=hp, max_mana=max_mana, mana_speed=mana_speed, damage=damage
    )
    return Matchup.of(hero, hero)


def ours(matchup: Matchup) -> tuple[float, int]:
    """The optimal score and the number of states, from our solver."""
    best = duel_agents.best_response(scenario=matchup)
    return best.score, best.states


def with_scipy(matchup: Matchup) -> tuple[float, int]:
    """The same from plain value iteration, on matrices that our compiled engine builds."""
    space = StateSpace(matchup.pairings[0], duel_agents.Budget(memory_mb=1e6), only_reachable=True)
    matrices, endings = transition_matrices(space, matchup.pairings[0])
    # [move, state]: the chance of winning on this turn, minus that of losing.
    rewards = np.ascontiguousarray((endings[..., 0] - endings[..., 2]).T)
    values = np.zeros(space.states)
    change = 1.0
    while change > 1e-9:
        by_move = zip(rewards, matrices, strict=True)
        better = np.max([reward + matrix @ values for reward, matrix in by_move], axis=0)
        change = np.abs(better - values).max()
        values = better
    start = np.count_nonzero(space.live[: space.start_slot])
    return (1 + values[start]) / 2, space.states  # A value is in -1..1, and a score in 0..1.


def best_chain(matchup: Matchup) -> tuple[float, int]:
    return duel_agents.best_chain(scenario=matchup).score, 0


def tiny() -> Matchup:
    """A matchup that only serves to load the compiled code."""
    return mirror(hp=3, max_mana=2, mana_speed=1)


# Each job's solver, and a function that makes its matchup.
JOBS = {
    "best response, 1M states": (ours, lambda: mirror(hp=48, max_mana=20, mana_speed=8)),
    "SciPy, 1M states": (with_scipy, lambda: mirror(hp=48, max_mana=20, mana_speed=8)),
    "best response, first-duel": (ours, Matchup.of),
    "best response, mirror of hp 32": (ours, lambda: mirror(hp=32)),
    "best response, mirror of hp 100": (ours, lambda: mirror(hp=100)),
    "best chain, first-duel": (best_chain, Matchup.of),
    "best chain, hp 1,000 and max_mana 300": (
        best_chain,
        lambda: mirror(hp=1_000, max_mana=300, mana_speed=60, damage=25),
    ),
}


def measure(name: str) -> dict[str, Any]:
    """Run one job in this process."""

    def peak_mb() -> float:
        unit = 1e6 if sys.platform == "darwin" else 1e3  # macOS counts bytes, and Linux kB.
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

    solve, matchup = JOBS[name]
    warm_up = ours if solve is best_chain else solve
    warm_up(tiny())
    before = peak_mb()
    started = time.perf_counter()
    score, states = solve(matchup())
    seconds = time.perf_counter() - started
    return {
        "seconds": seconds,
        "added": peak_mb() - before,
        "peak": peak_mb(),
        "score": score,
        "states": states,
    }


def main() -> None:
    # Compiled elsewhere: a new process starts with the peak memory of its parent.
    in_new_process("solving.py", "compile")
    results = {}
    for name in JOBS:
        result = in_new_process("solving.py", name)
        results[name] = result
        states = f"{result['states']:,} states, " if result["states"] else ""
        memory = f"{result['added']:.0f} MB added, {result['peak']:.0f} MB peak"
        show(name, f"{states}{result['seconds']:.2f} s, {memory}, checksum {result['score']:.7f}")
    solver = results["best response, 1M states"]
    scipy = results["SciPy, 1M states"]
    show_ratio("best response: speed / SciPy's", scipy["seconds"] / solver["seconds"])
    show_ratio("best response: peak memory / SciPy's", solver["peak"] / scipy["peak"])


if __name__ == "__main__":
    if sys.argv[1:] == ["compile"]:
        print(json.dumps([solve(tiny()) for solve in (ours, with_scipy, best_chain)]))
    elif sys.argv[1:]:
        print(json.dumps(measure(sys.argv[1])))
    else:
        print(hardware())
        main()
