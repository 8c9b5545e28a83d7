"""The solver beside sparse matrices and SciPy, and at larger sizes. Each runs in a new process."""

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
    hero = replace(
        roster()["Squire"], hp=hp, max_mana=max_mana, mana_speed=mana_speed, damage=damage
    )
    return Matchup.of(hero, hero)


def ours(matchup: Matchup) -> tuple[float, int]:
    best = duel_agents.best_response(scenario=matchup)
    return best.score, best.states


def with_scipy(matchup: Matchup) -> tuple[float, int]:
    """Our compiled engine builds the matrices; then plain value iteration."""
    space = StateSpace(matchup.pairings[0], duel_agents.Budget(memory_mb=1e6), only_reachable=True)
    matrices, endings = transition_matrices(space, matchup.pairings[0])
    rewards = np.ascontiguousarray((endings[..., 0] - endings[..., 2]).T)
    values, change = np.zeros(space.states), 1.0
    while change > 1e-9:
        better = np.max(
            [r + matrix @ values for r, matrix in zip(rewards, matrices, strict=True)], 0
        )
        values, change = better, np.abs(better - values).max()
    return (1 + values[np.count_nonzero(space.live[: space.start_slot])]) / 2, space.states


def best_chain(matchup: Matchup) -> tuple[float, int]:
    return duel_agents.best_chain(scenario=matchup).score, 0


JOBS = {
    "best response, 1M states": (ours, lambda: mirror(48, 20, 8)),
    "SciPy, 1M states": (with_scipy, lambda: mirror(48, 20, 8)),
    "best response, first-duel": (ours, Matchup.of),
    "best response, mirror of hp 32": (ours, lambda: mirror(32)),
    "best response, mirror of hp 100": (ours, lambda: mirror(100)),
    "best chain, first-duel": (best_chain, Matchup.of),
    "best chain, hp 1,000 and max_mana 300": (best_chain, lambda: mirror(1_000, 300, 60, 25)),
}


def measure(name: str) -> dict[str, Any]:
    def peak_mb() -> float:
        unit = 1e6 if sys.platform == "darwin" else 1e3
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

    solve, matchup = JOBS[name]
    (ours if solve is best_chain else solve)(mirror(3, 2, 1))  # Loads the compiled code.
    before, started = peak_mb(), time.perf_counter()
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
        results[name] = r = in_new_process("solving.py", name)
        states = f"{r['states']:,} states, " if r["states"] else ""
        memory = f"{r['added']:.0f} MB added, {r['peak']:.0f} MB peak"
        show(name, f"{states}{r['seconds']:.2f} s, {memory}, checksum {r['score']:.7f}")
    solver, scipy = list(results.values())[:2]
    show_ratio("best response: speed / SciPy's", scipy["seconds"] / solver["seconds"])
    show_ratio("best response: peak memory / SciPy's", solver["peak"] / scipy["peak"])


if __name__ == "__main__":
    if sys.argv[1:] == ["compile"]:
        print(json.dumps([solve(mirror(3, 2, 1)) for solve in (ours, with_scipy, best_chain)]))
    elif sys.argv[1:]:
        print(json.dumps(measure(sys.argv[1])))
    else:
        print(hardware())
        main()
