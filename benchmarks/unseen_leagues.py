"""How far the best chain found is from that of a separate search, on random heroes.

The separate search is an evolutionary one, which shares only the simulator with the product's. Both
chains are then scored on the same new fights, played to their end.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from duel_agents import Budget, best_chain
from duel_agents.simulation.duel import estimate
from duel_agents.simulation.scripted import ChainTrials
from duel_env import Chain, Hero, Matchup, Power
from duel_env.duel.chain import plain_chain
from duel_env.jit.tally import CUT_OFF, DRAW, TURNS, WIN
from unseen_heroes import random_hero

LEAGUES = 45
PATIENT_HEROES = 40

# The lowest stats and one past the highest.
SMALL = (8, 2, 1, 1, 2, 1), (30, 12, 6, 6, 12, 8)
LEAGUE_SIZED = (80, 10, 6, 1, 30, 8), (900, 80, 45, 9, 300, 70)
SMALL_AND_ARMOURED = (10, 2, 1, 2, 3, 1), (50, 20, 9, 12, 25, 10)
LARGE_AND_ARMOURED = (150, 10, 6, 5, 30, 8), (900, 80, 45, 40, 300, 70)
PATIENT_POWERS = [Power.JUJITSU, Power.WING_TSUN, Power.HEALING, Power.PESTILENCE]


def small_leagues(generator: np.random.Generator) -> Iterator[Matchup]:
    """Each hero of leagues of three or four, against the others."""
    sizes = [SMALL, LEAGUE_SIZED, SMALL_AND_ARMOURED]
    for number in range(LEAGUES):
        size = sizes[number % len(sizes)]
        heroes = [random_hero(str(n), generator, size, evenness=1.2) for n in range(3 + number % 2)]
        if size is SMALL_AND_ARMOURED:
            heroes[:2] = [with_power(h, generator.choice(PATIENT_POWERS)) for h in heroes[:2]]
        for hero in heroes:
            yield Matchup.of(hero, [other for other in heroes if other is not hero])


def healers_and_stallers(generator: np.random.Generator) -> Iterator[Matchup]:
    """Heroes of league size whose best chain plays long fights, which it may win or lose.

    Two in three are healers, and the others have thick armour. One in four meets a healer too.
    """
    for number in range(PATIENT_HEROES):
        while True:
            if number % 3:
                hero = with_power(random_hero("A", generator, LEAGUE_SIZED), Power.HEALING)
            else:
                hero = random_hero("A", generator, LARGE_AND_ARMOURED)
            names = "BC" if number % 5 == 0 else "B"
            foes = [random_hero(name, generator, LEAGUE_SIZED, evenness=1.2) for name in names]
            if number % 4 == 0:
                foes[0] = with_power(foes[0], Power.HEALING)
            matchup = Matchup.of(hero, foes)
            if is_long_and_contested(matchup):
                yield matchup
                break


def with_power(hero: Hero, power: Power) -> Hero:
    return replace(hero, powers=hero.powers | {power})


def is_long_and_contested(matchup: Matchup) -> bool:
    """Whether the best of a few plain chains takes over 150 turns, and may win or lose."""
    chains = [plain_chain(each) for each in product((0, 1, 4, 20), repeat=4) if any(each)]
    shares = np.array([chain.distribution for chain in dict.fromkeys(chains)])
    trials = ChainTrials(matchup.pairings, Budget(max_turns=5_000))
    fights = 20
    seeds = np.arange(len(matchup.pairings))
    means = trials.play(shares, fights, seeds).mean(axis=1) / fights  # [chain, count]
    best = means[means[:, WIN].argmax()]
    return 0.1 <= best[WIN] <= 0.9 and best[TURNS] > 150


class SeparateSearch:
    """An evolutionary search: it mutates the best chains of a grid, and keeps the fittest.

    Args:
        matchup: The hero whose chain is sought, and its opponents.
        turns: About how many turns are simulated to rank one generation.
        generator: The source of the mutations, and of the fights' seeds.
    """

    def __init__(self, matchup: Matchup, turns: float, generator: np.random.Generator) -> None:
        self._matchup = matchup
        self._trials = ChainTrials(matchup.pairings, Budget(max_turns=50_000))
        self._turns = turns
        self._generator = generator

    def best(self, found: Chain) -> Chain:
        """The best chain. Breeding from `found` too makes the comparison stricter."""
        weights = product((0, 1, 4, 12, 35, 100), repeat=4)
        grid = [plain_chain(each) for each in weights if max(each) == 100]
        # A fight that is cut off may be a slow loss, a stalemate or a slow win.
        as_loss, as_draw, as_win = self._ranked(grid, cut_off_scores=(0, 0.5, 1))
        chains = self._fittest(as_loss[:80])
        chains = self._fittest(chains[:20])
        for spread in (0.5, 0.35, 0.25, 0.15):
            parents = [*chains[:8], found]
            children = [self._child(parent, spread) for parent in parents * 5]
            chains = self._fittest(parents + children)
        winner = self._fittest(chains[:6])[0]
        finalists = [winner, *as_draw[:2], *as_win[:2]]
        seed = int(self._generator.integers(2**32))
        return max(
            dict.fromkeys(finalists),
            key=lambda chain: score(self._matchup, chain, fights=50_000, seed=seed),
        )

    def _fittest(self, chains: list[Chain]) -> list[Chain]:
        """The chains from best to worst, with a fight that is cut off as a loss."""
        return self._ranked(chains, cut_off_scores=(0,))[0]

    def _ranked(self, chains: list[Chain], cut_off_scores: tuple[float, ...]) -> list[list[Chain]]:
        """The chains from best to worst, once for each score that a cut-off fight may be given."""
        chains = list(dict.fromkeys(chains))
        shares = np.array([chain.distribution for chain in chains])
        pilot, seeds = self._generator.integers(2**63, size=(2, len(self._matchup.pairings)))
        # A pilot of two fights each shows how many fights the turns allow.
        pilot_turns = self._trials.play(shares, 2, pilot)[..., TURNS].sum()
        fights = 1 + int(2 * self._turns / pilot_turns)
        totals = self._trials.play(shares, fights, seeds).sum(axis=1)
        ended = totals[:, WIN] + totals[:, DRAW] / 2
        orders = (np.argsort(-ended - each * totals[:, CUT_OFF]) for each in cut_off_scores)
        return [[chains[place] for place in order] for order in orders]

    def _child(self, chain: Chain, spread: float) -> Chain:
        """A mutation: log-normal noise on each move's share, and now and then a little added."""
        is_revived = self._generator.random(4) < 0.15  # Scaling alone never moves a share off 0.
        added = is_revived * self._generator.random(4) * spread / 10
        factors = self._generator.lognormal(0, spread, 4)
        return plain_chain(chain.distribution * factors + added)


