"""Pairings as the arrays that the kernels read."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from duel_env.common.arrays import Observations
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import scale_stat
from duel_env.duel.engine.opening import start_fights
from duel_env.duel.hero import STATS, Hero
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move
from duel_env.duel.powers import Power


class InitialStates:
    """How each pairing starts.

    `starts[pairing, seat]` is a fighter after the opening powers, and
    `chains[pairing, seat, copied]` its distribution before and after `strategist` fires.
    """

    def __init__(self, pairings: Sequence[Pairing]) -> None:
        self._pairings = pairings
        heroes = [hero for pairing in pairings for hero in (pairing.hero, pairing.opponent)]
        self.starts = np.zeros((len(pairings), 2), FIGHTER)
        for stat in STATS:
            self.starts[stat].flat[:] = [getattr(hero, stat) for hero in heroes]
        self.starts["powers"].flat[:] = [sum(power.bit for power in hero.powers) for hero in heroes]
        self.chains = np.zeros((len(pairings), 2, 2, len(Move)))
        self.chains[:, :, 0].flat[:] = [hero.behaviour.distribution for hero in heroes]
        start_fights(self.starts, self.chains)

    @cached_property
    def sheets(self) -> Observations:
        """`[pairing, seat]`: the part of the `full` observation that never changes."""
        sheets = [(_sheet(pairing.hero), _sheet(pairing.opponent)) for pairing in self._pairings]
        return np.array([(a + b, b + a) for a, b in sheets], dtype=np.float32)


def _sheet(hero: Hero) -> list[float]:
    return [
        *(scale_stat(getattr(hero, stat)) for stat in STATS),
        *hero.behaviour.distribution,
        *(float(power in hero.powers) for power in Power),
    ]
