"""A character's sheet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from duel_env.common.errors import Faults, InputError
from duel_env.common.text import quote
from duel_env.parsing.fields import (
    LARGEST_STAT,
    Field,
    Form,
    Vocabulary,
    is_blank,
    read_flag,
    read_text,
    whole_number,
)
from duel_env.skirmish.chain import PLAIN_ATTACK, SkirmishChain
from duel_env.skirmish.classes import CLASSES, SPIRITS, Spirit
from duel_env.skirmish.engine.actions import ACTIONS, SUMMON

_CLASSES = Vocabulary(
    "class",
    {word: name for name, traits in CLASSES.items() for word in (name, traits.french)}
    | {"Spiritualiste": "spiritmaster"},
)
_SPIRITS = Vocabulary(
    "spirit", {word: a.alias for a in ACTIONS if a.verb == SUMMON for word in (a.alias, a.token)}
)
_DIE, _COOLDOWN = whole_number(20, LARGEST_STAT), whole_number(0, LARGEST_STAT)
_BODY = {
    "life": Field(whole_number(1, LARGEST_STAT), ("vie", "hp", "pv")),
    "attack_die": Field(_DIE, ("dé d'attaque", "dé attaque")),
    "defence_die": Field(_DIE, ("defense_die", "dé de défense", "dé défense")),
}
_SPIRIT_FORM = Form(**_BODY)


def _read_spirits(value: object) -> tuple[tuple[str, Spirit], ...]:
    """Names, or a mapping from names to the figures that differ from the usual ones."""
    if isinstance(value, str):
        value = re.findall(r"\w+", read_text(value))
    if isinstance(value, list | tuple):
        pairs = [each if isinstance(each, tuple) else (each, None) for each in value]
    elif isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        raise InputError(f"{quote(value)} is not a list of spirits")
    faults, spirits = Faults(), {}
    for word, figures in pairs[: 2 * len(SPIRITS)]:
        with faults.at():
            if (name := _SPIRITS.read(word)) in spirits:
                raise InputError(f"the spirit {quote(word)} is listed twice")
            changes = figures._asdict() if isinstance(figures, Spirit) else figures
            if not (is_blank(changes) or isinstance(changes, Mapping)):
                raise InputError(f"{name}: expected life, attack_die or defence_die")
            given = {} if is_blank(changes) else _SPIRIT_FORM.read(changes or {})
            spirits[name] = SPIRITS[name]._replace(**given)
    faults.raise_any()
    return tuple(spirits.items())


CHARACTER_FORM = Form(
    class_name=Field(_CLASSES.read, ("class", "classe"), required=True),
    name=Field(read_text, ("nom",)),
    behaviour=Field(SkirmishChain.parse, ("behavior", "comportement", "chain", "chaîne")),
    pet_behaviour=Field(SkirmishChain.parse, ("pet_behavior", "comportement du familier")),
    damage=Field(whole_number(0, LARGEST_STAT), ("dégâts",)),
    control_cooldown=Field(_COOLDOWN, ("recharge contrôle",)),
    heal_cooldown=Field(_COOLDOWN, ("recharge soin",)),
    spirits=Field(_read_spirits, ("esprits",)),
    bonus=Field(whole_number(-LARGEST_STAT, LARGEST_STAT)),
    mech=Field(read_flag, ("mécha",)),
    **_BODY,
)


@dataclass(frozen=True)
class Character:
    """A class, its chains, and the figures that differ from the class's own."""

    class_name: str
    behaviour: SkirmishChain = PLAIN_ATTACK
    pet_behaviour: SkirmishChain = PLAIN_ATTACK
    name: str | None = None
    life: int | None = None
    damage: int | None = None
    attack_die: int | None = None
    defence_die: int | None = None
    control_cooldown: int | None = None
    heal_cooldown: int | None = None
    spirits: tuple[tuple[str, Spirit], ...] | None = None
    bonus: int | None = None
    mech: bool | None = None

    def __post_init__(self) -> None:
        vars(self).update(CHARACTER_FORM.read(vars(self)))
        traits, faults = CLASSES[self.class_name], Faults()
        has = {
            "control_cooldown": traits.control_cooldown is not None,
            "heal_cooldown": traits.heal_cooldown is not None,
            "spirits": traits.summons,
            "mech": traits.mech or not self.mech,
        }
        for field, allowed in has.items():
            if not allowed and getattr(self, field) is not None:
                faults.add(f"field {quote(field)}: the class {self.class_name} has no such thing")
        faults.raise_any()

    @property
    def summons(self) -> bool:
        return CLASSES[self.class_name].summons

    def to_mapping(self) -> dict[str, Any]:
        """The sheet as a team file has it."""
        sheet = {"class": self.class_name} | vars(self) | {"class_name": None}
        sheet["behaviour"] = str(self.behaviour)
        sheet["pet_behaviour"] = str(self.pet_behaviour) if self.summons else None
        if self.spirits is not None:
            sheet["spirits"] = {name: spirit._asdict() for name, spirit in self.spirits}
        return {field: value for field, value in sheet.items() if value is not None}
