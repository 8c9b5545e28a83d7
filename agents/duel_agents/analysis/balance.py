"""Which heroes and pairs are out of balance, and what each power is worth over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from duel_agents.analysis.field import MOST_HEROES, Field, Record
from duel_agents.analysis.variants import Variant, compare_variants
from duel_agents.analysis.verdict import (
    IN_LINE,
    TOO_STRONG,
    TOO_WEAK,
    Outlier,
    bring_into_line,
    is_borderline,
    is_out_of_line,
)
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.reports.blocks import Block, Heading, Picture, Table, aside, texts
from duel_agents.reports.report import Report
from duel_agents.reports.words import gain_cell, how_sure, on_brackets, reach, signed, wins
from duel_agents.scores import Gain, Score, cut_off_warnings, or_others, too_close
from duel_agents.stats import margin_of_mean
from duel_agents.tournaments.round_robin import Heroes
from duel_env import Hero, InputError, Power
from duel_env.common.errors import require_whole
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import first_few
from duel_env.common.writing import FORMAT, PathLike
from duel_env.duel.rules import Rules, RulesLike

GENERATED = 20
ONE_SIDED = 0.9  # The stronger hero's score.

_MOST_STUDIED = 30
_MOST_NAMED, _MOST_LISTED = 6, 40
_EFFORT = 0.05  # Of a search's turns, for each hero and power.
_SCORE_SHARE = 0.1  # Of a score's fights, likewise.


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


class Pair(NamedTuple):
    """Two heroes as written, and the score of the stronger."""

    winner: str
    loser: str
    result: Score


@dataclass(frozen=True)
class Balance:
    """`powers` are strongest first. If the heroes are a sample, their intervals allow for that.

    `one_sided` is the share of `pairs` in which, as written, a hero scores 0.9 or more. Its range
    goes from the pairs whose interval is wholly above 0.9 to all whose interval reaches it.
    `outliers` are the heroes clearly outside 0.4 to 0.6, strongest first, and `borderline` those
    too close to call.
    """

    powers: tuple[PowerWorth, ...]
    heroes: tuple[str, ...]
    is_sample: bool
    pairs: int
    one_sided: float
    one_sided_range: tuple[float, float]
    warnings: tuple[str, ...]
    left_out: int  # Heroes who served as opponents alone.
    outliers: tuple[Outlier, ...]
    borderline: tuple[str, ...]
    one_sided_pairs: tuple[Pair, ...]
    rules: Rules

    @property
    def _studied(self) -> str:
        count = len(self.heroes)
        return (
            tr(
                "{count} of the {total} heroes",
                count=count,
                total=count + self.left_out,
            )
            if self.left_out
            else tr("{count} heroes", count=count)
        )

    @property
    def answer(self) -> list[str]:
        """The heroes out of line, the one-sided pairs and the powers, in a few sentences."""
        first, last = self.powers[0], self.powers[-1]
        low, high = (numeral(share, ".0%") for share in self.one_sided_range)
        doubt = (
            tr(", or {low} to {high} with those too close to call", low=low, high=high)
            if low != high
            else ""
        )
        return [
            *self._verdict(),
            tr(
                "One-sided pairs, in which one hero wins {one_sided:.0%} or more: {count:,}"
                " of {pairs:,} ({share:.0%}{doubt}).",
                one_sided=ONE_SIDED,
                count=len(self.one_sided_pairs),
                pairs=self.pairs,
                share=self.one_sided,
                doubt=doubt,
            ),
            tr(
                "Over {studied}, {label} is worth the most: {gain}.",
                studied=self._studied,
                label=first.power.label,
                gain=signed(first.gain),
            ),
            *too_close([e.power.label for e in self.powers[1:] if e.gain.overlaps(first.gain)]),
            tr(
                "{label} is worth the least: {gain}.",
                label=last.power.label,
                gain=signed(last.gain),
            ),
            *too_close([e.power.label for e in self.powers[-2::-1] if e.gain.overlaps(last.gain)]),
        ]

    def to_json(self) -> dict[str, Any]:
        lists = {
            "powers": [each.to_json() for each in self.powers],
            "outliers": [each.to_json() for each in self.outliers],
            "one_sided_pairs": [
                {"winner": winner, "loser": loser, **result.to_json()}
                for winner, loser, result in self.one_sided_pairs
            ],
        }
        own = {name: value for name, value in vars(self).items() if name != "rules"}
        return {"format": FORMAT} | own | lists | self.rules.entry

    def report(self) -> Report:
        blocks = [*texts(*self.answer, *self.rules.notice), *self._fixes(), *self._beaten()]
        return Report(tr("Balance"), [*blocks, *self._worths()], self.warnings)

    def save_plot(self, path: PathLike) -> None:
        """The gains with their intervals, and a dot for each hero, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import save_picture

        save_picture(path, self._chart())

    def _verdict(self) -> list[str]:
        told = []
        for verdict, ranked in ((TOO_STRONG, self.outliers), (TOO_WEAK, self.outliers[::-1])):
            names = [f"{e.hero.name} ({wins(e.result)})" for e in ranked if e.verdict == verdict]
            told += (
                [placed(tr(verdict).capitalize(), f"{first_few(names, _MOST_NAMED)}.")]
                if names
                else []
            )
        band = tr("In line is to win {:.0%} to {:.0%} against the others, as written.", *IN_LINE)
        told = [*(told or [tr("No hero is clearly too strong or too weak.")]), band]
        close = first_few(self.borderline, _MOST_NAMED)
        return [*told, tr("Too near the line to call: {close}.", close=close)] if close else told

    def _fixes(self) -> list[Block]:
        if not self.outliers:
            return []
        header = [tr("hero"), tr("is"), tr("change"), tr("wins")]
        scores = (s for each in self.outliers for s in (each.result, each.fixed_result) if s)
        return [
            Heading(tr("The smallest change found that brings each into line")),
            Table(header, [each.cells for each in self.outliers], (0, 1, 2)),
            aside(
                tr(
                    "Each change is made alone: make one or two, and look again. A new chain and a"
                    " stat are not tried together."
                )
            ),
            how_sure(scores),
        ]

    def _beaten(self) -> list[Block]:
        beaten: dict[str, list[str]] = {}
        for winner, loser, _ in self.one_sided_pairs:
            beaten.setdefault(winner, []).append(loser)
        ranked = sorted(beaten.items(), key=lambda entry: -len(entry[1]))
        rows = [[name, first_few(losers, _MOST_LISTED)] for name, losers in ranked]
        table = Table(
            [tr("hero"), tr("wins {one_sided:.0%} or more against", one_sided=ONE_SIDED)],
            rows,
            (0, 1),
        )
        return [Heading(tr("The one-sided pairs")), table] if rows else []

    def _worths(self) -> list[Block]:
        rows = []
        for each in self.powers:
            best = "-"
            if each.best_for is not None:
                name, gain = each.best_for
                best = f"{name} ({signed(gain)}){or_others(each.as_good_for)}"
            rows.append([each.power.label, gain_cell(each.gain), each.holders, best])
        margin = reach((each.gain.value, each.gain.ci95) for each in self.powers)
        drawn = (
            tr("allowing for the draw of the heroes") if self.is_sample else tr("for these heroes")
        )
        return [
            Heading(tr("What each power is worth")),
            Table([tr("power"), tr("gain"), tr("held by"), tr("best for")], rows, (0, 3)),
            Picture(self._chart, tr("What each power gains")),
            aside(
                tr("A gain is the wins with the power minus those without, each on its best chain.")
            ),
            aside(
                tr("Each is within {margin} (95% interval), {drawn}.", margin=margin, drawn=drawn)
            ),
            *on_brackets(each.gain for each in self.powers),
        ]

    def _chart(self) -> Any:
        from duel_agents.reports.charts import gain_chart, titled

        gains = {each.power.label: each.gain for each in self.powers}
        dots = [[gain.value for gain in each.by_hero.values()] for each in self.powers]
        title = (
            tr("What a power is worth, over {studied}", studied=self._studied) + self.rules.suffix
        )
        return gain_chart(gains, titled(title), dots)


