"""What each power is worth over many heroes, and how many of their pairs are one-sided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.leagues.field import MOST_HEROES, Field, Record
from duel_agents.leagues.tournaments import Heroes
from duel_agents.reports.blocks import Table, aside, texts
from duel_agents.reports.report import Report
from duel_agents.scores import Gain, Score, cut_off_warnings, or_others, too_close
from duel_agents.stats import margin_of_mean
from duel_env import Hero, InputError, Power
from duel_env.common.errors import require_whole
from duel_env.common.text import counted
from duel_env.common.writing import FORMAT, PathLike

GENERATED = 20
ONE_SIDED = 0.9  # The stronger hero's score.

_MOST_STUDIED = 30
_SEARCH_SHARE, _SCORE_SHARE = 0.1, 0.1


@dataclass(frozen=True)
class PowerWorth:
    """A hero's score with the power minus that without, each on its best chain found.

    `gain` is the mean of `by_hero`, and `holders` counts the sheets that have the power.
    """

    power: Power
    gain: Gain
    by_hero: dict[str, Gain]
    holders: int

    @property
    def best_for(self) -> tuple[str, Gain] | None:
        """The hero that gains the most, if its gain is clear."""
        name, gain = max(self.by_hero.items(), key=lambda entry: entry[1].value)
        return (name, gain) if gain.is_clear_rise else None

    @property
    def as_good_for(self) -> list[str]:
        """The other heroes that the noise could make `best_for`."""
        if self.best_for is None:
            return []
        name, most = self.best_for
        return [n for n, gain in self.by_hero.items() if n != name and gain.overlaps(most)]

    def to_json(self) -> dict[str, Any]:
        each = [{"name": n, "gain": g.value, "ci95": g.ci95} for n, g in self.by_hero.items()]
        mean = {"power": self.power.value, "gain": self.gain.value, "ci95": self.gain.ci95}
        return mean | {"holders": self.holders, "heroes": each}


@dataclass(frozen=True)
class Balance:
    """`powers` are strongest first. If the heroes are a sample, their intervals allow for that.

    `one_sided` is the share of `pairs` in which, as written, a hero scores 0.9 or more. Its range
    goes from the pairs whose interval is wholly above 0.9 to all whose interval reaches it.
    """

    powers: tuple[PowerWorth, ...]
    heroes: tuple[str, ...]
    is_sample: bool
    pairs: int
    one_sided: float
    one_sided_range: tuple[float, float]
    warnings: tuple[str, ...]
    left_out: int = 0  # Heroes who served as opponents alone.

    @property
    def _studied(self) -> str:
        count = len(self.heroes)
        return (
            f"{count} of the {count + self.left_out} heroes" if self.left_out else f"{count} heroes"
        )

    @property
    def answer(self) -> list[str]:
        """The strongest and the weakest power, and the one-sided pairs, in a few sentences."""
        first, last = self.powers[0], self.powers[-1]
        low, high = (f"{share:.0%}" for share in self.one_sided_range)
        doubt = f" ({low} to {high}, with those too close to call)" if low != high else ""
        return [
            f"Over {self._studied}, {first.power} is worth the most: {first.gain}.",
            *too_close([e.power for e in self.powers[1:] if e.gain.overlaps(first.gain)]),
            f"The least is {last.power}: {last.gain}.",
            *too_close([e.power for e in self.powers[-2::-1] if e.gain.overlaps(last.gain)]),
            f"Of the {counted(self.pairs, 'pair')}, {self.one_sided:.0%} are"
            f" one-sided{doubt}: as written, one hero scores {ONE_SIDED} or more.",
        ]

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **vars(self), "powers": [each.to_json() for each in self.powers]}

    def report(self) -> Report:
        rows = []
        for each in self.powers:
            best = "-"
            if each.best_for is not None:
                name, gain = each.best_for
                best = f"{name} ({gain.value:+.2f}){or_others(each.as_good_for)}"
            worth = f"{each.gain.value:+z.3f}", each.gain.interval
            rows.append([each.power, *worth, each.holders, best])
        drawn = "allow for the draw of the heroes too" if self.is_sample else "are for these heroes"
        blocks = [
            *texts(*self.answer),
            Table(["power", "gain", "95% interval", "held by", "best for"], rows, (0, 4)),
            aside("A gain is the score with the power minus that without, each on its best chain."),
            aside(f"The intervals {drawn}."),
        ]
        return Report("What each power is worth", blocks, self.warnings)

    def save_plot(self, path: PathLike) -> None:
        """The gains with their intervals, and a dot for each hero, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import gain_chart, save_picture

        gains = {each.power.value: each.gain for each in self.powers}
        dots = [[gain.value for gain in each.by_hero.values()] for each in self.powers]
        title = f"What a power is worth, over {self._studied}"
        save_picture(path, gain_chart(gains, title, dots))


