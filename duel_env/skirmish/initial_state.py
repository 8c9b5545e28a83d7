"""Converts `Teams` to the arrays from which the compiled kernels start every fight.

A *unit* is a character or its pet, and its *index* is `side * SLOTS + slot`. A side's characters
are in its first slots, and each one's pet is `CHARACTERS` slots further on.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from duel_env.common.arrays import Ints, Records
from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.character import Character
from duel_env.skirmish.classes import CLASSES, DIE, PET, SPIRITS, Class, Spirit
from duel_env.skirmish.engine.actions import CHARACTERS, SLOTS, SPIRIT_NAMES, TOKEN_ACTIONS
from duel_env.skirmish.engine.simulator import LINK
from duel_env.skirmish.engine.state import BATTLE, CANNOT, NO_AMBUSH, NOBODY, UNIT
from duel_env.skirmish.teams import Teams

_UNITS = 2 * SLOTS
# The figures in which a character may differ from its class, but for its life.
_OWN_FIGURES = ("damage", "attack_die", "defence_die", "control_cooldown", "heal_cooldown", "bonus")
_SHARED_WITH_PET = ("control_cooldown", "random_targets")


class InitialState:
    """How a fight starts.

    Args:
        teams: The two sides.
        horizon: The round at which the fight is truncated. Default: the teams' own.

    Attributes:
        battle: `[1]`, a `BATTLE` record with the fight's rules.
        sheets: `[unit]`, each unit's `UNIT` record before the first round.
        spirits: `[unit, spirit, 3]`, the attack die, defence die and life of a character's spirits.
        chains: `[unit, link]`, each link's action and chance. Shorter chains are padded with zeros.
    """

    def __init__(self, teams: Teams, horizon: int | None = None) -> None:
        self.battle = _battle(teams, horizon)
        self.sheets = _sheets(teams)
        self.spirits = _spirits(teams)
        self.chains = _chains(teams)


def characters_by_index(teams: Teams) -> Iterator[tuple[int, Character]]:
    """Each character with its unit's index, allies first."""
    yield from enumerate(teams.allies)
    yield from enumerate(teams.enemies, start=SLOTS)


def _battle(teams: Teams, horizon: int | None) -> Records:
    battle = np.zeros(1, BATTLE)
    battle["max_rounds"] = teams.horizon
    battle["last_round"] = horizon or teams.horizon
    battle["no_escape"] = teams.no_escape
    battle["escape_value"] = teams.escape_value
    battle["ambush"] = {"allies": 0, "enemies": 1}.get(teams.ambush or "", NO_AMBUSH)
    return battle


def _sheets(teams: Teams) -> Records:
    sheets = np.zeros(_UNITS, UNIT)
    sheets["side"], sheets["slot"] = np.divmod(np.arange(_UNITS), SLOTS)
    sheets["guarding"] = NOBODY
    for index, character in characters_by_index(teams):
        own = _character_fields(character)
        for name, value in own.items():
            sheets[name][index] = value
        # A pet is not `present`, and has no life or dice, until it is summoned.
        pet = _class_fields(PET) | {name: own[name] for name in _SHARED_WITH_PET}
        for name, value in pet.items():
            sheets[name][index + CHARACTERS] = value
    return sheets


def _spirits(teams: Teams) -> Ints:
    spirits = np.zeros((_UNITS, len(SPIRITS), len(Spirit._fields)), np.int32)
    for index, character in characters_by_index(teams):
        by_name = SPIRITS | dict(character.spirits or ())
        spirits[index] = list(by_name.values())
    return spirits


def _chains(teams: Teams) -> Records:
    by_unit: dict[int, SkirmishChain] = {}
    for index, character in characters_by_index(teams):
        by_unit[index] = character.behaviour
        by_unit[index + CHARACTERS] = character.pet_behaviour
    longest = max(len(chain.links) for chain in by_unit.values())
    chains = np.zeros((_UNITS, longest), LINK)
    for index, chain in by_unit.items():
        links = [(TOKEN_ACTIONS[token], percent / 100) for token, percent in chain.links]
        chains[index, : len(links)] = links
    return chains


def _class_fields(traits: Class) -> dict[str, Any]:
    """The fields of a `UNIT` record that a class sets."""
    return {
        "damage_type": traits.damage_type,
        "buffs": traits.buffs,
        "debuffs": traits.debuffs,
        "damage": traits.damage,
        "free_swap": traits.free_swap,
        "control_cooldown": CANNOT if traits.control_cooldown is None else traits.control_cooldown,
        "heal_cooldown": CANNOT if traits.heal_cooldown is None else traits.heal_cooldown,
        "shields": sum(1 << shield for shield in traits.shields),
        "stealth_length": traits.stealth,
    }


def _character_fields(character: Character) -> dict[str, Any]:
    """The fields of a character's `UNIT` record: its class's, with its own figures over them."""
    traits = CLASSES[character.class_name]
    spirits = SPIRITS if character.spirits is None else dict(character.spirits)
    spirit_bits = sum(1 << SPIRIT_NAMES.index(name) for name in spirits) if traits.summons else 0
    fields = _class_fields(traits) | {
        "present": True,
        "in_mech": character.in_mech,
        "life": character.full_life,
        "max_life": character.full_life,
        "attack_die": DIE,
        "defence_die": DIE,
        "random_targets": character.targets == "random",
        "spirits": spirit_bits,
    }
    for name in _OWN_FIGURES:
        value = getattr(character, name)
        if value is not None:
            fields[name] = value
    return fields
