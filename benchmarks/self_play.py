"""The manual's results on `minimax`. Name the parts: test, moves, league, exploited."""

import copy
import sys
import tempfile
import time
from itertools import permutations
from pathlib import Path

import numpy as np

import duel_training
from duel_agents import Budget, evaluate, evaluate_exploitability, generalist, minimax
from duel_agents.evaluation.levels.sets import choose_levels
from duel_env import Matchup, level, load_heroes, scenarios
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import Pairing
from duel_training.baselines.duel import RANDOM_PLAY

HEROES = load_heroes(Path(__file__).parents[1] / "examples" / "league.csv")
PAIRS = ("Bioman", "Morgane"), ("Givre", "Héron"), ("Moustique", "Pendule")
EXPLOITER_STEPS = 200_000
MAX_TURNS = 500


def test() -> None:
    """The exploitability of `minimax` and of two baselines, on the test levels."""
    for name, agent in (
        ("even odds", RANDOM_PLAY),
        ("generalist", generalist()),
        ("minimax", minimax()),
    ):
        started = time.process_time()
        found = evaluate_exploitability(agent)
        print(f"{name}: {found}, in {time.process_time() - started:.0f} CPU s", flush=True)


def moves() -> None:
    """The time of a move. One fight at a time, as against a person, so that none shares work."""
    heroes = list(HEROES.values())
    groups = {
        "the test set": choose_levels("easy", small=True).games.values(),
        "easy levels": [level(number, "easy") for number in range(30)],
        "hard levels": [level(number) for number in range(30)],
        "scenarios": [Matchup.of(scenario=name) for name in scenarios()],
        "the league": [Matchup.of(heroes[n - 1], hero) for n, hero in enumerate(heroes)],
    }
    evaluate(minimax(), method="simulate", fights=1)  # Loads the compiled code.
    for name, matchups in groups.items():
        times = []
        for matchup in matchups:
            arena = Arena(matchup, 1, "full", 50)
            agent = copy.copy(minimax())
            arena.start(0)
            while arena.ongoing()[0]:
                started = time.perf_counter()
                odds = agent.probabilities(arena.observe())
                times.append(1e3 * (time.perf_counter() - started))
                arena.step(odds.argmax(axis=1))
        mean = np.mean(times)
        slow = np.percentile(times, 99)
        print(f"{name}: mean {mean:.1f} ms, 99% {slow:.0f} ms, most {max(times):.0f} ms")


def league() -> None:
    """`minimax` against the generalist, over every ordered pair of the league."""
    pairings = (Pairing(a, b, None, generalist()) for a, b in permutations(HEROES.values(), 2))
    matchup = Matchup(tuple(pairings))
    score = evaluate(minimax(), scenario=matchup, fights=1_050, max_turns=MAX_TURNS)
    print(
        f"minimax against the generalist, over {len(matchup.pairings)} pairs: {score}", flush=True
    )


def exploited() -> None:
    """PPO plays the first hero against minimax, beside what minimax gets there against itself."""
    for hero, opponent in PAIRS:
        where = Matchup.of(HEROES[hero], HEROES[opponent], minimax())
        with tempfile.TemporaryDirectory() as folder:
            duel_training.train(
                scenario=where,
                observation="relative",
                steps=EXPLOITER_STEPS,
                settings={"n_envs": 128, "batch_size": 256, "n_epochs": 4},
                out=folder,
                export=False,
                # The fights are for the learning curve, which is not looked at.
                budget=Budget(fights=800, max_turns=MAX_TURNS),
            )
            exploiter = duel_training.load_agent(folder)
        for name, agent in (("PPO", exploiter), ("itself", minimax())):
            score = evaluate(agent, scenario=where, fights=600, max_turns=MAX_TURNS).swapped()
            print(f"minimax as {opponent}, against {hero} played by {name}: {score}", flush=True)


if __name__ == "__main__":
    parts = {"test": test, "moves": moves, "league": league, "exploited": exploited}
    for part in sys.argv[1:] or parts:
        parts[part]()
