"""A hero's score over the range of one stat: where it breaks even, and where a point matters.

Each value of the stat gets a search for its best chain, the list of odds by which a hero picks its
moves, and makes a point of the curve. A step goes from one point to the next. A long range is
sampled, and then narrowed down by bisection.

A gain is clear if its 95% confidence interval leaves out 0. A sheet is a hero's stats, powers and
chain. A `Field` is its opponents, and searches and scores chains against them. A `Variant` is one
sheet with the best chain known for it, and remembers its scores.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple, Unpack

import numpy as np

from duel_agents.analysis.field import Field
from duel_agents.analysis.ranges import MOST_VALUES, read_sweep
from duel_agents.analysis.variants import Variant, gain_between, gain_on_best_of
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import NOTABLE, Gain, Score
from duel_agents.wording import Report, subjects
from duel_env import Chain, Hero, Matchup
from duel_env.common.language import tr
from duel_env.duel.changes import Changes, changed, tenth_of, with_stat
from duel_env.duel.matchup import MatchupArguments

EVEN = 0.5  # The score at which a hero breaks even.

_SPREAD = 21  # The values that are tried first, of a range with too many.
_EFFORT = 0.1  # The share of a full search's turns that each value gets.
# The hero's own chain gets this share of the usual fights. No steep steps are looked for on it.
_SHARE_AS_WRITTEN = 0.25
# A step is steep if its gain or loss is clear, is at least 0.02, and is at least this many times
# the median step's, both taken for one unit of the stat.
_STEEP = 2
_FOLLOWED = 3  # How many of the largest steep steps are bisected, in a sampled range.


class Point(NamedTuple):
    """The hero at one value of the stat.

    Attributes:
        value: The stat's value.
        chain: The chain that it plays.
        result: Its score on that chain.
    """

    value: int
    chain: Chain
    result: Score

    @property
    def score(self) -> float:
        """The score of `result`."""
        return self.result.score


class Step(NamedTuple):
    """The change in score from one value of the stat to the next that was tried.

    Attributes:
        before: The point at the lower value.
        after: The point at the higher one.
        gain: The score of `after` minus that of `before`.
    """

    before: Point
    after: Point
    gain: Gain

    @property
    def width(self) -> int:
        """The difference between the two values."""
        return self.after.value - self.before.value

    @property
    def better_first(self) -> list[Point]:
        """The two points, the higher score first."""
        return sorted([self.before, self.after], key=lambda point: -point.score)

    @property
    def crosses(self) -> bool:
        """Whether the score crosses a half."""
        return (self.before.score >= EVEN) != (self.after.score >= EVEN)


@dataclass(frozen=True)
class Breakpoints:
    """A hero's score over the range of one stat.

    Attributes:
        matchup: The matchup, with the hero at its own value of the stat.
        stat: The stat's name.
        points: The values that were tried, rising, each with its best chain found.
        steps: Where one more point moves the score clearly, and far more than usual. The largest
            comes first.
        as_written: The score on the hero's own chain, at those values and at any more that it took
            to find where that breaks even.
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
        """What `break_even` is if the hero keeps its own chain."""
        return _break_even(self.as_written)

    @property
    def chain_matters_more(self) -> bool:
        """Whether taking the best chain clearly gains more than raising the stat by a tenth."""
        now = self.now
        raised = self.raised
        if now is None or raised is None or now.score - raised.score < NOTABLE:
            return False
        [own] = (point.result for point in self.as_written if point.value == now.value)
        return all(Gain.between(each, now.result).is_clear_rise for each in (own, raised.result))

    @property
    def crossing(self) -> Step | None:
        """Where the score on the best chains first crosses a half, if it does."""
        return _first_crossing(self.points)

    @property
    def now(self) -> Point | None:
        """The point at the hero's own value, if that was tried."""
        value = getattr(self.matchup.hero, self.stat)
        return next((point for point in self.points if point.value == value), None)

    @property
    def raised(self) -> Point | None:
        """The first value tried that is a tenth or more above the hero's own, on its own chain."""
        value = getattr(self.matchup.hero, self.stat)
        least = value + tenth_of(value)
        return next((point for point in self.as_written if point.value >= least), None)

    @property
    def answer(self) -> list[str]:
        """Where the hero breaks even and where a point matters, in a few sentences."""
        return subjects.breakpoints.answer(self)

    def report(self) -> Report:
        """The answer, with a chart and a table of every value tried."""
        return subjects.breakpoints.report(self)

    def to_json(self) -> dict[str, Any]:
        """The break-even values, the steps and every point, ready for `json.dumps`."""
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


