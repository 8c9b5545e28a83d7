"""The 11 classes and the 4 spirits."""

from typing import NamedTuple

from duel_env.skirmish.engine.actions import EITHER, MAGIC, PHYSICAL
from duel_env.skirmish.engine.state import BUFFS_ANY, BUFFS_PARTNER, BUFFS_SELF

LIFE, MECH_LIFE, DIE = 6, 8, 100


class Class(NamedTuple):
    french: str
    damage_type: int
    buffs: int = BUFFS_SELF
    debuffs: bool = True
    control_cooldown: int | None = 3
    heal_cooldown: int | None = None
    damage: int = 2
    shields: tuple[int, ...] = ()
    stealth: int = 0
    summons: bool = False
    free_swap: bool = False
    mech: bool = False


CLASSES = {
    "sorcerer": Class("Sorcier", MAGIC, control_cooldown=2, shields=(MAGIC,)),
    "spiritmaster": Class("Spirit", MAGIC, BUFFS_PARTNER, damage=1, summons=True),
    "bard": Class("Barde", MAGIC, BUFFS_ANY, debuffs=False, heal_cooldown=3),
    "aede": Class("Aède", PHYSICAL, BUFFS_ANY, debuffs=False, heal_cooldown=3),
    "cleric": Class("Clerc", MAGIC, BUFFS_ANY, False, None, 2, shields=(PHYSICAL, MAGIC)),
    "assassin": Class("Assassin", PHYSICAL, stealth=2),
    "ranger": Class("Rôdeur", PHYSICAL, stealth=1),
    "gladiator": Class("Gladiateur", PHYSICAL, control_cooldown=2),
    "templar": Class("Templier", PHYSICAL, shields=(PHYSICAL, MAGIC)),
    "gunslinger": Class("Pistolero", MAGIC, free_swap=True),
    "aethertech": Class("Ethertech", EITHER, mech=True),
}
PET = Class("Familier", EITHER, BUFFS_PARTNER, damage=1)


class Spirit(NamedTuple):
    attack_die: int
    defence_die: int
    life: int


SPIRITS = {
    "earth": Spirit(80, 120, 4),
    "fire": Spirit(90, 110, 3),
    "wind": Spirit(110, 90, 2),
    "water": Spirit(120, 80, 1),
}
