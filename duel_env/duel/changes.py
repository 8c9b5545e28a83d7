"""Changes to a hero's stats and powers: reading them as typed, and describing them in words.

A change is a short text: `damage=30` sets a stat, `armour=+2` and `hp=-10%` move one, and
`+berserk` and `-berserk` add or remove a power.
"""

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

# A sign, and the power's name.
_POWER_CHANGE = re.compile(r"([+-])(\D+)")
# The stat's name, an optional sign, the number, and an optional percent sign.
_STAT_CHANGE = re.compile(r"([^=+\d]+?)\s*=?\s*([+-]?)\s*=?\s*(\d[^%]*?)\s*(%?)")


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
    """A copy of the hero with one stat set. Raises InputError if the value is not allowed."""
    with located(stat_label(stat)):
        checked = HERO_FORM.fields[stat].read(value)
    return replace(hero, **{stat: checked})


def least_of(stat: str) -> int:
    """The least value that a stat may have."""
    return 0 if stat == "damage" else 1


def tenth_of(value: int) -> int:
    """The usual step by which to change a stat: a tenth of it, rounded, and at least 1."""
    return max(1, (value + 5) // 10)


def in_words(before: Hero, after: Hero) -> str:
    """How a hero has changed, as in "armour 4 → 6, add Berserk"."""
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
    """One text for each change, in whichever form the changes were given."""
    if isinstance(changes, Mapping):
        return [_entry_as_text(name, value) for name, value in changes.items()]
    if isinstance(changes, Iterable) and not isinstance(changes, str):
        return list(changes)
    return [changes]


def _entry_as_text(name: str, value: object) -> str:
    if POWERS.get(name):
        return f"+{name}" if read_flag(value) else f"-{name}"
    return f"{name}={value}"


def _apply(hero: Hero, text: str) -> Hero:
    """The hero after one change."""
    if found := _POWER_CHANGE.fullmatch(text):
        sign, name = found.groups()
        return _change_power(hero, POWERS.read(name.strip()), adds=sign == "+")
    found = _STAT_CHANGE.fullmatch(text)
    if not found:
        raise InputError(tr("write it as in armour=+2, hp=-10%, damage=30, +berserk or -berserk"))
    word, sign, number, percent = found.groups()
    stat = STAT_NAMES.read(word)
    old = getattr(hero, stat)
    amount = whole_number(low=0, high=LARGEST_STAT)(number)
    if percent:
        amount = (old * amount + 50) // 100  # To the nearest, with halves going up.
    if sign == "+":
        new = old + amount
    elif sign == "-":
        new = old - amount
    else:
        new = amount
    with located(f"{old} → {new}"):
        return with_stat(hero, stat, new)


def _change_power(hero: Hero, power: Power, adds: bool) -> Hero:
    """Add or remove a power. A change that would do nothing is refused."""
    if adds == (power in hero.powers):
        told = N_("{name} already has {power}") if adds else N_("{name} does not have {power}")
        raise InputError(tr(told, name=quote(hero.name), power=power.label))
    powers = hero.powers | {power} if adds else hero.powers - {power}
    return replace(hero, powers=powers)
