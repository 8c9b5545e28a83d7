"""The manual's results on labels. Name the parts: labels, wrapper, cache, noise, held-out."""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import gymnasium as gym
import numpy as np

import duel_training
from duel_agents import OptimalValues, evaluate_levels, generalist, label_levels
from duel_agents.evaluation.levels.sets import choose_levels
from duel_env import Power
from measuring import one_core, race, show, show_ratio

LEVELS = "duel_env:DuelLevels-v0"
STEPS = 1_000_000


def labels() -> None:
    """A million rows from 100 levels. Each kind has a process of its own, for its peak memory."""
    for difficulty, observation in (("hard", "relative"), ("easy", "text")):
        with ProcessPoolExecutor(max_workers=1) as process:
            told = process.submit(label_a_million, difficulty, observation).result()
        show(f"{difficulty} levels, {observation}", told)


def label_a_million(difficulty: str, observation: str) -> str:
    label_levels([0], difficulty=difficulty, rows=1)  # Compiles.
    started = time.perf_counter()
    found = label_levels(range(100), difficulty=difficulty, observation=observation, rows=10**6)
    seconds = time.perf_counter() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    tied = np.mean(np.ptp(found.move_scores, axis=1) < 0.01)
    return f"{seconds:.0f} s, {megabytes:.0f} MB, {tied:.0%} of states within 0.01"


def wrapper() -> None:
    """What `OptimalValues` costs a step: random moves on 100 hard levels, once they are solved."""

    def stepping(env: gym.vector.VectorEnv):
        actions = np.random.default_rng(0).integers(4, size=(STEPS // env.num_envs, env.num_envs))

        def work() -> tuple[float, float]:
            env.reset(seed=0)
            return actions.size, sum(env.step(each)[1].sum() for each in actions)

        return work

    for size in (64, 4_096):
        bare = gym.make_vec(LEVELS, size, num_levels=100)
        inner = gym.make_vec(LEVELS, size, num_levels=100)
        with one_core():
            rates = race({"bare": stepping(bare), "labelled": stepping(OptimalValues(inner))})
        ratio = rates["labelled"].per_second / rates["bare"].per_second
        show_ratio(f"OptimalValues against the bare environment, {size:,} at once", ratio)
        for name, rate in rates.items():
            show(name, rate)


def cache() -> None:
    """The time to score on levels with an empty cache of their solutions, and with a full one."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DUEL_CACHE"] = folder
        for call in ("first", "second"):
            started = time.process_time()
            evaluate_levels(levels=range(100))
            seconds = time.process_time() - started
            show(f"the {call} score on 100 hard levels", f"{seconds:.1f} CPU s")
    del os.environ["DUEL_CACHE"]


def regret_in_one_fight(
    env: gym.vector.VectorEnv, choose: Callable, level: int, seed: int
) -> tuple[float, float]:
    """Two estimates of a policy's regret: its moves' summed regrets, and the fight's result."""
    seen, info = env.reset(seed=seed, options={"level": level})
    optimum = info["move_scores"].max()
    generator = np.random.default_rng(seed)
    lost = 0.0
    terminated = False
    truncated = False
    while not (terminated or truncated):
        seen, reward, [terminated], [truncated], info = env.step(choose(seen, generator))
        # A truncated fight scores 0.5, in place of what perfect play would get from there.
        lost += info["regret"][0] + truncated * (info["move_scores"].max() - 0.5)
    score = (1 + reward[0]) / 2
    return lost, optimum - score


def noise() -> None:
    """Half the 95% interval from one fight on each hard test level: by regrets, and by wins."""
    players = {
        "the generalist": lambda seen, _: generalist().probabilities(seen).argmax(axis=1),
        "random play": lambda seen, generator: generator.integers(4, size=len(seen)),
    }
    figures = {name: [] for name in players}
    env = OptimalValues(gym.make_vec(LEVELS, 1), max_levels=1)
    for seed, number in enumerate(choose_levels("hard").games):
        for name, choose in players.items():
            figures[name].append(regret_in_one_fight(env, choose, number, seed))
    for name, each in figures.items():
        means = np.mean(each, axis=0)
        margins = 1.96 * np.std(each, axis=0, ddof=1) / len(each) ** 0.5
        for way, mean, margin in zip(("regrets", "wins"), means, margins, strict=True):
            show(f"{name}, by {way}", f"{mean:.4f} ± {margin:.4f}")


def held_out() -> None:
    """PPO with and without Jujitsu in training, on the easy test levels whose opponent has it."""
    for name, difficulty in (("with", "easy"), ("without", {"without": ["jujitsu"]})):
        for seed in range(3):
            with tempfile.TemporaryDirectory() as folder:
                duel_training.train_levels(
                    difficulty, steps=3_000_000, seed=seed, out=folder, export=False
                )
                scores = evaluate_levels(duel_training.load_agent(folder), difficulty="easy")
            rows = [row for row in scores.by_power if row.power is Power.JUJITSU]
            told = (f"{r.holder} {r.mean_regret:.3f} on {r.levels} levels" for r in rows)
            show(f"{name}, seed {seed}", f"{scores}; {', '.join(told)}")


if __name__ == "__main__":
    parts = {
        "labels": labels,
        "wrapper": wrapper,
        "cache": cache,
        "noise": noise,
        "held-out": held_out,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