def score(matchup: Matchup, chain: Chain, fights: int = 1_000_000, seed: int = 2028) -> float:
    """The chain's score on that many whole fights, or on fewer if they are long."""
    return estimate(matchup.played_by(chain), fights, seed, Budget(patience=2)).score


def report(title: str, matchups: Iterator[Matchup], turns: float) -> None:
    """Print by how much the separate search's chain leads ours, on each matchup and overall."""
    gaps = []
    for number, matchup in enumerate(matchups):
        found = best_chain(scenario=matchup, method="simulate", counters=False).chain
        other = SeparateSearch(matchup, turns, np.random.default_rng(number)).best(found)
        own = score(matchup, found)
        gaps.append(0 if other == found else score(matchup, other) - own)
        print(f"  {found}: {own:.4f}; {other}: {gaps[-1]:+z.4f}", flush=True)
    print(
        f"{title}: {len(gaps)} chains, mean gap {np.mean(gaps):z.4f}"
        f" ({np.mean(np.maximum(gaps, 0)):.4f} if a lead counts as 0), worst {max(gaps):.4f}"
    )


if __name__ == "__main__":
    report("Healers and stallers", healers_and_stallers(np.random.default_rng(2029)), turns=1e8)
    report("Small leagues", small_leagues(np.random.default_rng(2027)), turns=4e7)
