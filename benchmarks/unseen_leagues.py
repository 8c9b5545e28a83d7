"""How far a league's chains are from the best, on small random leagues.

The reference is an evolutionary search that shares only the simulator with the product's.
"""

from dataclasses import replace
from itertools import product

import numpy as np

import duel_agents
from duel_agents.scores import tally_scores
from duel_agents.simulation.scripted import ChainTrials
from duel_env import Chain, Hero, Matchup, Power
from duel_env.duel.chain import plain_chain
from duel_env.jit.tally import TURNS
from unseen_heroes import random_hero

LEAGUES = 45
LONG = duel_agents.Budget(max_turns=20_000)
# The lowest stats and one past the highest: small heroes, large ones, and ones that may stall.
SIZES = (
    ((8, 2, 1, 1, 2, 1), (30, 12, 6, 6, 12, 8)),
    ((80, 10, 6, 1, 30, 8), (900, 80, 45, 9, 300, 70)),
    ((10, 2, 1, 2, 3, 1), (50, 20, 9, 12, 25, 10)),
)
PATIENT = [Power.JUJITSU, Power.WING_TSUN, Power.HEALING, Power.PESTILENCE]


def random_league(number: int, generator: np.random.Generator) -> list[Hero]:
    size = SIZES[number % len(SIZES)]
    heroes = [random_hero(str(n), generator, size, evenness=1.2) for n in range(3 + number % 2)]
    if size is SIZES[-1]:
        heroes[:2] = [replace(h, powers=h.powers | {generator.choice(PATIENT)}) for h in heroes[:2]]
    return heroes


class Reference:
    def __init__(self, hero: Hero, foes: list[Hero], generator: np.random.Generator) -> None:
        self._trials = ChainTrials(Matchup.of(hero, foes).pairings, LONG)
        self._foes, self._generator = len(foes), generator

    def scores(self, chains: list[Chain], turns: float) -> np.ndarray:
        shares = np.array([chain.distribution for chain in chains])
        pilot, seeds = self._generator.integers(2**63, size=(2, self._foes))
        fights = 4 * turns / self._trials.play(shares, 4, pilot)[..., TURNS].sum()
        return tally_scores(self._trials.play(shares, int(fights) + 1, seeds)).mean(axis=1)

    def best(self, found: Chain) -> Chain:
        weights = product((0, 1, 4, 12, 35, 100), repeat=4)
        chains = self._ranked([plain_chain(each) for each in weights if max(each) == 100])
        chains = self._ranked(self._ranked(chains[:80])[:20])
        for spread in (0.5, 0.35, 0.25, 0.15):
            parents = [*chains[:8], found]
            chains = self._ranked(parents + [self._child(each, spread) for each in parents * 5])
        return self._ranked(chains[:6])[0]

    def _ranked(self, chains: list[Chain]) -> list[Chain]:
        chains = list(dict.fromkeys(chains))
        return [chains[i] for i in np.argsort(-self.scores(chains, 4e7))]

    def _child(self, chain: Chain, spread: float) -> Chain:
        revived = (self._generator.random(4) < 0.15) * self._generator.random(4) * spread / 10
        return plain_chain(chain.distribution * self._generator.lognormal(0, spread, 4) + revived)


if __name__ == "__main__":
    generator, gaps = np.random.default_rng(2027), []
    for number in range(LEAGUES):
        heroes = random_league(number, generator)
        for entry in duel_agents.league(heroes).heroes:
            foes = [each for each in heroes if each.name != entry.name]
            reference = Reference(entry.hero, foes, generator.spawn(1)[0])
            best = reference.best(entry.chain)
            theirs, own = reference.scores([best, entry.chain], 2e8)
            gaps.append(theirs - own)
            print(f"{entry.chain}: {entry.score:.4f}, again {own:.4f}; {best}: {gaps[-1]:+z.4f}")
    missed = sum(gap > 0.005 for gap in gaps)
    print(f"{len(gaps)} chains: mean gap {np.mean(gaps):.4f}, worst {max(gaps):.4f}")
    print(f"more than 0.005 behind: {missed}")
