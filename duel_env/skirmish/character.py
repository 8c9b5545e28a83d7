"""A character's sheet."""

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

LEAST_DIE = 20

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
IN_POINTS = {"life": "life_points", "damage": "damage_points"}


def _points(least: int) -> Callable[[object], float]:
    """The rules count in points, and the engine in half-points, of which `least` is the fewest."""

    def read(value: object) -> float:
        whole, halves = re.subn(r"(?:[.,]50?| ?½)$", "", str(value).strip())
        if isinstance(value, bool) or whole.startswith("-"):
            whole = "no number"
        try:
            return whole_number(least, LARGEST_STAT)(2 * _WHOLE(whole or "0") + halves) / 2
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
    for name, in_points in IN_POINTS.items():
        if (points := figures.pop(in_points, None)) is not None:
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
    written = {}
    for name, value in figures.items():
        if name in IN_POINTS and value is not None:
            written[IN_POINTS[name]] = value / 2 if value % 2 else value // 2
        elif value is not None:
            written[name] = value
    return written


def _die_names(of_it: str, bare: str, adjective: str) -> list[str]:
    """The rulebook says "roll d'attaque", "roll en attaque" and "roll défensif"."""
    endings = of_it, bare, f"en {bare}", adjective
    return [f"{die} {ending}" for die in ("dé", "roll", "jet") for ending in endings]


_BODY = {
    "life_points": FormField(
        _points(1), ("points de vie", "point de vie", "vie", "pv", "hp", "santé")
    ),
    "life": FormField(whole_number(1, LARGEST_STAT)),
    "attack_die": FormField(_DIE, ("attack_roll", *_die_names("d'attaque", "attaque", "offensif"))),
    "defence_die": FormField(
        _DIE,
        (
            *("defense_die", "defence_roll", "defense_roll"),
            *_die_names("de défense", "défense", "défensif"),
        ),
    ),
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
        raise InputError(tr("{value} is not a list of spirits", value=quote(value)))
    faults = Faults()
    spirits = {}
    for word, figures in pairs[: 2 * len(SPIRITS)]:
        with faults.at():
            if (name := _SPIRITS.read(word)) in spirits:
                raise InputError(tr("the spirit {word} is listed twice", word=quote(word)))
            changes = figures._asdict() if isinstance(figures, Spirit) else figures
            if not (is_blank(changes) or isinstance(changes, Mapping)):
                raise InputError(
                    tr("{name}: expected life_points, attack_die or defence_die", name=name)
                )
            given = {} if is_blank(changes) else _in_half_points(_SPIRIT_FORM.read(changes or {}))
            spirits[name] = SPIRITS[name]._replace(**given)
    faults.raise_any()
    return tuple(spirits.items())


CHARACTER_FORM = Form(
    class_name=FormField(_CLASSES.read, ("classe", "class"), required=True),
    name=FormField(read_text, ("nom",)),
    behaviour=FormField(SkirmishChain.parse, ("behavior", "comportement", "chain", "chaîne")),
    pet_behaviour=FormField(SkirmishChain.parse, ("pet_behavior", "comportement du familier")),
    damage_points=FormField(_points(0), ("points de dégâts", "point de dégât", "dégâts", "dégât")),
    damage=FormField(whole_number(0, LARGEST_STAT)),
    control_cooldown=FormField(_WHOLE, ("recharge contrôle",)),
    heal_cooldown=FormField(_WHOLE, ("recharge soin",)),
    spirits=FormField(_read_spirits, ("esprits",)),
    bonus=FormField(whole_number(-LARGEST_STAT, LARGEST_STAT)),
    mech=FormField(read_flag, ("mécha",)),
    targets=FormField(_TARGETS.read, ("target", "cibles", "cible")),
    **_BODY,
)


@dataclass(frozen=True)
class Character:
    """A class, its chains, and the figures that differ from the class's own.

    `life_points` and `damage_points` are in the rulebook's points. They set `life` and `damage`,
    which are in the engine's half-points. A link that the class can never play gets a warning.
    With `targets="random"` it picks among the other side at random, and not the weakest first.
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
        vars(self).update(_in_half_points(CHARACTER_FORM.read(vars(self) | in_points)))
        traits = CLASSES[self.class_name]
        faults = Faults()
        has = {
            "control_cooldown": traits.control_cooldown is not None,
            "heal_cooldown": traits.heal_cooldown is not None,
            "spirits": traits.summons,
            "mech": traits.mech or not self.mech,
        }
        for field, allowed in has.items():
            if not allowed and getattr(self, field) is not None:
                faults.add(
                    tr(
                        "field {field}: the class {name} has no such thing",
                        field=quote(field),
                        name=class_label(self.class_name).lower(),
                    )
                )
        faults.raise_any()
        self._warn_of_dead_links()

    def _warn_of_dead_links(self) -> None:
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
        """The character with a search's chains, which change too often to check the sheet."""
        character = copy.copy(self)
        vars(character).update(chains)
        return character

    @property
    def in_mech(self) -> bool:
        return CLASSES[self.class_name].mech and self.mech is not False

    @property
    def full_life(self) -> int:
        """The life that it starts with, in half-points."""
        return self.life or (MECH_LIFE if self.in_mech else LIFE)

    @property
    def summons(self) -> bool:
        return CLASSES[self.class_name].summons

    def to_mapping(self) -> dict[str, Any]:
        """The sheet as a team file has it, in points."""
        sheet = {"class": self.class_name} | vars(self) | {"class_name": None}
        sheet["behaviour"] = str(self.behaviour)
        sheet["pet_behaviour"] = str(self.pet_behaviour) if self.summons else None
        if self.spirits is not None:
            sheet["spirits"] = {name: _in_points(spirit._asdict()) for name, spirit in self.spirits}
        return _in_points(sheet)
