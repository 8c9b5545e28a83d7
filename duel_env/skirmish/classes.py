"""What each of the 11 classes can do, and the 4 spirits that a spiritmaster summons as its pet.

Life and damage are in half-points here, as in the engine: 2 make a point of the rulebook.
"""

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

# A character's figures, unless its sheet gives others.
LIFE = 6
MECH_LIFE = 8
DIE = 100


class Class(NamedTuple):
    """The traits of a class of character.

    Attributes:
        french: Its name in the rulebook.
        damage_type: `PHYSICAL` or `MAGIC`, which a shield of that type stops, or `EITHER`.
        buffs: Whom it may buff: itself, any ally, or its partner, as a pet and its master are.
        debuffs: Whether it may debuff an enemy.
        control_cooldown: The rounds from one use of control to the next. None if it cannot control.
        heal_cooldown: The rounds from one heal to the next. None if it cannot heal.
        damage: The damage of a hit.
        shields: The types of shield that it may raise.
        stealth: The turns for which it stays hidden. 0 if it cannot hide.
        summons: Whether it may summon spirits.
        free_swap: Whether it changes weapon without spending its turn.
        mech: Whether it fights in a mech.
    """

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
    "cleric": Class(
        "Clerc",
        MAGIC,
        BUFFS_ANY,
        debuffs=False,
        control_cooldown=None,
        heal_cooldown=2,
        shields=(PHYSICAL, MAGIC),
    ),
    "assassin": Class("Assassin", PHYSICAL, stealth=2),
    "ranger": Class("Rôdeur", PHYSICAL, stealth=1),
    "gladiator": Class("Gladiateur", PHYSICAL, control_cooldown=2),
    "templar": Class("Templier", PHYSICAL, shields=(PHYSICAL, MAGIC)),
    "gunslinger": Class("Pistolero", MAGIC, free_swap=True),
    "aethertech": Class("Ethertech", EITHER, mech=True),
}
PET = Class("Familier", EITHER, BUFFS_PARTNER, damage=1)


class Spirit(NamedTuple):
    """The figures of a pet: the faces of its two dice, and its life."""

    attack_die: int
    defence_die: int
    life: int


SPIRITS = {
    "earth": Spirit(attack_die=80, defence_die=120, life=4),
    "fire": Spirit(attack_die=90, defence_die=110, life=3),
    "wind": Spirit(attack_die=110, defence_die=90, life=2),
    "water": Spirit(attack_die=120, defence_die=80, life=1),
}


def can_ever_play(traits: Class, spirits: Container[str], action: Action) -> bool:
    """Whether the class has the action at all. The engine says whether it is legal now."""
    if action.verb in (AIM, AREA, CHARGE):
        has_kind = {
            HEAL: traits.heal_cooldown is not None,
            CONTROL: traits.control_cooldown is not None,
            DEBUFF: traits.debuffs,
            BUFF: action.verb != AREA or traits.buffs == BUFFS_ANY,
        }
        return has_kind.get(action.kind, True)  # Every class may attack, defend and guard.
    if action.verb == SHIELD:
        return action.number in traits.shields
    if action.verb == SUMMON:
        return traits.summons and action.alias in spirits
    if action.verb == HIDE:
        return traits.stealth > 0
    if action.verb == WAIT:
        return True
    return traits is not PET  # A pet neither changes weapon nor flees.


def points(half_points: int) -> str:
    """Half-points as a number of points in the reader's language, such as "3" or "2.5"."""
    return numeral(half_points / 2, ",.1f" if half_points % 2 else ",.0f")


def class_label(name: str) -> str:
    """A class's name in the reader's language."""
    return CLASSES[name].french if LANGUAGE.get() == "fr" else name.capitalize()
