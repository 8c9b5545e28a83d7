"""Train PPO with prioritised level replay, beside PPO on levels that are drawn evenly.

A level's priority is the agent's regret on it: the score that its moves lose to perfect play, which
`OptimalValues` gives exactly. Give seeds as arguments.
"""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO

from duel_agents import OptimalValues, evaluate_levels
from duel_training import make_sb3_env

LEVELS = "duel_env:DuelLevels-v0"


def regrets(model: PPO, labelled: gym.vector.VectorEnv, levels: list[int]) -> np.ndarray:
    """What the model's moves lose in one fight of each level."""
    observations, _ = labelled.reset(options={"level": levels})
    lost = np.zeros(len(levels))
    ongoing = np.ones(len(levels), bool)
    while ongoing.any():
        actions, _ = model.predict(observations)
        observations, _, terminated, truncated, info = labelled.step(actions)
        lost[ongoing] += info["regret"][ongoing]
        ongoing &= ~(terminated | truncated)
    return lost


def train(labelled: gym.vector.VectorEnv, replays: bool, seed: int, rounds: int = 30) -> PPO:
    """Train on the levels of `labelled`. With `replays`, they are weighted anew each round."""
    levels = list(labelled.unwrapped.levels)
    env = make_sb3_env(256, env_id=LEVELS, difficulty="easy", levels=levels)
    model = PPO(
        "MlpPolicy", env, learning_rate=2e-3, n_steps=16, batch_size=512, n_epochs=1, seed=seed
    )
    labelled.reset(seed=seed)
    priority = np.zeros(len(levels))
    for _ in range(rounds):
        model.learn(32_768, reset_num_timesteps=False)
        if replays:
            priority = (priority + regrets(model, labelled, levels)) / 2
            weights = priority + priority.mean() / 4 + 1e-9  # No level drops out altogether.
            env.env_method("set_levels", levels, weights)
    return model


if __name__ == "__main__":
    pool = list(range(100))
    labelled = OptimalValues(gym.make_vec(LEVELS, len(pool), difficulty="easy", levels=pool))
    for seed in map(int, sys.argv[1:] or [0]):
        for name, replays in (("evenly", False), ("by regret", True)):
            model = train(labelled, replays, seed)
            print(f"seed {seed}, {name}")
            print("  training:", evaluate_levels(model, difficulty="easy", levels=pool))
            print("  test:", evaluate_levels(model, difficulty="easy"), flush=True)
