"""A character of the skirmish, and how its *sheet* is read: the fields that a team file gives it.

Life and damage have two units. The rulebook, files and reports count in *points*, with halves
allowed. The engine needs whole numbers, so it counts in *half-points*. The fields `life_points` and
`damage_points` are in points, and `life` and `damage` in half-points.

A `Form` lists a sheet's fields. Each has a function that reads and checks its value, and the other
names, English or French, that a file may give it.
"""

import copy
import re
from collections.abc import Callable, Mapping
from dataclasses import InitVar, dataclass
from typing import Any

from duel_env.common.errors import Faults, InputError, warn
from duel_env.common.language import N_, tr
from duel_env.common.text import quote
from duel_env.parsing.fields import (
    LARGEST_STAT,
    Form,
    FormField,
    Vocabulary,
    is_blank,
    read_flag,
    read_text,
    whole_number,
)
from duel_env.skirmish.chain import PLAIN_ATTACK, SkirmishChain
from duel_env.skirmish.classes import (
    CLASSES,
    LIFE,
    MECH_LIFE,
    PET,
    SPIRITS,
    Spirit,
    can_ever_play,
    class_label,
)
from duel_env.skirmish.engine.actions import ACTIONS, SUMMON, TOKEN_ACTIONS

LEAST_DIE = 20  # The fewest faces of an attack die or a defence die.

_CLASSES = Vocabulary(
    N_("class"),
    {word: name for name, traits in CLASSES.items() for word in (name, traits.french)}
    | {"Spiritualiste": "spiritmaster"},
    class_label,
)
_SPIRITS = Vocabulary(
    N_("spirit"),
    {word: a.alias for a in ACTIONS if a.verb == SUMMON for word in (a.alias, a.token)},
)
_TARGETS = Vocabulary(
    N_("way to pick targets"),
    dict.fromkeys(("weakest", "plus faible", "le plus faible"), "weakest")
    | dict.fromkeys(("random", "at random", "hasard", "au hasard", "aléatoire"), "random"),
)
_DIE = whole_number(LEAST_DIE, LARGEST_STAT)
_WHOLE = whole_number(0, LARGEST_STAT)
# Each field that is in half-points, and the field that gives the same figure in points.
IN_POINTS = {"life": "life_points", "damage": "damage_points"}


def _points(least: int) -> Callable[[object], float]:
    """A reader of a number of points, such as 3, "2,5" or "2½", of `least` half-points or more."""
    check_range = whole_number(least, LARGEST_STAT)

    def read(value: object) -> float:
        # Take off a final half. `halves` is 1 if there was one, and else 0.
        whole, halves = re.subn(r"(?:[.,]50?| ?½)$", "", str(value).strip())
        if isinstance(value, bool) or whole.startswith("-"):
            whole = "no number"  # Refused below. Otherwise "-0.5" would be read as 0.5.
        try:
            half_points = 2 * _WHOLE(whole or "0") + halves
            return check_range(half_points) / 2
        except InputError:
            span = tr(
                "from {least:g} to {largest_stat:,}",
                least=least / 2,
                largest_stat=LARGEST_STAT // 2,
            )
            raise InputError(
                tr(
                    "{value} is not a number of points {span}, in halves",
                    value=quote(value),
                    span=span,
                )
            ) from None

    return read


def _in_half_points(figures: dict[str, Any]) -> dict[str, Any]:
    """Replace `life_points` and `damage_points` with `life` and `damage`, in place."""
    for name, in_points in IN_POINTS.items():
        points = figures.pop(in_points, None)
        if points is None:
            continue
        if name in figures:
            raise InputError(
                tr(
                    "give either {name}, which is in half-points, or {in_points}",
                    name=name,
                    in_points=in_points,
                )
            )
        figures[name] = int(2 * points)
    return figures


def _in_points(figures: dict[str, Any]) -> dict[str, Any]:
    """The figures as a file has them: life and damage in points, and nothing that is None."""
    written = {}
    for name, value in figures.items():
        if value is None:
            continue
        if name in IN_POINTS:
            written[IN_POINTS[name]] = value / 2 if value % 2 else value // 2  # 3, and not 3.0.
        else:
            written[name] = value
    return written


