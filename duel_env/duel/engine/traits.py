"""What the solver must know of each power before it plays a turn."""

from typing import NamedTuple

from duel_env.duel.engine.fighter import DEEPEST_RAGE, MOST_RISES
from duel_env.duel.powers import Power


class Traits(NamedTuple):
    states: float = 1  # About how much it multiplies a fight's states.
    once: bool = False  # It fires once a fight, and is then spent.
    heals: bool = False  # It raises its holder's life.
    heals_from_mana: bool = False  # By `mana // healing_divisor`, so not at all with less mana.
    rises: int = 0  # How often it may undo a death.
    learns: bool = False  # Its holder may gain a power of the opponent's.
    erases: bool = False  # The opponent may lose a power.
    multiplier: int = 1  # The most that it multiplies a die by.

    @property
    def adds_state(self) -> bool:
        """Whether life and mana no longer tell how a fight stands."""
        return self.states > 1 or self.once or self.rises > 0

    def may_heal_again(self, max_mana: int, healing_divisor: int) -> bool:
        """Whether it can raise the life of a hero with that much mana any number of times."""
        lacks_mana = self.heals_from_mana and max_mana < healing_divisor
        return self.heals and not self.once and not lacks_mana


TRAITS = dict.fromkeys(Power, Traits()) | {
    Power.BERSERK: Traits(multiplier=DEEPEST_RAGE),
    Power.HEALING: Traits(heals=True, heals_from_mana=True),
    Power.STRATEGIST: Traits(states=1.8, once=True, heals=True),
    Power.TAUNT: Traits(states=2),
    Power.DIE_HARD: Traits(rises=MOST_RISES),
    Power.HYPNOTIST: Traits(once=True, erases=True),
    Power.STUNNER: Traits(states=4),
    Power.PADAWAN: Traits(once=True, learns=True),
}

ONCE_A_FIGHT = tuple(power.bit for power, traits in TRAITS.items() if traits.once)
HEALS_AGAIN = sum(power.bit for power, t in TRAITS.items() if t.heals and not t.once)
LEARNS = sum(power.bit for power, traits in TRAITS.items() if traits.learns)
HIGHEST_MULTIPLIER = max(traits.multiplier for traits in TRAITS.values())