def balance(
    heroes: Heroes | None = None,
    *,
    generated: int | None = None,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Balance:
    """Give each hero each power, or take it away, against the others as they are written.

    Without `heroes`, that is `generated` ones (default: 20), from @1 on. The chain is searched
    again for each change. Of more than 30 heroes, 30 drawn at random are changed.
    """
    if heroes is not None and generated is not None:
        raise InputError("give either heroes, or a number of them to generate")
    count = require_whole(
        "generated", GENERATED if generated is None else generated, 2, MOST_HEROES
    )
    drafts = (replace(Hero.from_name(n), name=f"@{n}") for n in range(1, count + 1))
    given = drafts if heroes is None else heroes
    field = Field.of(
        given, 2, seed, budget.but(fights=fights, max_turns=max_turns, workers=workers)
    )
    drawn = np.random.default_rng(field.seed).permutation(len(field.heroes))[:_MOST_STUDIED]
    written = [field.heroes[place] for place in sorted(drawn)]
    studied = field.each("Searching chains", lambda f, hero: f.adapt(hero, 1), written)
    is_sample = heroes is None or len(studied) < len(field.heroes)

    sheets = [*studied, *(replace(h, powers=h.powers ^ {p}) for h, p in product(studied, Power))]
    scores = field.each(
        "Trying powers",
        lambda f, h: f.score(f.readapt(h, _SEARCH_SHARE), _SCORE_SHARE).result,
        sheets,
    )
    found = dict(zip(sheets, scores, strict=True))
    powers = [_worth(power, studied, found, field.heroes, is_sample) for power in Power]
    powers.sort(key=lambda each: -each.gain.value)

    records = field.each("Scoring the pairs", Field.score, field.heroes)
    pairs = _pairs(field.heroes, records)
    stronger = np.array([(s.score, *(s.ci95 or ())) for s in pairs])
    share, least, most = (stronger >= ONE_SIDED).mean(axis=0).tolist()
    labelled = [(sheet.name, score) for sheet, score in found.items()]
    labelled += [(h.name, record.result) for h, record in zip(field.heroes, records, strict=True)]
    worst = dict(sorted(labelled, key=lambda entry: entry[1].cut_off or 0))
    names, warnings = tuple(each.name for each in studied), tuple(cut_off_warnings(worst.items()))
    left_out = len(field.heroes) - len(studied)
    return Balance(
        tuple(powers), names, is_sample, len(pairs), share, (least, most), warnings, left_out
    )


def _worth(
    power: Power,
    studied: Sequence[Hero],
    scores: dict[Hero, Score],
    field: Sequence[Hero],
    is_sample: bool,
) -> PowerWorth:
    by_hero = {
        hero.name: Gain.between(
            *(
                scores[replace(hero, powers=p)]
                for p in (hero.powers - {power}, hero.powers | {power})
            )
        )
        for hero in studied
    }
    values = np.array([gain.value for gain in by_hero.values()])
    luck = np.linalg.norm([np.ptp(gain.ci95 or 0) / 2 for gain in by_hero.values()]) / len(values)
    mean, margin = float(values.mean()), float(luck)
    if is_sample:  # The spread between the heroes includes the luck of their fights.
        margin = max(margin, float(margin_of_mean(values.std(ddof=1), len(values))))
    holders = sum(power in hero.powers for hero in field)
    interval = max(-1.0, mean - margin), min(1.0, mean + margin)
    return PowerWorth(power, Gain(mean, interval), by_hero, holders)


def _pairs(heroes: Sequence[Hero], records: Sequence[Record]) -> list[Score]:
    """Each once, as its stronger hero sees it."""
    scores = [r.against[foe.name] for i, r in enumerate(records) for foe in heroes[i + 1 :]]
    return [each if each.score >= 0.5 else each.swapped() for each in scores]
