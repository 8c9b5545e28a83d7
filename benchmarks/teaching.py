"""The figures of docs/teacher.md. Name the parts: wrapper, cache, noise, held-out."""

import os
import sys
import tempfile
import time

import gymnasium as gym
import numpy as np

import duel_training
from duel_agents import OptimalValues, evaluate_levels, generalist
from duel_agents.evaluation.levels.sets import choose_levels
from duel_env import Power
from measuring import one_core, race, show, show_ratio

LEVELS, STEPS = "duel_env:DuelLevels-v0", 1_000_000


def wrapper() -> None:
    """Random moves on 100 hard levels, once they are solved."""

    def stepping(env: gym.vector.VectorEnv):
        actions = np.random.default_rng(0).integers(4, size=(STEPS // env.num_envs, env.num_envs))

        def work() -> tuple[float, float]:
            env.reset(seed=0)
            return actions.size, sum(env.step(each)[1].sum() for each in actions)

        return work

    for size in (64, 4_096):
        bare, inner = (gym.make_vec(LEVELS, size, num_levels=100) for _ in range(2))
        with one_core():
            rates = race({"bare": stepping(bare), "labelled": stepping(OptimalValues(inner))})
        ratio = rates["labelled"].per_second / rates["bare"].per_second
        show_ratio(f"OptimalValues against the bare environment, {size:,} at once", ratio)
        for name, rate in rates.items():
            show(name, rate)


def cache() -> None:
    with tempfile.TemporaryDirectory() as os.environ["DUEL_CACHE"]:
        for call in ("first", "second"):
            started = time.process_time()
            evaluate_levels(levels=range(100))
            show(
                f"the {call} score on 100 hard levels", f"{time.process_time() - started:.1f} CPU s"
            )
    del os.environ["DUEL_CACHE"]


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
            seen, info = env.reset(seed=seed, options={"level": number})
            optimum, lost, generator = info["move_scores"].max(), 0.0, np.random.default_rng(seed)
            terminated = truncated = False
            while not (terminated or truncated):
                seen, reward, [terminated], [truncated], info = env.step(choose(seen, generator))
                lost += info["regret"][0] + truncated * (info["move_scores"].max() - 0.5)
            figures[name].append((lost, optimum - (1 + reward[0]) / 2))
    for name, each in figures.items():
        means, margins = (
            np.mean(each, axis=0),
            1.96 * np.std(each, axis=0, ddof=1) / len(each) ** 0.5,
        )
        for way, mean, margin in zip(("regrets", "wins"), means, margins, strict=True):
            show(f"{name}, by {way}", f"{mean:.4f} ± {margin:.4f}")


def held_out() -> None:
    """PPO with and without Jujitsu in training, on the easy test levels whose opponent has it."""
    for name, difficulty in (("with", "easy"), ("without", {"without": ["jujitsu"]})):
        for seed in range(3):
            with tempfile.TemporaryDirectory() as folder:
                how = {"steps": 3_000_000, "seed": seed, "out": folder, "export": False}
                duel_training.train_levels(difficulty, **how)
                scores = evaluate_levels(duel_training.load_agent(folder), difficulty="easy")
            rows = [row for row in scores.by_power if row.power is Power.JUJITSU]
            told = (f"{r.holder} {r.mean_regret:.3f} on {r.levels} levels" for r in rows)
            show(f"{name}, seed {seed}", f"{scores}; {', '.join(told)}")


if __name__ == "__main__":
    parts = {"wrapper": wrapper, "cache": cache, "noise": noise, "held-out": held_out}
    for part in sys.argv[1:] or parts:
        parts[part]()