def balance(
    heroes: Heroes | None = None,
    *,
    generated: int | None = None,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Balance:
    """Judge each hero against the others as they are written, and give it or take each power.

    Without `heroes`, that is `generated` ones (default: 20), from @1 on. The chain is searched
    again for each change. Of more than 30 heroes, 30 drawn at random are changed.
    """
    if heroes is not None and generated is not None:
        raise InputError(tr("give either heroes, or a number of them to generate"))
    count = require_whole(
        "generated", GENERATED if generated is None else generated, 2, MOST_HEROES
    )
    drafts = (replace(Hero.from_name(n), name=f"@{n}") for n in range(1, count + 1))
    given = drafts if heroes is None else heroes
    field = Field.of(
        given, 2, seed, budget.but(fights=fights, max_turns=max_turns, workers=workers), rules
    )
    drawn = np.random.default_rng(field.seed).permutation(len(field.heroes))[:_MOST_STUDIED]
    written = [field.heroes[place] for place in sorted(drawn)]
    studied = field.each(tr("Searching chains"), Field.best, written)
    is_sample = heroes is None or len(studied) < len(field.heroes)

    tried = field.each(tr("Trying powers"), _try_powers, studied)
    by_name = {hero.name: own for hero, own in zip(studied, tried, strict=True)}
    powers = [_worth(power, by_name, field.heroes, is_sample) for power in Power]
    powers.sort(key=lambda each: -each.gain.value)

    records = field.each(tr("Scoring the pairs"), Field.score, field.heroes)
    pairs = _pairs(field.heroes, records)
    stronger = np.array([(s.score, *(s.ci95 or ())) for *_, s in pairs])
    share, least, most = (stronger >= ONE_SIDED).mean(axis=0).tolist()
    labelled = [(name, score) for name, own in by_name.items() for score in own.scores]
    labelled += [(h.name, record.result) for h, record in zip(field.heroes, records, strict=True)]
    worst = dict(sorted(labelled, key=lambda entry: entry[1].cut_off or 0))
    results = {hero: record.result for hero, record in zip(field.heroes, records, strict=True)}
    return Balance(
        powers=tuple(powers),
        heroes=tuple(each.name for each in studied),
        is_sample=is_sample,
        pairs=len(pairs),
        one_sided=share,
        one_sided_range=(least, most),
        warnings=tuple(cut_off_warnings(worst.items())),
        left_out=len(field.heroes) - len(studied),
        outliers=_outliers(field, results, dict(zip(written, studied, strict=True))),
        borderline=tuple(hero.name for hero, result in results.items() if is_borderline(result)),
        one_sided_pairs=tuple(pair for pair in pairs if pair.result.score >= ONE_SIDED),
        rules=field.rules,
    )


def _outliers(
    field: Field, results: dict[Hero, Score], best: dict[Hero, Hero]
) -> tuple[Outlier, ...]:
    found = [Outlier(hero, result) for hero, result in results.items() if is_out_of_line(result)]
    fixed = field.each(
        tr("Finding changes"), lambda f, e: bring_into_line(f, e, best.get(e.hero)), found
    )
    return tuple(sorted(fixed, key=lambda each: -each.result.score))


class _PowersTried(NamedTuple):
    """What each power is worth to one hero, and the scores that this rests on."""

    gains: dict[Power, Gain]
    scores: list[Score]


def _try_powers(field: Field, hero: Hero) -> _PowersTried:
    """Give the hero, which is on its best chain, each power that it lacks, and take each other."""

    def search(field: Field, power: Power) -> Variant:
        sheet = replace(hero, powers=hero.powers ^ {power})
        return Variant(field, field.adapt(sheet, _EFFORT), _SCORE_SHARE)

    base = Variant(field, hero, _SCORE_SHARE)
    variants = field.each(tr("Trying changes"), search, list(Power))
    gains = {
        power: gain.reversed() if power in hero.powers else gain
        for power, gain in zip(Power, compare_variants(base, variants), strict=True)
    }
    return _PowersTried(gains, [each.result for each in (base, *variants)])


def _worth(
    power: Power, tried: dict[str, _PowersTried], field: Sequence[Hero], is_sample: bool
) -> PowerWorth:
    by_hero = {name: own.gains[power] for name, own in tried.items()}
    values = np.array([gain.value for gain in by_hero.values()])
    luck = np.linalg.norm([np.ptp(gain.ci95 or 0) / 2 for gain in by_hero.values()]) / len(values)
    mean, margin = float(values.mean()), float(luck)
    if is_sample:  # The spread between the heroes includes the luck of their fights.
        margin = max(margin, float(margin_of_mean(values.std(ddof=1), len(values))))
    holders = sum(power in hero.powers for hero in field)
    interval = max(-1.0, mean - margin), min(1.0, mean + margin)
    return PowerWorth(power, Gain(mean, interval), by_hero, holders)


def _pairs(heroes: Sequence[Hero], records: Sequence[Record]) -> list[Pair]:
    pairs = []
    for place, (hero, record) in enumerate(zip(heroes, records, strict=True)):
        for foe in heroes[place + 1 :]:
            if (result := record.against[foe.name]).score >= 0.5:
                pairs.append(Pair(hero.name, foe.name, result))
            else:
                pairs.append(Pair(foe.name, hero.name, result.swapped()))
    return pairs
