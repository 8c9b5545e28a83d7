"""A hero, and how its fields are read from what people type.

A hero's *sheet* is everything that describes it before a fight: its name, six stats, its powers,
and its *chain*, the fixed distribution over the four moves that it plays when no agent does.
`HERO_FORM` lists each field with its check and its English and French spellings. Both `Hero` and
the readers of hero files go through it.
"""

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
_STAT_LABELS = (
    N_("life"),
    N_("attack"),
    N_("damage"),
    N_("armour"),
    N_("max mana"),
    N_("mana speed"),
)

POWERS = Vocabulary(N_("power"), POWER_SPELLINGS, lambda power: power.label)
_POWER_SEPARATORS = re.compile(r"[,;|/+&\r\n]|\b(?:et|and)\b", re.IGNORECASE)
_LONGEST_POWER_NAME = 4  # In words.
_MOST_POWER_NAMES = 2 * len(Power)  # No more are read: a list of so many powers has faults already.


def stat_label(stat: str) -> str:
    """The name of one of `STATS` as a player reads it, in the player's language."""
    return tr(_STAT_LABELS[STATS.index(stat)])


def split_powers(text: str) -> list[str]:
    """The names in a list of powers, however they are separated."""
    return [name for part in _POWER_SEPARATORS.split(text) for name in _split_at_spaces(part)]


def _read_powers(value: object) -> frozenset[Power]:
    """The powers in a list or a text. Raises InputError with each unknown or repeated name."""
    if isinstance(value, str):
        value = split_powers(read_text(value))
    if not isinstance(value, Iterable) or isinstance(value, Mapping):
        raise InputError(tr("{value} is not a list of powers", value=quote(value)))
    faults = Faults()
    powers: set[Power] = set()
    for name in list(value)[:_MOST_POWER_NAMES]:
        with faults.at():
            if not means_nothing(name):
                power = POWERS.read(name)
                if power in powers:
                    raise InputError(tr("the power {name} is listed twice", name=quote(name)))
                powers.add(power)
    faults.raise_any()
    return frozenset(powers)


def _split_at_spaces(text: str) -> list[str]:
    """Split powers that only spaces separate, longest match first. Other text stays whole."""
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


_read_stat = whole_number(1, LARGEST_STAT)
# Each field has the function that reads its value, and then its other spellings.
HERO_FORM = Form(
    name=FormField(read_text, ("nom", "hero", "héros"), required=True),
    hp=FormField(
        _read_stat, ("vie", "life", "health", "pv", "points de vie"), required=True, short=("pdv",)
    ),
    attack=FormField(_read_stat, ("attaque",), required=True, short=("att", "atk", "atq")),
    damage=FormField(
        whole_number(0, LARGEST_STAT),
        ("dégâts", "dégât"),
        required=True,
        short=("dég", "dmg", "dgt"),
    ),
    weapon=FormField(read_text, ("arme",)),
    armour=FormField(
        _read_stat, ("armure", "armor"), required=True, short=("défense", "defence", "déf", "arm")
    ),
    max_mana=FormField(_read_stat, ("mana max",), required=True, short=("mana", "mm")),
    mana_speed=FormField(
        _read_stat,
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
    """A hero: its stats, its powers, and the chain that it plays when no agent does.

    Together these are the hero's sheet. It is immutable and validated. `dataclasses.replace` makes
    a changed copy. Each stat is a whole number from 1 to 1,000,000, and `damage` may also be 0.

    Attributes:
        name: Its name, in which case and spaces count.
        hp: Its life at the start of a fight, and at most.
        attack: The die that it rolls when both heroes attack. Only the higher roll deals damage.
        damage: What its attack deals.
        armour: What the damage that it takes is divided by while it defends.
        max_mana: The most mana that it can hold.
        mana_speed: The die of a charge, which gains from 1 to this much mana.
        behaviour: Its own chain. It may be given as text, such as "att(50%) def(100%)".
        powers: Its special powers. They may be given by their English or French names.
        weapon: Text that is only shown in fights.
        finisher: Text that is only shown when it wins with the power Fatality.

    Raises:
        InputError: With every field that is at fault.

    Examples:
        >>> from duel_env import Hero
        >>> knight = Hero(
        ...     name="Knight",
        ...     hp=30,
        ...     attack=8,
        ...     damage=4,
        ...     armour=3,
        ...     max_mana=10,
        ...     mana_speed=5,
        ...     behaviour="att(60%) def(100%)",
        ...     powers=["berserk"],
        ... )
        >>> print(knight.with_chain("att(100%)").behaviour)
        att(100%)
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
        given = {
            "name": name,
            "weapon": weapon,
            "finisher": finisher,
            "hp": hp,
            "attack": attack,
            "damage": damage,
            "armour": armour,
            "max_mana": max_mana,
            "mana_speed": mana_speed,
            "behaviour": behaviour,
            "powers": powers,
        }
        vars(self).update(HERO_FORM.read(given))  # A frozen dataclass refuses plain assignment.

    @classmethod
    def from_mapping(cls, sheet: Mapping[str, Any]) -> "Hero":
        """Make a hero from a mapping of its fields.

        Args:
            sheet: The fields, named as in a hero file, in English or French.

        Returns:
            The hero.

        Raises:
            InputError: With every field that is missing or at fault.
        """
        return cls(**HERO_FORM.read(sheet))

    @classmethod
    def from_name(cls, name: str | int) -> "Hero":
        """Generate a hero from a name, as "@name" does wherever a hero is named.

        The generator is this package's, and not the original game's. A name gives the same hero
        in every release.

        Args:
            name: Any text, or a whole number. Case and spaces count, so "bioman", "Bioman" and
                "Bio Man" are three heroes.

        Returns:
            The hero.

        Raises:
            InputError: If the name is blank, or is not a valid text.
        """
        return cls(**named_sheet(name))

    def to_mapping(self) -> dict[str, Any]:
        """The sheet as JSON data, which `from_mapping` reads back."""
        sheet = {name: getattr(self, name) for name in HERO_FORM.fields}
        sheet["behaviour"] = str(self.behaviour)
        sheet["powers"] = [power.value for power in Power if power in self.powers]
        return {name: value for name, value in sheet.items() if value != ""}

    def with_chain(self, chain: Chain | str) -> "Hero":
        """Make a copy of the hero with another chain.

        Args:
            chain: A `Chain`, or its text.

        Returns:
            The copy.

        Raises:
            InputError: If the text is not a chain.
        """
        hero = object.__new__(type(self))  # Searches call this often: skip checking the rest.
        vars(hero).update(vars(self), behaviour=as_chain(chain))
        return hero
