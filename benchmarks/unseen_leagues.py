"""How far a league's chains are from the best, exactly, on small random leagues."""

import numpy as np

import duel_agents
from duel_env import Chain, Hero, Power

LEAGUES, HEROES = 4, 4
THOROUGH = duel_agents.Budget(search_turns=200_000_000)


def random_hero(name: str, generator: np.random.Generator) -> Hero:
    stats = generator.integers((8, 3, 1, 1, 3, 2), (17, 10, 5, 4, 8, 6)).tolist()
    chain = Chain.from_distribution(generator.dirichlet([2] * 4))
    powers = generator.choice(list(Power), generator.integers(3), replace=False).tolist()
    return Hero(name, *stats, chain, powers)


if __name__ == "__main__":
    generator, gaps = np.random.default_rng(2026), []
    for _ in range(LEAGUES):
        heroes = [random_hero(str(number), generator) for number in range(HEROES)]
        for entry in duel_agents.league(heroes).heroes:
            how = {"hero": entry.hero, "opponent": [h for h in heroes if h.name != entry.name]}
            exact = duel_agents.evaluate(method="exact", **how).score
            best = duel_agents.best_chain(
                method="exact", counters=False, seed=1, budget=THOROUGH, **how
            )
            gaps.append(best.score - exact)
            print(f"{entry.chain}: {entry.result}, exactly {exact:.4f}, gap {gaps[-1]:z.4f}")
    print(f"mean gap {np.mean(gaps):.4f}, worst {max(gaps):.4f}")
