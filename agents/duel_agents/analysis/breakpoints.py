"""A hero's score over the range of one stat: where it breaks even, and where a point matters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median
from typing import Any, NamedTuple, Unpack

import numpy as np

from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Variant, gain_between, gain_on_best_of
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.duel import find_matchup
from duel_agents.reports.blocks import Picture, Table, aside, texts
from duel_agents.reports.report import Report
from duel_agents.reports.words import bar, cell, how_sure, range_of, share, shift, signed
from duel_agents.scores import NOTABLE, Gain, Score, cut_off_warnings
from duel_env import Chain, Hero, InputError, Matchup
from duel_env.common.errors import located
from duel_env.common.language import numeral, placed, tr
from duel_env.common.text import first_few, quote
from duel_env.common.writing import PathLike
from duel_env.duel.changes import STAT_NAMES, Changes, changed, least_of, tenth_of, with_stat
from duel_env.duel.hero import HERO_FORM, stat_label
from duel_env.duel.matchup import MatchupArguments
from duel_env.parsing.fields import LARGEST_STAT

MOST_VALUES = 64

_EVEN = 0.5
_SPREAD = 21  # The values that are tried first, of a range with too many.
_EFFORT = 0.1  # Of a search's turns, for each value.
_SHARE_AS_WRITTEN = 0.25  # Of a score's fights, for the own chain, in which no steps are sought.
_STEEP = 2  # A step gains this many times what the usual point does.
_FOLLOWED, _NAMED = 3, 4  # Steps.
_RANGE = re.compile(r"(.+?)\s*(?:\.\.\.?|…|(?<=\d)\s*[-–])\s*(.+)")


class Point(NamedTuple):
    value: int
    chain: Chain
    result: Score

    @property
    def score(self) -> float:
        return self.result.score


class Step(NamedTuple):
    """From one value that was tried to the next."""

    before: Point
    after: Point
    gain: Gain

    @property
    def width(self) -> int:
        return self.after.value - self.before.value

    @property
    def better_first(self) -> list[Point]:
        return sorted([self.before, self.after], key=lambda point: -point.score)

    @property
    def crosses(self) -> bool:
        return (self.before.score >= _EVEN) != (self.after.score >= _EVEN)


@dataclass(frozen=True)
class Breakpoints:
    """`points` rise by value, each with its best chain found. `matchup` has the hero as it is.

    `steps` are where one more point moves the score clearly, and far more than usual. The largest
    comes first. `as_written` has the score on the hero's own chain, at those values and at any more
    that it took to find where that breaks even.
    """

    matchup: Matchup
    stat: str
    points: tuple[Point, ...]
    steps: list[Step]
    as_written: tuple[Point, ...]

    @property
    def break_even(self) -> int | None:
        """The value on the winning side of where the score first crosses a half, if it does."""
        return _break_even(self.points)

    @property
    def break_even_as_written(self) -> int | None:
        """The same, if the hero keeps its own chain."""
        return _break_even(self.as_written)

    @property
    def chain_matters_more(self) -> bool:
        """Whether the best chain alone clearly gains more than a tenth more of the stat alone."""
        now, raised = self._now, self._raised
        if now is None or raised is None or now.score - raised.score < NOTABLE:
            return False
        own = _scores_of(self.as_written)[now.value]
        return all(Gain.between(each, now.result).is_clear_rise for each in (own, raised.result))

    @property
    def answer(self) -> list[str]:
        stat, (first, last) = stat_label(self.stat), (self.points[0], self.points[-1])
        told = [
            tr(
                "With {stat} {value:,} → {other_value:,}, {name} wins {shift}, on its best chains.",
                stat=stat,
                value=first.value,
                other_value=last.value,
                name=self.matchup.hero.name,
                shift=shift(first.result, last.result),
            ),
            *self._on_break_even(),
            *self._on_own_chain(),
        ]
        named = [
            f"{numeral(step.before.value)} → {numeral(step.after.value)} ({signed(step.gain)})"
            for step in self.steps[:_NAMED]
        ]
        if named:
            return [*told, tr("One more point matters most at {listed}.", listed=", ".join(named))]
        each = (last.score - first.score) / (last.value - first.value)
        usual = (
            tr(": each is worth {each:+.1%} on average", each=each)
            if abs(each) >= NOTABLE / 10
            else ""
        )
        return [*told, tr("No single point stands out from the others{usual}.", usual=usual)]

    def to_json(self) -> dict[str, Any]:
        return {
            "stat": self.stat,
            "break_even": self.break_even,
            "break_even_as_written": self.break_even_as_written,
            "chain_matters_more": self.chain_matters_more,
            "steps": [
                {"value": step.after.value, "gain": step.gain.value, "gain_ci95": step.gain.ci95}
                for step in self.steps
            ],
            "points": [
                {"value": each.value, **each.result.to_json(), "chain": str(each.chain)}
                for each in self.points
            ],
            "as_written": [
                {"value": each.value, **each.result.to_json()} for each in self.as_written
            ],
            **self.matchup.rules.entry,
        }

    def report(self) -> Report:
        marks, stat = self._marks, stat_label(self.stat)
        own = _scores_of(self.as_written)
        header = [stat, tr("own chain"), tr("best chain"), "", "", tr("with the chain")]
        rows = [
            [
                numeral(each.value),
                cell(own[each.value]),
                cell(each.result),
                bar(each.score),
                ", ".join(name for name, values in marks.items() if each.value in values),
                each.chain,
            ]
            for each in self.points
        ]
        blocks = [
            *texts(*self.answer),
            Picture(self._chart, tr("Wins at each value of {stat}", stat=stat)),
            Table(header, rows, words=(3, 4, 5)),
            aside(
                tr(
                    "This is {matchup}. The best chain is searched again at each value.",
                    matchup=self.matchup.briefly,
                )
            ),
            how_sure(each.result for each in (*self.points, *self.as_written)),
        ]
        warnings = cut_off_warnings((f"{stat} {numeral(e.value)}", e.result) for e in self.points)
        return Report(placed(stat.capitalize(), self.matchup.briefly), blocks, warnings)

    def save_plot(self, path: PathLike) -> None:
        """The score over the range, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import save_picture

        save_picture(path, self._chart())

    @property
    def _marks(self) -> dict[str, list[int]]:
        now, first, last = getattr(self.matchup.hero, self.stat), self.points[0], self.points[-1]
        return {
            tr("step"): [step.after.value for step in self.steps],
            tr("break-even"): [] if self.break_even is None else [self.break_even],
            tr("now"): [now] if first.value <= now <= last.value else [],
        }

    @property
    def _now(self) -> Point | None:
        value = getattr(self.matchup.hero, self.stat)
        return next((point for point in self.points if point.value == value), None)

    @property
    def _raised(self) -> Point | None:
        """The first value tried that is a tenth or more above the hero's own, on its own chain."""
        value = getattr(self.matchup.hero, self.stat)
        least = value + tenth_of(value)
        return next((point for point in self.as_written if point.value >= least), None)

    def _on_own_chain(self) -> list[str]:
        wins = shift(self.as_written[0].result, self.as_written[-1].result)
        told = [tr("If it keeps its own chain, it wins {shift}.", shift=wins)]
        if self.break_even_as_written is not None:
            told = [
                tr(
                    "If it keeps its own chain, it wins {shift}, and breaks even at {value:,}.",
                    shift=wins,
                    value=self.break_even_as_written,
                )
            ]
        if self._now and self._raised and self.chain_matters_more:
            told.append(
                tr(
                    "The chain matters more than the stat: {chain} alone wins {wins}, and {stat}"
                    " {value:,} alone {other_wins}.",
                    chain=self._now.chain,
                    wins=share(self._now.score),
                    stat=stat_label(self.stat),
                    value=self._raised.value,
                    other_wins=share(self._raised.score),
                )
            )
        return told

    def _on_break_even(self) -> list[str]:
        close = [each for each in self.points if not each.result.side_of(_EVEN)]
        doubts = [f"{numeral(each.value)} ({range_of(each.result)})" for each in close]
        doubt = (
            [tr("Too close to call against 50%: {names}.", names=first_few(doubts, _NAMED))]
            if close
            else []
        )
        if (crossing := _first_crossing(self.points)) is None:
            side = tr("half or more") if self.points[0].score >= _EVEN else tr("less than half")
            return [tr("It wins {side} at every value tried.", side=side), *doubt]
        won, lost = crossing.better_first
        told = tr(
            "With the chain {chain}, it breaks even at {value:,}, with {share}",
            chain=won.chain,
            value=won.value,
            share=share(won.score, 1),
        )
        return [
            tr(
                "{told}; at {value:,} it wins {share}.",
                told=told,
                value=lost.value,
                share=share(lost.score, 1),
            ),
            *doubt,
        ]

    def _chart(self) -> Any:
        from duel_agents.reports.charts import sweep_chart, titled

        return sweep_chart(
            best=_scores_of(self.points),
            own=_scores_of(self.as_written),
            marks=self._marks,
            stat=stat_label(self.stat),
            title=titled(self.matchup.briefly),
        )


