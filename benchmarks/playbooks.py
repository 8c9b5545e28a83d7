"""The manual's results on playbooks. Name the parts to run: best, unseen."""

import sys
import time

import numpy as np

import duel_agents
from duel_env import Matchup, scenarios
from unseen_heroes import random_hero

UNSEEN = 16


def best() -> None:
    """On each scenario, the best playbook of each length beside the best response."""
    print("| scenario | 1 line | 2 | 3 | 4 | 5 | best response | seconds |")
    for name in scenarios():
        started = time.perf_counter()
        found = duel_agents.best_playbook(scenario=name)
        seconds = time.perf_counter() - started
        perfect = duel_agents.best_response(scenario=name)
        scores = [f"{each.score:.3f}" for each in (*found.by_length, perfect)]
        print(f"| `{name}` | {' | '.join(scores)} | {seconds:.0f} |", flush=True)


def unseen() -> None:
    """On random heroes, how much of the gap from the best chain to perfect play is closed."""
    generator = np.random.default_rng(2027)
    closed = 0.0
    gap = 0.0
    for number in range(UNSEEN):
        matchup = Matchup.of(random_hero("A", generator), random_hero("B", generator))
        chain = duel_agents.best_chain(scenario=matchup).score
        playbook = duel_agents.best_playbook(scenario=matchup).score
        perfect = duel_agents.best_response(scenario=matchup).score
        closed = closed + playbook - chain
        gap = gap + perfect - chain
        print(
            f"{number}: chain {chain:.4f}, playbook {playbook:.4f}, best {perfect:.4f}", flush=True
        )
    print(f"Five lines close {closed / gap:.1%} of the gap, summed over {UNSEEN} matchups.")


if __name__ == "__main__":
    duel_agents.best_playbook(2, budget=duel_agents.Budget(search_turns=10**6))  # Compiles.
    parts = {"best": best, "unseen": unseen}
    for part in sys.argv[1:] or parts:
        parts[part]()
