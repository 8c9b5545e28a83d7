"""Teams as the arrays that the kernels read."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.character import Character
from duel_env.skirmish.classes import CLASSES, DIE, PET, SPIRITS, Class
from duel_env.skirmish.engine.actions import CHARACTERS, SLOTS, SPIRIT_NAMES, TOKEN_ACTIONS
from duel_env.skirmish.engine.simulator import LINK
from duel_env.skirmish.engine.state import BATTLE, CANNOT, NO_AMBUSH, NOBODY, UNIT
from duel_env.skirmish.teams import Teams

_OWN_FIGURES = ("damage", "attack_die", "defence_die", "control_cooldown", "heal_cooldown", "bonus")
_SHARED_WITH_PET = ("control_cooldown", "random_targets")


class InitialState:
    """How a fight starts. `sheets`, `spirits` and `chains` go by a unit's index."""

    def __init__(self, teams: Teams, horizon: int | None = None) -> None:
        self.battle = np.zeros(1, BATTLE)
        self.battle["max_rounds"] = teams.horizon
        self.battle["last_round"] = horizon or teams.horizon
        for rule in ("no_escape", "escape_value"):
            self.battle[rule] = getattr(teams, rule)
        self.battle["ambush"] = {"allies": 0, "enemies": 1}.get(teams.ambush or "", NO_AMBUSH)
        self.sheets = np.zeros(2 * SLOTS, UNIT)
        self.sheets["side"], self.sheets["slot"] = np.divmod(np.arange(2 * SLOTS), SLOTS)
        self.sheets["guarding"] = NOBODY
        self.spirits = np.zeros((2 * SLOTS, len(SPIRITS), 3), np.int32)
        chains: dict[int, SkirmishChain] = {}
        for index, character in characters_by_index(teams):
            own = _character_fields(character)
            pet = _class_fields(PET) | {name: own[name] for name in _SHARED_WITH_PET}
            for unit, fields in ((index, own), (index + CHARACTERS, pet)):
                for name, value in fields.items():
                    self.sheets[name][unit] = value
            self.spirits[index] = list((SPIRITS | dict(character.spirits or ())).values())
            chains |= {index: character.behaviour, index + CHARACTERS: character.pet_behaviour}
        self.chains = np.zeros((2 * SLOTS, max(len(c.links) for c in chains.values())), LINK)
        for index, chain in chains.items():
            links = [(TOKEN_ACTIONS[token], percent / 100) for token, percent in chain.links]
            self.chains[index, : len(links)] = links


def characters_by_index(teams: Teams) -> Iterator[tuple[int, Character]]:
    yield from enumerate(teams.allies)
    yield from enumerate(teams.enemies, SLOTS)


def _class_fields(traits: Class) -> dict[str, Any]:
    cooldowns = {name: getattr(traits, name) for name in ("control_cooldown", "heal_cooldown")}
    copied = ("damage_type", "buffs", "debuffs", "damage", "free_swap")
    return {
        **{name: getattr(traits, name) for name in copied},
        **{name: CANNOT if rounds is None else rounds for name, rounds in cooldowns.items()},
        "shields": sum(1 << shield for shield in traits.shields),
        "stealth_length": traits.stealth,
    }


def _character_fields(character: Character) -> dict[str, Any]:
    traits = CLASSES[character.class_name]
    in_mech = character.in_mech
    life = character.full_life
    spirits = SPIRITS if character.spirits is None else dict(character.spirits)
    return {
        **_class_fields(traits),
        **{"present": True, "in_mech": in_mech, "life": life, "max_life": life},
        **{"attack_die": DIE, "defence_die": DIE},
        "random_targets": character.targets == "random",
        "spirits": traits.summons * sum(1 << SPIRIT_NAMES.index(name) for name in spirits),
        **{name: value for name in _OWN_FIGURES if (value := getattr(character, name)) is not None},
    }