def _die_names(of_it: str, bare: str, adjective: str) -> list[str]:
    """A die's French names, such as "roll d'attaque", "roll en attaque" and "roll offensif"."""
    endings = of_it, bare, f"en {bare}", adjective
    return [f"{die} {ending}" for die in ("dé", "roll", "jet") for ending in endings]


# The fields that a character and a spirit both have.
_LIFE_AND_DICE = {
    "life_points": FormField(
        _points(least=1), ("points de vie", "point de vie", "vie", "pv", "hp", "santé")
    ),
    "life": FormField(whole_number(1, LARGEST_STAT)),
    "attack_die": FormField(_DIE, ("attack_roll", *_die_names("d'attaque", "attaque", "offensif"))),
    "defence_die": FormField(
        _DIE,
        (
            "defense_die",
            "defence_roll",
            "defense_roll",
            *_die_names("de défense", "défense", "défensif"),
        ),
    ),
}
_SPIRIT_FORM = Form(**_LIFE_AND_DICE)


def _read_spirits(value: object) -> tuple[tuple[str, Spirit], ...]:
    """Read a list of names, or a mapping from names to the figures that differ from the usual."""
    if isinstance(value, str):
        value = re.findall(r"\w+", read_text(value))
    if isinstance(value, list | tuple):
        pairs = [each if isinstance(each, tuple) else (each, None) for each in value]
    elif isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        raise InputError(tr("{value} is not a list of spirits", value=quote(value)))
    faults = Faults()
    spirits = {}
    for word, figures in pairs[: 2 * len(SPIRITS)]:  # A longer list has faults among these already.
        with faults.at():
            name = _SPIRITS.read(word)
            if name in spirits:
                raise InputError(tr("the spirit {word} is listed twice", word=quote(word)))
            spirits[name] = _read_spirit(name, figures)
    faults.raise_any()
    return tuple(spirits.items())


def _read_spirit(name: str, figures: Any) -> Spirit:
    """The usual spirit of that name, with the life and dice that `figures` changes."""
    changes = figures._asdict() if isinstance(figures, Spirit) else figures
    if is_blank(changes):
        return SPIRITS[name]
    if not isinstance(changes, Mapping):
        raise InputError(tr("{name}: expected life_points, attack_die or defence_die", name=name))
    given = _in_half_points(_SPIRIT_FORM.read(changes))
    return SPIRITS[name]._replace(**given)


CHARACTER_FORM = Form(
    class_name=FormField(_CLASSES.read, ("classe", "class"), required=True),
    name=FormField(read_text, ("nom",)),
    behaviour=FormField(SkirmishChain.parse, ("behavior", "comportement", "chain", "chaîne")),
    pet_behaviour=FormField(SkirmishChain.parse, ("pet_behavior", "comportement du familier")),
    damage_points=FormField(
        _points(least=0), ("points de dégâts", "point de dégât", "dégâts", "dégât")
    ),
    damage=FormField(whole_number(0, LARGEST_STAT)),
    control_cooldown=FormField(_WHOLE, ("recharge contrôle",)),
    heal_cooldown=FormField(_WHOLE, ("recharge soin",)),
    spirits=FormField(_read_spirits, ("esprits",)),
    bonus=FormField(whole_number(-LARGEST_STAT, LARGEST_STAT)),
    mech=FormField(read_flag, ("mécha",)),
    targets=FormField(_TARGETS.read, ("target", "cibles", "cible")),
    **_LIFE_AND_DICE,
)


