"""The heroes and the benchmark scenarios that come with the package, and finding a hero by name.

The *roster* is the built-in heroes, each with a scripted chain. A *scenario* names one of them and
its opponents. Both are read from the package's data files.
"""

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

_MOST_NAMED = 6  # The most heroes that the error for an ambiguous name lists.


@dataclass(frozen=True)
class Scenario:
    """A benchmark matchup, by the heroes' names in the roster.

    Attributes:
        name: The name that `scenario=` takes.
        hero: The hero that the agent plays.
        opponents: The opponents, of which each fight draws one.
    """

    name: str
    hero: str
    opponents: tuple[str, ...]


@cache
def _roster() -> tuple[Hero, ...]:
    return tuple(Hero.from_mapping(sheet) for sheet in package_data("heroes.json"))


def roster() -> dict[str, Hero]:
    """List the 12 built-in heroes. Between them they have every power.

    Returns:
        A new dictionary of the heroes, by name.
    """
    return {hero.name: hero for hero in _roster()}


def scenarios() -> dict[str, Scenario]:
    """List the benchmark scenarios.

    Returns:
        A new dictionary of the scenarios, by name. Each has a `hero` and its `opponents`.
    """
    return {
        row["name"]: Scenario(row["name"], row["hero"], tuple(row["opponents"]))
        for row in package_data("scenarios.json")
    }


def find_hero(hero: HeroLike, own: Mapping[str, Hero] | None = None) -> Hero:
    """A hero from its name, from a mapping of its fields, or from itself.

    A name is looked up in the user's `own` heroes, and then in the roster. If it is in neither,
    "@name" is a generated hero. Case, accents and punctuation may differ, as long as only one hero
    then matches.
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
    if len(alike) > 1:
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
