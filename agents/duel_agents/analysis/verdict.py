"""Which heroes are too strong or too weak, and the smallest change that brings each into line."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from duel_agents.analysis.field import Field
from duel_agents.reports.words import shift, wins
from duel_agents.scores import Score
from duel_env import Hero
from duel_env.common.language import N_, tr
from duel_env.duel.changes import in_words, least_of, with_stat
from duel_env.duel.hero import STATS
from duel_env.parsing.fields import LARGEST_STAT

IN_LINE = 0.4, 0.6  # A hero's score against all the others, as written.
TOO_STRONG, TOO_WEAK = N_("too strong"), N_("too weak")

_MARGIN = 0.01  # A change aims this far inside, so that other fights find it inside too.
_TRIAL_SHARE = 0.1
_FACTORS = (1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100)  # The sizes of change that are tried, in turn.
_NOTCHES = 64  # Between no change and one of those.


@dataclass(frozen=True)
class Outlier:
    """A hero that is clearly out of line. `fixed` is its sheet after the smallest change found."""

    hero: Hero
    result: Score
    fixed: Hero | None = None
    fixed_result: Score | None = None

    @property
    def verdict(self) -> str:
        return TOO_STRONG if self.result.score > IN_LINE[1] else TOO_WEAK

    @property
    def change(self) -> str | None:
        if self.fixed is None:
            return None
        is_chain = self.fixed.behaviour != self.hero.behaviour
        return (
            tr("the chain {chain}", chain=self.fixed.behaviour)
            if is_chain
            else in_words(self.hero, self.fixed)
        )

    @property
    def cells(self) -> list[str]:
        after = self.fixed_result
        won = wins(self.result) if after is None else shift(self.result, after)
        return [self.hero.name, tr(self.verdict), self.change or tr("none found"), won]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.hero.name,
            "verdict": self.verdict,
            **self.result.to_json(),
            "change": self.change,
            "hero": self.fixed and self.fixed.to_mapping(),
            "after": self.fixed_result and self.fixed_result.to_json(),
        }


class _Dial(NamedTuple):
    """Stats that are scaled together, up or down."""

    stats: Sequence[str]
    direction: int

    def turned(self, hero: Hero, factor: float) -> Hero:
        for stat in self.stats:
            scaled = round(getattr(hero, stat) * factor**self.direction)
            hero = with_stat(hero, stat, min(LARGEST_STAT, max(least_of(stat), scaled)))
        return hero


def is_out_of_line(score: Score) -> bool:
    return score.side_of(IN_LINE[0]) < 0 or score.side_of(IN_LINE[1]) > 0


def is_borderline(score: Score) -> bool:
    return not all(map(score.side_of, IN_LINE))


def bring_into_line(field: Field, outlier: Outlier, best: Hero | None) -> Outlier:
    """A better chain changes no stat, and is tried first: `best` has it, if it is known.

    Then comes one stat, by the least share; and if none will do, all the stats together.
    """
    trials, hero = field.on_other_dice("fix"), outlier.hero
    is_weak, known = outlier.result.score < IN_LINE[0], dict[Hero, float]()

    def past_the_line(sheet: Hero) -> float:
        if sheet not in known:
            score = trials.score(sheet, _TRIAL_SHARE).result.score
            known[sheet] = score - IN_LINE[0] if is_weak else IN_LINE[1] - score
        return known[sheet]

    def candidates() -> Iterator[Hero]:
        if is_weak:
            yield best or field.best(hero)
        # Both ways, since with Law of the Weakest less is more.
        singles = [_Dial([stat], direction) for stat in STATS for direction in (1, -1)]
        for dials in (singles, [_Dial(STATS, 1 if is_weak else -1)]):
            for factor in _FACTORS:
                reaching = [d for d in dials if past_the_line(d.turned(hero, factor)) >= _MARGIN]
                found = [least(dial, factor) for dial in reaching]
                yield from sorted(found, key=lambda sheet: _size(hero, sheet))

    def least(dial: _Dial, most: float) -> Hero:
        sheets = [dial.turned(hero, most ** (n / _NOTCHES)) for n in range(1, _NOTCHES + 1)]
        return sheets[bisect_left(sheets, True, key=lambda each: past_the_line(each) >= _MARGIN)]

    for sheet in candidates():
        if _MARGIN <= past_the_line(sheet) <= IN_LINE[1] - IN_LINE[0] - _MARGIN:
            return replace(outlier, fixed=sheet, fixed_result=field.score(sheet).result)
    return outlier


def _size(before: Hero, after: Hero) -> float:
    pairs = ((getattr(before, stat), getattr(after, stat)) for stat in STATS)
    return sum(abs(math.log(max(new, 0.5) / max(old, 0.5))) for old, new in pairs)
