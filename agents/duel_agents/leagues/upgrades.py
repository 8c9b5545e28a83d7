"""What each change to a hero's sheet is worth against a field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.leagues.field import Field
from duel_agents.leagues.tournaments import Heroes, distinct_heroes
from duel_agents.reports.blocks import Table, texts
from duel_agents.reports.report import Report
from duel_agents.scores import Gain, Score, by_opponent, cut_off_warnings, too_close_to_first
from duel_env import Hero, InputError, Power
from duel_env.common.writing import FORMAT, PathLike
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.hero import STATS
from duel_env.parsing.fields import LARGEST_STAT

_SEARCH_SHARE = 0.7


@dataclass(frozen=True)
class Upgrade:
    """One change, and the changed sheet with the best chain found for it."""

    change: str
    hero: Hero
    result: Score
    gain: Gain

    @property
    def score(self) -> float:
        return self.result.score

    def to_json(self) -> dict[str, Any]:
        gain = {"gain": self.gain.value, "gain_ci95": self.gain.ci95}
        return {
            "change": self.change,
            **self.result.to_json(),
            **gain,
            "hero": self.hero.to_mapping(),
        }


@dataclass(frozen=True)
class Upgrades:
    """`upgrades` are best first. A gain is over `result`: the unchanged `hero` on its best chain.

    `sheet` is the hero's score as written, and `against` that of `result` against each opponent.
    """

    hero: Hero
    sheet: Score
    result: Score
    against: dict[str, Score]
    upgrades: tuple[Upgrade, ...]

    @property
    def answer(self) -> list[str]:
        """The best change, and what the hero scores without it, in a few sentences."""
        best, name = self.upgrades[0], self.hero.name
        told = [f"No single change clearly helps {name}."]
        if best.gain.is_clear_rise:
            told = [f"The best change for {name} is '{best.change}', worth {best.gain}."]
            told += _rivals(self.upgrades)
            stats = [each for each in self.upgrades if each.hero.powers == self.hero.powers]
            if stats and (stat := stats[0]) is not best and stat.gain.is_clear_rise:
                told += [
                    f"Of the stats, it is '{stat.change}', worth {stat.gain}.",
                    *_rivals(stats),
                ]
        return [
            *told,
            f"As written, {name} scores {self.sheet.score:.3f} ({self.sheet.interval}).",
            f"With the chain {self.hero.behaviour} and no other change, it scores"
            f" {self.result.score:.3f} ({self.result.interval}). Each gain comes on top of that.",
        ]

    @property
    def warnings(self) -> list[str]:
        scores = [("the sheet as written", self.sheet), ("the unchanged hero", self.result)]
        return cut_off_warnings(scores + [(f"with {e.change}", e.result) for e in self.upgrades])

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "hero": self.hero.to_mapping(),
            **self.result.to_json(),
            "sheet": self.sheet.to_json(),
            "against": by_opponent(self.against),
            "upgrades": [each.to_json() for each in self.upgrades],
        }

    def report(self) -> Report:
        rows = [
            [e.change, f"{e.gain.value:+z.3f}", e.gain.interval, f"{e.score:.3f}", e.hero.behaviour]
            for e in self.upgrades
        ]
        table = Table(["change", "gain", "95% interval", "score", "with the chain"], rows, (0, 4))
        return Report(
            f"Upgrades for {self.hero.name}", [*texts(*self.answer), table], self.warnings
        )

    def save_plot(self, path: PathLike) -> None:
        """The gains with their intervals, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import gain_chart, label, save_picture

        gains = {each.change: each.gain for each in self.upgrades}
        save_picture(path, gain_chart(gains, f"What a change is worth to {label(self.hero.name)}"))


def upgrades(
    hero: HeroLike,
    heroes: Heroes | None = None,
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Upgrades:
    """Try a tenth more of each stat, each new power and the loss of each held one.

    The hero, which may be named, meets the others of `heroes` (default: the roster) as they are
    written. Its chain is searched again for each change.
    """
    budget, listed = (
        budget.but(fights=fights, max_turns=max_turns, workers=workers),
        distinct_heroes(heroes),
    )
    own = find_hero(hero, {each.name: each for each in listed})
    if all(each.name == own.name for each in listed):
        raise InputError("upgrades are measured against other heroes, and there is none")
    field, changes = Field.of(listed, 1, seed, budget), _changes(own)
    (best, base), *changed = field.each(
        "Trying changes",
        lambda f, sheet: (adapted := f.adapt(sheet, _SEARCH_SHARE), f.score(adapted)),
        [own, *changes.values()],
    )
    found = [
        Upgrade(change, sheet, record.result, Gain.between(base.result, record.result))
        for change, (sheet, record) in zip(changes, changed, strict=True)
    ]
    found.sort(key=lambda each: -each.score)
    return Upgrades(best, field.score(own).result, base.result, base.against, tuple(found))


def _rivals(ranked: Sequence[Upgrade]) -> list[str]:
    return too_close_to_first([(f"'{each.change}'", each.result) for each in ranked])


def _changes(hero: Hero) -> dict[str, Hero]:
    changes = {}
    for stat in STATS:
        value = getattr(hero, stat)
        if step := min(max(1, (value + 5) // 10), LARGEST_STAT - value):
            changes[f"{stat} +{step}"] = replace(hero, **{stat: value + step})
    for power in Power:
        verb = "lose" if power in hero.powers else "add"
        changes[f"{verb} {power}"] = replace(hero, powers=hero.powers ^ {power})
    return changes
