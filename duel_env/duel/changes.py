"""Changes to a hero's sheet: reading them as a player types them, and telling them in words."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from duel_env.common.errors import Faults, InputError, located
from duel_env.common.language import N_, numeral, tr
from duel_env.common.text import quote
from duel_env.duel.hero import HERO_FORM, POWERS, STATS, Hero, stat_label
from duel_env.duel.powers import Power
from duel_env.parsing.fields import LARGEST_STAT, Vocabulary, read_flag, read_text, whole_number

Changes: TypeAlias = str | Iterable[str] | Mapping[str, Any]

STAT_NAMES = Vocabulary(
    N_("stat"),
    {word: name for word, name in HERO_FORM.names.spellings.items() if name in STATS},
    stat_label,
)

_OF_A_POWER = re.compile(r"([+-])(\D+)")
_OF_A_STAT = re.compile(r"([^=+\d]+?)\s*=?\s*([+-]?)\s*=?\s*(\d[^%]*?)\s*(%?)")


def changed(hero: Hero, changes: Changes) -> Hero:
    """The hero after each change in turn.

    A mapping gives a stat a number, or a text such as "+2"; and a power True or False.
    """
    faults = Faults()
    for text in _as_texts(changes):
        with faults.at(tr("change {text}", text=quote(text))):
            hero = _apply(hero, read_text(text).strip().replace("−", "-"))
    faults.raise_any()
    return hero


def with_stat(hero: Hero, stat: str, value: object) -> Hero:
    with located(stat_label(stat)):
        checked = HERO_FORM.fields[stat].read(value)
    return replace(hero, **{stat: checked})


def least_of(stat: str) -> int:
    return 0 if stat == "damage" else 1


def tenth_of(value: int) -> int:
    """The usual step of a stat."""
    return max(1, (value + 5) // 10)


def in_words(before: Hero, after: Hero) -> str:
    """As in "armour 4 → 6, add Berserk"."""
    told = [
        f"{stat_label(stat)} {numeral(getattr(before, stat))} → {numeral(getattr(after, stat))}"
        for stat in STATS
        if getattr(before, stat) != getattr(after, stat)
    ]
    told += [
        tr("add {label}", label=power.label)
        for power in Power
        if power in after.powers - before.powers
    ]
    told += [
        tr("lose {label}", label=power.label)
        for power in Power
        if power in before.powers - after.powers
    ]
    return ", ".join(told) or tr("no change")


def _as_texts(changes: Changes) -> list[Any]:
    if isinstance(changes, Mapping):
        return [
            f"{'+' if read_flag(value) else '-'}{name}" if POWERS.get(name) else f"{name}={value}"
            for name, value in changes.items()
        ]
    return (
        list(changes)
        if isinstance(changes, Iterable) and not isinstance(changes, str)
        else [changes]
    )


def _apply(hero: Hero, text: str) -> Hero:
    if found := _OF_A_POWER.fullmatch(text):
        power = POWERS.read(found[2].strip())
        adds = found[1] == "+"
        if adds == (power in hero.powers):
            told = N_("{name} already has {power}") if adds else N_("{name} does not have {power}")
            raise InputError(tr(told, name=quote(hero.name), power=power.label))
        return replace(hero, powers=hero.powers ^ {power})
    if not (found := _OF_A_STAT.fullmatch(text)):
        raise InputError(tr("write it as in armour=+2, hp=-10%, damage=30, +berserk or -berserk"))
    word, sign, number, percent = found.groups()
    stat = STAT_NAMES.read(word)
    old = getattr(hero, stat)
    amount = whole_number(0, LARGEST_STAT)(number)
    if percent:
        amount = (old * amount + 50) // 100
    new = old + amount if sign == "+" else old - amount if sign else amount
    with located(f"{old} → {new}"):
        return with_stat(hero, stat, new)
