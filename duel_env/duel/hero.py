"""A hero's sheet."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from duel_env.common.errors import Faults, InputError
from duel_env.common.language import N_, tr
from duel_env.common.text import quote
from duel_env.duel.chain import Chain, as_chain
from duel_env.duel.generated import named_sheet
from duel_env.duel.powers import POWER_SPELLINGS, Power
from duel_env.parsing.fields import (
    LARGEST_STAT,
    Form,
    FormField,
    Vocabulary,
    means_nothing,
    read_text,
    whole_number,
)

STATS = ("hp", "attack", "damage", "armour", "max_mana", "mana_speed")
_LABELS = N_("life"), N_("attack"), N_("damage"), N_("armour"), N_("max mana"), N_("mana speed")

POWERS = Vocabulary(N_("power"), POWER_SPELLINGS, lambda power: power.label)
_POWER_SEPARATORS = re.compile(r"[,;|/+&\r\n]|\b(?:et|and)\b", re.IGNORECASE)
_LONGEST_POWER_NAME = 4  # In words.


def stat_label(stat: str) -> str:
    return tr(_LABELS[STATS.index(stat)])


def split_powers(text: str) -> list[str]:
    """The names in a list of powers, however they are separated."""
    return [name for part in _POWER_SEPARATORS.split(text) for name in _cut(part)]


def _read_powers(value: object) -> frozenset[Power]:
    if isinstance(value, str):
        value = split_powers(read_text(value))
    if not isinstance(value, Iterable) or isinstance(value, Mapping):
        raise InputError(tr("{value} is not a list of powers", value=quote(value)))
    faults = Faults()
    powers: set[Power] = set()
    for name in list(value)[: 2 * len(Power)]:  # Past that, faults are certain.
        with faults.at():
            if not means_nothing(name):
                if (power := POWERS.read(name)) in powers:
                    raise InputError(tr("the power {name} is listed twice", name=quote(name)))
                powers.add(power)
    faults.raise_any()
    return frozenset(powers)


def _cut(text: str) -> list[str]:
    """Cut powers that only spaces separate. Text that is not all powers stays whole."""
    words = text.split()
    names = []
    while words:
        sizes = range(_LONGEST_POWER_NAME, 0, -1)
        size = next((size for size in sizes if POWERS.get(" ".join(words[:size]))), None)
        if size is None:
            return [text.strip()]
        names.append(" ".join(words[:size]))
        words = words[size:]
    return names


_STAT = whole_number(1, LARGEST_STAT)
HERO_FORM = Form(
    name=FormField(read_text, ("nom", "hero", "héros"), required=True),
    hp=FormField(
        _STAT, ("vie", "life", "health", "pv", "points de vie"), required=True, short=("pdv",)
    ),
    attack=FormField(_STAT, ("attaque",), required=True, short=("att", "atk", "atq")),
    damage=FormField(
        whole_number(0, LARGEST_STAT),
        ("dégâts", "dégât"),
        required=True,
        short=("dég", "dmg", "dgt"),
    ),
    weapon=FormField(read_text, ("arme",)),
    armour=FormField(
        _STAT, ("armure", "armor"), required=True, short=("défense", "defence", "déf", "arm")
    ),
    max_mana=FormField(_STAT, ("mana max",), required=True, short=("mana", "mm")),
    mana_speed=FormField(
        _STAT,
        ("vitesse mana", "vitesse de mana"),
        required=True,
        short=("vit mana", "v mana", "vm", "vitesse", "speed"),
    ),
    behaviour=FormField(
        as_chain,
        ("comportement", "behavior", "chain", "chaîne"),
        required=True,
        short=("comp", "chaîne de comportement"),
        wraps=True,
    ),
    powers=FormField(
        _read_powers,
        ("pouvoirs spéciaux", "pouvoirs", "pouvoir", "special powers"),
        short=("power", "pouvoir spécial", "special power"),
        wraps=True,
        repeats=True,
    ),
    finisher=FormField(read_text, ("fatalité",)),
)


@dataclass(frozen=True, init=False)
class Hero:
    """An immutable, validated sheet. `dataclasses.replace` makes a changed copy.

    docs/heroes.md gives each field's meaning and range. Raises InputError with all faults.
    """

    name: str
    hp: int
    attack: int
    damage: int
    armour: int
    max_mana: int
    mana_speed: int
    behaviour: Chain
    powers: frozenset[Power] = frozenset()
    weapon: str = ""
    finisher: str = ""

    def __init__(
        self,
        name: str,
        hp: int,
        attack: int,
        damage: int,
        armour: int,
        max_mana: int,
        mana_speed: int,
        behaviour: Chain | str,
        powers: Iterable[Power | str] = (),
        weapon: str = "",
        finisher: str = "",
    ) -> None:
        stats = dict(zip(STATS, (hp, attack, damage, armour, max_mana, mana_speed), strict=True))
        texts = {"name": name, "weapon": weapon, "finisher": finisher}
        sheet = HERO_FORM.read({**texts, **stats, "behaviour": behaviour, "powers": powers})
        vars(self).update(sheet)

    @classmethod
    def from_mapping(cls, sheet: Mapping[str, Any]) -> "Hero":
        """A hero from fields named as in a hero file, in English or French."""
        return cls(**HERO_FORM.read(sheet))

    @classmethod
    def from_name(cls, name: str | int) -> "Hero":
        """The hero that our generator, not the game's, makes of a name: the same for ever.

        Case and spaces count, so "bioman", "Bioman" and "Bio Man" are three heroes.
        """
        return cls(**named_sheet(name))

    def to_mapping(self) -> dict[str, Any]:
        """The sheet as JSON data, which `from_mapping` reads back."""
        sheet = {name: getattr(self, name) for name in HERO_FORM.fields}
        sheet["behaviour"] = str(self.behaviour)
        sheet["powers"] = [power.value for power in Power if power in self.powers]
        return {name: value for name, value in sheet.items() if value != ""}

    def with_chain(self, chain: Chain | str) -> "Hero":
        """The same hero with another chain on its sheet."""
        hero = object.__new__(type(self))  # Searches call this often: skip checking the rest.
        vars(hero).update(vars(self), behaviour=as_chain(chain))
        return hero
