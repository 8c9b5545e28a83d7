"""An offline data set with exact labels. It needs `pip install "minari[create,hdf5]"`."""

import gymnasium as gym
import minari
import numpy as np

from duel_agents import OptimalValues


def collect(episodes: int = 1_000, levels: int = 50, noise: float = 0.3) -> minari.MinariDataset:
    """Record perfect play as a Minari data set, with the share `noise` of its moves at random."""
    env = OptimalValues(gym.make("duel_env:DuelLevels-v0", difficulty="easy", num_levels=levels))
    collector = minari.DataCollector(env, record_infos=True)
    generator = np.random.default_rng(0)
    for seed in range(episodes):
        _, info = collector.reset(seed=seed)
        is_over = False
        while not is_over:
            is_noise = generator.random() < noise
            move = generator.integers(4) if is_noise else info["best_move"]
            _, _, terminated, truncated, info = collector.step(move)
            is_over = terminated or truncated
    return collector.create_dataset(
        "duel/easy/noisy-expert-v0",
        eval_env=env,
        algorithm_name=f"perfect play, with {noise:.0%} of moves at random",
        description="Each step's infos have the moves' exact scores, the best move and the regret.",
    )


if __name__ == "__main__":
    data = collect()
    regrets = np.array([episode.infos["regret"].sum() for episode in data])
    margin = 1.96 * regrets.std(ddof=1) / len(regrets) ** 0.5  # Half the 95% confidence interval.
    print(f"{data.id}: {data.total_episodes:,} fights, {data.total_steps:,} labelled steps")
    print(f"mean regret {regrets.mean():.4f} ± {margin:.4f}")
