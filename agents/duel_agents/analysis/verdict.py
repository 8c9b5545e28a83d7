"""Which heroes are too strong or too weak, and the smallest change that brings each into line."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from duel_agents.analysis.field import Field
from duel_agents.scores import Score
from duel_env import Hero
from duel_env.common.language import N_, tr
from duel_env.duel.changes import in_words, least_of, with_stat
from duel_env.duel.hero import STATS
from duel_env.parsing.fields import LARGEST_STAT

IN_LINE = 0.4, 0.6  # A hero is "in line" if it scores this much against the others as written.
TOO_STRONG = N_("too strong")
TOO_WEAK = N_("too weak")

_MARGIN = 0.01  # A change aims this far inside, so that other fights find it inside too.
_TRIAL_SHARE = 0.1  # The share of a score's fights, for each sheet that is tried.
_FACTORS = (1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100)  # The sizes of change that are tried, in turn.
_NOTCHES = 64  # The factors that are bisected, between no change and one of those.


@dataclass(frozen=True)
class Outlier:
    """A hero that is clearly too strong or too weak.

    Attributes:
        hero: The hero, unchanged and on its own chain.
        result: Its score against all the others.
        fixed: The hero after the smallest change found that brings it into line, if any does.
        fixed_result: The score of `fixed`.
    """

    hero: Hero
    result: Score
    fixed: Hero | None = None
    fixed_result: Score | None = None

    @property
    def verdict(self) -> str:
        """Either "too strong" or "too weak"."""
        _, high = IN_LINE
        return TOO_STRONG if self.result.score > high else TOO_WEAK

    @property
    def change(self) -> str | None:
        """What turns `hero` into `fixed`, as a command's JSON names it."""
        if self.fixed is None:
            return None
        if self.fixed.behaviour != self.hero.behaviour:
            return tr("the chain {chain}", chain=self.fixed.behaviour)
        return in_words(self.hero, self.fixed)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.hero.name,
            "verdict": self.verdict,
            **self.result.to_json(),
            "change": self.change,
            "hero": self.fixed and self.fixed.to_mapping(),
            "after": self.fixed_result and self.fixed_result.to_json(),
        }


class _Scaling(NamedTuple):
    """Stats that are scaled together: up if `direction` is 1, and down if it is -1."""

    stats: Sequence[str]
    direction: int

    def applied(self, hero: Hero, factor: float) -> Hero:
        for stat in self.stats:
            scaled = round(getattr(hero, stat) * factor**self.direction)
            hero = with_stat(hero, stat, min(LARGEST_STAT, max(least_of(stat), scaled)))
        return hero


def is_out_of_line(score: Score) -> bool:
    """Whether the score's whole interval is outside `IN_LINE`."""
    low, high = IN_LINE
    return score.side_of(low) < 0 or score.side_of(high) > 0


def is_borderline(score: Score) -> bool:
    """Whether the score's interval holds an end of `IN_LINE`."""
    return any(score.side_of(line) == 0 for line in IN_LINE)


def bring_into_line(field: Field, outlier: Outlier, on_best_chain: Hero | None) -> Outlier:
    """Look for the smallest change that brings a hero into line.

    A better chain changes no stat, and is tried first. Then comes one stat, scaled by the least
    factor; and if none will do, all the stats together.

    Args:
        field: The league.
        outlier: The hero, and its score.
        on_best_chain: The hero on its best chain, if that has been searched already.

    Returns:
        The outlier, with its `fixed` sheet and that sheet's score if a change was found.
    """
    search = _FixSearch(field, outlier)
    low, high = IN_LINE
    for sheet in search.candidates(on_best_chain):
        if _MARGIN <= search.depth(sheet) <= high - low - _MARGIN:
            return replace(outlier, fixed=sheet, fixed_result=field.score(sheet).result)
    return outlier


class _FixSearch:
    """The changed sheets that might bring one hero into line, with their trial scores."""

    def __init__(self, field: Field, outlier: Outlier) -> None:
        self._field = field
        self._trials = field.reseeded("fix")  # So that the final score is of other fights.
        self._hero = outlier.hero
        self._is_weak = outlier.verdict == TOO_WEAK
        self._scores: dict[Hero, float] = {}

    def depth(self, sheet: Hero) -> float:
        """How far a sheet's score is past the line that the hero has to cross."""
        if sheet not in self._scores:
            self._scores[sheet] = self._trials.score(sheet, _TRIAL_SHARE).result.score
        low, high = IN_LINE
        return self._scores[sheet] - low if self._is_weak else high - self._scores[sheet]

    def candidates(self, on_best_chain: Hero | None) -> Iterator[Hero]:
        """Changed sheets, the smallest change first."""
        if self._is_weak:
            yield on_best_chain or self._field.best(self._hero)
        # Both ways, since with Law of the Weakest less is more.
        singles = [_Scaling([stat], direction) for stat in STATS for direction in (1, -1)]
        together = [_Scaling(STATS, direction=1 if self._is_weak else -1)]
        for scalings in (singles, together):
            for factor in _FACTORS:
                found = [
                    self._least(scaling, most=factor)
                    for scaling in scalings
                    if self._crosses(scaling.applied(self._hero, factor))
                ]
                yield from sorted(found, key=self._size_of_change)

    def _crosses(self, sheet: Hero) -> bool:
        return self.depth(sheet) >= _MARGIN

    def _least(self, scaling: _Scaling, most: float) -> Hero:
        """The sheet with the least factor that crosses the line, by bisection."""
        factors = [most ** (notch / _NOTCHES) for notch in range(1, _NOTCHES + 1)]
        sheets = [scaling.applied(self._hero, factor) for factor in factors]
        return sheets[bisect_left(sheets, True, key=self._crosses)]

    def _size_of_change(self, sheet: Hero) -> float:
        """The sum of the logarithms of its factors. A stat of 0 counts as a half."""
        pairs = [(getattr(self._hero, stat), getattr(sheet, stat)) for stat in STATS]
        return sum(abs(math.log(max(new, 0.5) / max(old, 0.5))) for old, new in pairs)
