"""The special powers that a hero may have, with their English and French names.

What they do is in `engine/`, and in docs/reference/rules.md. The engine holds a set of powers as an
integer, with one bit for each.
"""

from enum import StrEnum

from duel_env.common.language import N_, tr


class Power(StrEnum):
    """A special power. Its value is its name in hero files, such as "die_hard".

    docs/reference/rules.md says what each one does. They are `berserk`, `equilibrium`, `healing`,
    `jujitsu`, `wing_tsun`, `pestilence`, `law_of_the_weakest`, `born_mage`, `fatality`, `pistol`,
    `critical_hits`, `strategist`, `taunt`, `justice`, `die_hard`, `always_ready`, `hypnotist`,
    `stunner` and `padawan`. The `full` observation has them in that order, so a new one must come
    last.
    """

    BERSERK = "berserk"
    EQUILIBRIUM = "equilibrium"
    HEALING = "healing"
    JUJITSU = "jujitsu"
    WING_TSUN = "wing_tsun"
    PESTILENCE = "pestilence"
    LAW_OF_THE_WEAKEST = "law_of_the_weakest"
    BORN_MAGE = "born_mage"
    FATALITY = "fatality"
    PISTOL = "pistol"
    CRITICAL_HITS = "critical_hits"
    STRATEGIST = "strategist"
    TAUNT = "taunt"
    JUSTICE = "justice"
    DIE_HARD = "die_hard"
    ALWAYS_READY = "always_ready"
    HYPNOTIST = "hypnotist"
    STUNNER = "stunner"
    PADAWAN = "padawan"

    @property
    def bit(self) -> int:
        """The power's bit, in the integers that the engine uses as sets of powers."""
        return _BITS[self]

    @property
    def label(self) -> str:
        """Its name, as a player reads it."""
        return tr(_LABELS[self])


_BITS = {power: 1 << index for index, power in enumerate(Power)}
_LABELS = {
    Power.BERSERK: N_("Berserk"),
    Power.EQUILIBRIUM: N_("Equilibrium"),
    Power.HEALING: N_("Healing"),
    Power.JUJITSU: N_("Jujitsu"),
    Power.WING_TSUN: N_("Wing Tsun"),
    Power.PESTILENCE: N_("Pestilence"),
    Power.LAW_OF_THE_WEAKEST: N_("Law of the Weakest"),
    Power.BORN_MAGE: N_("Born Mage"),
    Power.FATALITY: N_("Fatality"),
    Power.PISTOL: N_("Pistol"),
    Power.CRITICAL_HITS: N_("Critical Hits"),
    Power.STRATEGIST: N_("Strategist"),
    Power.TAUNT: N_("Taunt"),
    Power.JUSTICE: N_("Justice"),
    Power.DIE_HARD: N_("Die Hard"),
    Power.ALWAYS_READY: N_("Always Ready"),
    Power.HYPNOTIST: N_("Hypnotist"),
    Power.STUNNER: N_("Stunner"),
    Power.PADAWAN: N_("Padawan"),
}

POWER_SPELLINGS = {power.value: power for power in Power} | {
    "Soins": Power.HEALING,
    "Soin": Power.HEALING,
    "Loi du plus faible": Power.LAW_OF_THE_WEAKEST,
    "Magicien né": Power.BORN_MAGE,
    "Fatalité": Power.FATALITY,
    "Pistolet": Power.PISTOL,
    "Dégâts critiques": Power.CRITICAL_HITS,
    "Stratège": Power.STRATEGIST,
    "Provocation": Power.TAUNT,
    "Dur à cuire": Power.DIE_HARD,
    "Toujours prêt": Power.ALWAYS_READY,
    "Hypnotiseur": Power.HYPNOTIST,
    "Assommeur": Power.STUNNER,
    "Jeune padawan": Power.PADAWAN,
}


def powers_in(bits: int) -> list[Power]:
    """The powers whose bits are set, in the order of `Power`."""
    return [power for power in Power if bits & power.bit]