@takes_matchup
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
    """Score the hero at each value of one stat, on the best chain found and on its own chain.

    Of a range of more than 64 values, 21 are tried, and then more around the break-even values and
    the steps.

    Args:
        stat: The stat's name. It may have a range, as in "mana_speed=10..60".
        values: The values to try. The default goes from half the hero's own to twice it.
        changes: As for `what_if`. They are made first.
        fights: The number of simulated fights behind each score.
        seed: Seeds the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        budget: What the searches and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The score at each value, where the hero breaks even, and where one more point matters.

    Raises:
        InputError: An argument is invalid.
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    matchup = find_matchup(where)
    field = Field.facing(matchup, tr("a sweep"), seed, budget)
    hero = changed(matchup.hero, changes)
    stat, wanted = read_sweep(hero, stat, values)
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
            variant.score(variant.chain)  # It keeps the score, so this is done in parallel.
            return variant

        variants = self._field.each(tr("Scoring"), choose, found)
        self._variants.update(zip(values, variants, strict=True))
        # A step may be only a search's luck, so neighbours trade chains until none gains by it.
        while any(map(self._trade_chains, _clear_steps(self.points))):
            pass

    def as_written(self, narrows_down: bool) -> list[Point]:
        """The points on the hero's own chain. `narrows_down` adds more, to bisect its crossing."""

        def score(field: Field, value: int) -> Point:
            known = self._variants.get(value)
            if known is not None and known.chain == self._written:
                return Point(value, self._written, known.result)
            sheet = with_stat(self._best, self._stat, value).with_chain(self._written)
            return Point(value, self._written, field.score(sheet, _SHARE_AS_WRITTEN).result)

        points = self._field.each(tr("Scoring"), score, sorted(self._variants))
        while narrows_down:
            crossing = _first_crossing(points)
            if crossing is None or crossing.width == 1:
                break
            between = score(self._field, crossing.before.value + crossing.width // 2)
            points = sorted([*points, between], key=lambda point: point.value)
        return points

    def confirmed_steps(self) -> list[Step]:
        """The steep steps of width 1 that stay so in new fights, with both chains on each side."""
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
        """The hero at the step's lower value, and at its higher one."""
        return self._variants[step.before.value], self._variants[step.after.value]


def _in_between(points: Sequence[Point]) -> list[int]:
    """The values that would narrow down the crossing and the largest steps."""
    crossing = _first_crossing(points)
    followed = _steep(points)[:_FOLLOWED]
    if crossing is not None:
        followed.append(crossing)
    return sorted({step.before.value + step.width // 2 for step in followed if step.width > 1})


def _steps(points: Sequence[Point]) -> list[Step]:
    return [Step(a, b, Gain.between(a.result, b.result)) for a, b in pairwise(points)]


def _first_crossing(points: Sequence[Point]) -> Step | None:
    return next((step for step in _steps(points) if step.crosses), None)


def _break_even(points: Sequence[Point]) -> int | None:
    """The value on the winning side of the first step that crosses a half, if any does."""
    crossing = _first_crossing(points)
    return None if crossing is None else crossing.better_first[0].value


def _clear_steps(points: Sequence[Point]) -> list[Step]:
    return [step for step in _steps(points) if step.gain.is_clear]


def _least_gain(points: Sequence[Point], width: int = 1) -> float:
    """What a step over `width` units of the stat must gain or lose to be steep."""
    usual = median(abs(step.gain.value) / step.width for step in _steps(points))
    return max(2 * NOTABLE, _STEEP * usual * width)


def _steep(points: Sequence[Point]) -> list[Step]:
    """The steps that are clear and reach `_least_gain`, up or down, the largest first."""
    found = [
        step
        for step in _clear_steps(points)
        if abs(step.gain.value) >= _least_gain(points, step.width)
    ]
    return sorted(found, key=lambda step: -abs(step.gain.value))
