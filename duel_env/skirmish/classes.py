"""The 11 classes and the 4 spirits."""

from collections.abc import Container
from typing import NamedTuple

from duel_env.common.language import LANGUAGE, numeral
from duel_env.skirmish.engine.actions import (
    AIM,
    AREA,
    BUFF,
    CHARGE,
    CONTROL,
    DEBUFF,
    EITHER,
    HEAL,
    HIDE,
    MAGIC,
    PHYSICAL,
    SHIELD,
    SUMMON,
    WAIT,
    Action,
)
from duel_env.skirmish.engine.state import BUFFS_ANY, BUFFS_PARTNER, BUFFS_SELF

LIFE = 6
MECH_LIFE = 8
DIE = 100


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


def can_ever_play(traits: Class, spirits: Container[str], action: Action) -> bool:
    """Whether the class has the action at all. The engine says whether it is legal now."""
    if action.verb in (AIM, AREA, CHARGE):
        lacks = {HEAL: traits.heal_cooldown is None, CONTROL: traits.control_cooldown is None}
        lacks |= {
            DEBUFF: not traits.debuffs,
            BUFF: action.verb == AREA and traits.buffs != BUFFS_ANY,
        }
        return not lacks.get(action.kind)
    if action.verb == SHIELD:
        return action.number in traits.shields
    if action.verb == SUMMON:
        return traits.summons and action.alias in spirits
    return traits.stealth > 0 if action.verb == HIDE else action.verb == WAIT or traits is not PET


def points(half_points: int) -> str:
    return numeral(half_points / 2, ",.1f" if half_points % 2 else ",.0f")


def class_label(name: str) -> str:
    return CLASSES[name].french if LANGUAGE.get() == "fr" else name.capitalize()
