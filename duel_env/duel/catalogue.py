"""The roster and the scenarios, and finding a hero by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from duel_env.common.errors import InputError, located, unknown
from duel_env.common.language import N_, tr
from duel_env.common.text import first_few, fold, quote
from duel_env.data import package_data
from duel_env.duel.hero import Hero

HeroLike: TypeAlias = Hero | str | Mapping[str, Any]

DEFAULT_SCENARIO = "first-duel"

_MOST_NAMED = 6


@dataclass(frozen=True)
class Scenario:
    """A benchmark matchup, by the heroes' names."""

    name: str
    hero: str
    opponents: tuple[str, ...]


@cache
def _roster() -> tuple[Hero, ...]:
    return tuple(Hero.from_mapping(sheet) for sheet in package_data("heroes.json"))


def roster() -> dict[str, Hero]:
    """The 12 invented heroes, by name. Between them they have every power."""
    return {hero.name: hero for hero in _roster()}


def scenarios() -> dict[str, Scenario]:
    """The benchmark scenarios, by name."""
    rows = package_data("scenarios.json")
    return {r["name"]: Scenario(r["name"], r["hero"], tuple(r["opponents"])) for r in rows}


def find_hero(hero: HeroLike, own: Mapping[str, Hero] | None = None) -> Hero:
    """A Hero from a name or a mapping. The user's `own` win over the roster and `@name`.

    Case, accents and punctuation may differ, as long as that leaves only one hero.
    """
    if isinstance(hero, Hero):
        return hero
    if isinstance(hero, Mapping):
        with located(tr("hero {value}", value=quote(hero.get("name", hero.get("nom", "?"))))):
            return Hero.from_mapping(hero)
    if not isinstance(hero, str):
        raise InputError(tr("a hero is a name, a Hero or a mapping, not {hero}", hero=quote(hero)))
    known = {**roster(), **(own or {})}
    if hero.startswith("@") and hero not in known:
        return Hero.from_name(hero[1:])
    if hero in known:
        return known[hero]
    alike = [name for name in known if fold(name) == fold(hero) != ""]
    if alike[1:]:
        names = first_few([quote(name) for name in alike], _MOST_NAMED)
        raise InputError(
            tr(
                "{hero} may mean any of {names}: write the name exactly",
                hero=quote(hero),
                names=names,
            )
        )
    if not alike:
        error = unknown(N_("hero"), hero, known)
        raise InputError(
            tr("{error} (with @ before it, any name is a generated hero)", error=error)
        )
    return known[alike[0]]