def breakpoints(
    stat: str,
    values: Iterable[int] | None = None,
    *,
    changes: Changes = (),
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Breakpoints:
    """Score the hero at each of a stat's `values`, on the best chain found and on its own.

    They may be written in `stat`, as in "mana_speed=10..60", and by default go from half the
    hero's own to twice it. Of a range of more than 64, 21 are tried, and then more around the
    break-even value and the steps. `changes`, as for `what_if`, are made first.
    """
    matchup = find_matchup(where)
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    field, hero = Field.facing(matchup, tr("a sweep"), seed, budget), changed(matchup.hero, changes)
    stat, wanted = _read_sweep(hero, stat, values)
    is_sample = len(wanted) > MOST_VALUES
    if is_sample:
        wanted = _sample(wanted, now=getattr(hero, stat))
    sweep = _Sweep(field, hero, stat)
    while wanted:
        sweep.try_values(wanted)
        wanted = _in_between(sweep.points) if is_sample else []
    return Breakpoints(
        matchup=field.matchup(hero),
        stat=stat,
        points=tuple(sweep.points),
        steps=sweep.confirmed_steps(),
        as_written=tuple(sweep.as_written(narrows_down=is_sample)),
    )


def _sample(values: Sequence[int], now: int) -> list[int]:
    """Values spread evenly over a range, and the hero's own if the range has it."""
    spread = {values[round(place)] for place in np.linspace(0, len(values) - 1, _SPREAD)}
    return sorted(spread | {now} if now in values else spread)


def _read_sweep(hero: Hero, text: str, values: Any) -> tuple[str, Sequence[int]]:
    word, has_range, written = text.partition("=") if isinstance(text, str) else (text, "", "")
    stat = STAT_NAMES.read(word)
    read, own = HERO_FORM.fields[stat].read, getattr(hero, stat)
    with located(stat_label(stat)):
        if has_range:
            if values is not None or not (ends := _RANGE.fullmatch(written.strip())):
                raise InputError(
                    tr(
                        "give one range, as in {stat}=10..60, not {text}",
                        stat=stat,
                        text=quote(text),
                    )
                )
            low, high = sorted(map(read, ends.groups()))
            values = range(low, high + 1)
        elif values is None:
            values = range(max(least_of(stat), own // 2), min(LARGEST_STAT, max(2 * own, 5)) + 1)
        if isinstance(values, range) and values:
            read(values[0]), read(values[-1])
            values = values if values.step > 0 else values[::-1]
        elif isinstance(values, Iterable) and not isinstance(values, str):
            if len(values := list(islice(values, MOST_VALUES + 1))) > MOST_VALUES:
                raise InputError(
                    tr("give a range, or at most {most_values} values", most_values=MOST_VALUES)
                )
            values = sorted(set(map(read, values)))
        if not isinstance(values, range | list) or len(values) < 2:
            raise InputError(tr("a sweep takes two values or more, as a list or a range"))
    return stat, values


class _Sweep:
    """The values of a stat that have been tried, each with the best chain known for it."""

    def __init__(self, field: Field, hero: Hero, stat: str) -> None:
        self._field = field
        self._written = hero.behaviour
        self._best = field.best(hero)
        self._stat = stat
        self._variants: dict[int, Variant] = {}

    @property
    def points(self) -> list[Point]:
        rising = sorted(self._variants.items())
        return [Point(value, variant.chain, variant.result) for value, variant in rising]

    def try_values(self, values: Sequence[int]) -> None:
        """Search a chain for each value, and then let each take the best of all that were found."""
        chains = [self._written, *(point.chain for point in self.points)]

        def search(field: Field, value: int) -> Hero:
            sheet = with_stat(self._best, self._stat, value)
            return sheet if sheet == self._best else field.adapt(sheet, _EFFORT, starts=chains)

        found = self._field.each(tr("Searching chains"), search, values)
        chains += [sheet.behaviour for sheet in found]

        def choose(field: Field, sheet: Hero) -> Variant:
            is_unchanged = getattr(sheet, self._stat) == getattr(self._best, self._stat)
            chosen = sheet if is_unchanged else field.choose(sheet, chains, _EFFORT)
            variant = Variant(field, chosen)
            variant.score(variant.chain)
            return variant

        variants = self._field.each(tr("Scoring"), choose, found)
        self._variants.update(zip(values, variants, strict=True))
        while any(map(self._trade_chains, _clear_steps(self.points))):
            pass

    def as_written(self, narrows_down: bool) -> list[Point]:
        """The points on the hero's own chain, with more if it `narrows_down` on their crossing."""

        def score(field: Field, value: int) -> Point:
            known = self._variants.get(value)
            if known is not None and known.chain == self._written:
                return Point(value, self._written, known.result)
            sheet = with_stat(self._best, self._stat, value).with_chain(self._written)
            return Point(value, self._written, field.score(sheet, _SHARE_AS_WRITTEN).result)

        points = self._field.each(tr("Scoring"), score, sorted(self._variants))
        while narrows_down and (crossing := _first_crossing(points)) and crossing.width > 1:
            between = score(self._field, crossing.before.value + crossing.width // 2)
            points = sorted([*points, between], key=lambda point: point.value)
        return points

    def confirmed_steps(self) -> list[Step]:
        """The steps of one point that are still steep on other dice, with both chains on both."""
        least = _least_gain(self.points)
        confirmed = []
        for step in _steep(self.points):
            before, after = self._sides(step)
            chains = [before.chain, after.chain]
            again = gain_on_best_of(chains, before.replayed, after.replayed)
            is_repeated = again.is_clear and again.value * np.sign(step.gain.value) >= least
            gain = gain_between(before, after)
            if step.width == 1 and is_repeated and gain.is_clear:
                confirmed.append(step._replace(gain=gain))
        return confirmed

    def _trade_chains(self, step: Step) -> bool:
        """Let the two sides of a step try each other's chain. Returns whether one took it."""
        before, after = self._sides(step)
        return before.consider(after.chain) or after.consider(before.chain)

    def _sides(self, step: Step) -> tuple[Variant, Variant]:
        return self._variants[step.before.value], self._variants[step.after.value]


def _in_between(points: Sequence[Point]) -> list[int]:
    """The values that would narrow down the crossing and the largest steps."""
    crossing = _first_crossing(points)
    followed = [*([crossing] if crossing else []), *_steep(points)[:_FOLLOWED]]
    return sorted({step.before.value + step.width // 2 for step in followed if step.width > 1})


def _steps(points: Sequence[Point]) -> list[Step]:
    return [Step(a, b, Gain.between(a.result, b.result)) for a, b in pairwise(points)]


def _first_crossing(points: Sequence[Point]) -> Step | None:
    return next((step for step in _steps(points) if step.crosses), None)


def _break_even(points: Sequence[Point]) -> int | None:
    crossing = _first_crossing(points)
    return None if crossing is None else crossing.better_first[0].value


def _scores_of(points: Sequence[Point]) -> dict[int, Score]:
    return {point.value: point.result for point in points}


def _clear_steps(points: Sequence[Point]) -> list[Step]:
    return [step for step in _steps(points) if step.gain.is_clear]


def _least_gain(points: Sequence[Point], width: int = 1) -> float:
    """What a step of that many points must gain or lose to stand out."""
    usual = median(abs(step.gain.value) / step.width for step in _steps(points))
    return max(2 * NOTABLE, _STEEP * usual * width)


def _steep(points: Sequence[Point]) -> list[Step]:
    """The steps that stand out, largest first."""
    found = [
        step
        for step in _clear_steps(points)
        if abs(step.gain.value) >= _least_gain(points, step.width)
    ]
    return sorted(found, key=lambda step: -abs(step.gain.value))
