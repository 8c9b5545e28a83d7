"""The default recipe and export on random heroes, to show that neither is fitted to the roster."""

import numpy as np

from duel_env import Chain, Hero, Matchup, Power

MATCHUPS = 6
STATS = (18, 4, 2, 2, 6, 3), (36, 11, 6, 5, 15, 9)  # The lowest, and one past the highest.


def random_hero(
    name: str, generator: np.random.Generator, ranges: tuple = STATS, evenness: float = 3
) -> Hero:
    """A hero with uniform stats in `ranges`, a random chain and up to two powers.

    The chain's shares are drawn from a Dirichlet distribution whose concentration is `evenness`.
    """
    low, high = ranges
    stats = generator.integers(low, high).tolist()
    chain = Chain.from_distribution(generator.dirichlet([evenness] * 4))
    powers = generator.choice(list(Power), generator.integers(3), replace=False).tolist()
    return Hero(name, *stats, chain, powers)


if __name__ == "__main__":
    from duel_training import benchmark  # Those who only want the heroes need no PyTorch.

    generator = np.random.default_rng(2026)
    matchups = {
        f"random-{number}": Matchup.of(random_hero("A", generator), random_hero("B", generator))
        for number in range(MATCHUPS)
    }
    result = benchmark(matchups, ["ppo"], seeds=1, observation="basic", out="runs/unseen-heroes")
    for cell in result.cells:
        print(f"{cell.scenario}: regret {cell.regret:.4f}, chain gap {cell.chain_gap:z.4f}")