@dataclass(frozen=True)
class Character:
    """A member of a team: its class, its chains, and the figures that differ from the class's own.

    A figure that is None is the class's. A link that the class can never play gets a warning.

    Attributes:
        class_name: One of the 11 classes, such as "cleric". A French name is stored in English.
        behaviour: The chain that it plays when no agent does. Text is parsed.
        pet_behaviour: The chain of its pets, for a class that summons.
        name: What reports call it. Default: its class.
        life: Its life, in the engine's half-points.
        damage: The damage of a hit, in half-points.
        attack_die: The faces of its attack die, 20 or more. Default: 100.
        defence_die: The faces of its defence die, 20 or more. Default: 100.
        control_cooldown: The rounds from one use of control, which stuns, to the next.
        heal_cooldown: The rounds from one heal to the next.
        spirits: Those that it may summon, as pairs of a name and its figures. It may be given as a
            list of names, or as a mapping from names to changed figures. Default: all four.
        bonus: What is added to each of its totals. It may be negative.
        mech: With False, an aethertech fights without its mech.
        life_points: Sets `life`, in the rulebook's points. Only an argument: it is not kept.
        damage_points: Sets `damage`, in the rulebook's points. Only an argument: it is not kept.
        targets: How its chains pick among the other side: "weakest" first, which is the default, or
            at "random".

    Raises:
        InputError: A field is invalid, is given in both units, or is one that the class lacks.
    """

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
    life_points: InitVar[float | None] = None
    damage_points: InitVar[float | None] = None
    targets: str | None = None

    def __post_init__(self, life_points: float | None, damage_points: float | None) -> None:
        in_points = {"life_points": life_points, "damage_points": damage_points}
        checked = CHARACTER_FORM.read(vars(self) | in_points)
        vars(self).update(_in_half_points(checked))  # Through `vars`, since the class is frozen.
        self._refuse_foreign_fields()
        self._warn_of_dead_links()

    def _refuse_foreign_fields(self) -> None:
        """Refuse a figure for something that the class cannot do."""
        traits = CLASSES[self.class_name]
        faults = Faults()
        is_allowed = {
            "control_cooldown": traits.control_cooldown is not None,
            "heal_cooldown": traits.heal_cooldown is not None,
            "spirits": traits.summons,
            "mech": traits.mech or not self.mech,  # Any class may say `mech: false`.
        }
        for field, allowed in is_allowed.items():
            if not allowed and getattr(self, field) is not None:
                faults.add(
                    tr(
                        "field {field}: the class {name} has no such thing",
                        field=quote(field),
                        name=class_label(self.class_name).lower(),
                    )
                )
        faults.raise_any()

    def _warn_of_dead_links(self) -> None:
        """Warn once of each action in its chains that it, or its pet, can never play."""
        chains = [(class_label(self.class_name).lower(), CLASSES[self.class_name], self.behaviour)]
        if self.summons:
            chains.append((tr("pet"), PET, self.pet_behaviour))
        spirits = SPIRITS if self.spirits is None else dict(self.spirits)
        for who, traits, chain in chains:
            for token in dict.fromkeys(token for token, _ in chain.links):
                if not can_ever_play(traits, spirits, ACTIONS[TOKEN_ACTIONS[token]]):
                    warn(
                        tr(
                            "in {chain}, this {who} can never play {token}, so that link is"
                            " skipped",
                            chain=quote(str(chain)),
                            who=who,
                            token=quote(token),
                        )
                    )

    def with_found_chains(self, **chains: SkirmishChain) -> "Character":
        """A copy with other chains, unchecked: a search changes them too often to check each.

        Args:
            **chains: `behaviour`, `pet_behaviour` or both.

        Returns:
            The new character.
        """
        character = copy.copy(self)
        vars(character).update(chains)
        return character

    @property
    def in_mech(self) -> bool:
        """Whether it starts the fight in a mech."""
        return CLASSES[self.class_name].mech and self.mech is not False

    @property
    def full_life(self) -> int:
        """The life that it starts with, in half-points."""
        return self.life or (MECH_LIFE if self.in_mech else LIFE)

    @property
    def summons(self) -> bool:
        """Whether its class can summon a pet."""
        return CLASSES[self.class_name].summons

    def to_mapping(self) -> dict[str, Any]:
        """The character as a team file has it.

        Returns:
            The fields that are set, as plain data, with life and damage in points.
        """
        sheet: dict[str, Any] = {"class": self.class_name} | vars(self)
        del sheet["class_name"]
        sheet["behaviour"] = str(self.behaviour)
        sheet["pet_behaviour"] = str(self.pet_behaviour) if self.summons else None
        if self.spirits is not None:
            sheet["spirits"] = {name: _in_points(spirit._asdict()) for name, spirit in self.spirits}
        return _in_points(sheet)
