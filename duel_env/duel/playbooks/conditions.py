"""The tests of a playbook's lines, and telling which lines no fight can reach."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duel_env.common.arrays import Ints
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.language import tr
from duel_env.duel.engine.fighter import STUN_LIMIT
from duel_env.duel.engine.observations import OBSERVATION_NAMES
from duel_env.duel.hero import Hero
from duel_env.parsing.fields import LARGEST_STAT

TERMS = OBSERVATION_NAMES["basic"]
ZERO = len(TERMS)  # The term that a plain number is measured from.
FAR = 4 * LARGEST_STAT  # No two terms are this far apart.

# What each operator allows of the left side minus the right.
_SPANS = {"<=": (-FAR, 0), ">=": (0, FAR), "=": (0, 0), "<": (-FAR, -1), ">": (1, FAR)}
_MOST_CASES = 1_000  # Looked into for one line. Past that, it gets the benefit of the doubt.


class Span(NamedTuple):
    """`low <= terms[left] - terms[right] <= high`."""

    left: int
    right: int
    low: int
    high: int


class Condition(NamedTuple):
    """`term operator number`, or `term operator other + number`."""

    term: str
    operator: str
    number: int
    other: str | None = None

    def checked(self) -> "Condition":
        for term in (self.term, self.term if self.other is None else self.other):
            require_choice("term", term, TERMS)
        require_choice("operator", self.operator, _SPANS)
        number = require_whole(tr("a test's number"), self.number, -LARGEST_STAT, LARGEST_STAT)
        return self._replace(number=number)

    @property
    def span(self) -> Span:
        low, high = _SPANS[self.operator]
        right = ZERO if self.other is None else TERMS.index(self.other)
        return Span(TERMS.index(self.term), right, low + self.number, high + self.number)

    def __str__(self) -> str:
        offset = f" {'+' if self.number > 0 else '-'} {abs(self.number)}" if self.number else ""
        right = self.number if self.other is None else self.other + offset
        return f"{self.term} {self.operator} {right}"


def dead_lines(
    lines: Sequence[Sequence[Condition]], heroes: Sequence[Hero] = ()
) -> Iterator[tuple[int, str]]:
    """Each line that can never choose a move, and why: for two `heroes`, or for any."""
    anywhere = _ranges(heroes)
    free = _within(anywhere, [Condition("stunned", "=", 0).span])
    spans = [[test.span for test in tests] for tests in lines]
    for index, own in enumerate(spans):
        if _within(anywhere, own) is None:
            yield index, tr("no state passes its tests")
        elif free is None or (region := _within(free, own)) is None:
            yield index, tr("a stunned hero has no move to choose")
        elif not _has_room(region, spans[:index]):
            yield index, tr("the lines above take all its turns")


def _ranges(heroes: Sequence[Hero]) -> Ints:
    """A region of states, as the most that each term can exceed each other by."""
    tops = [(hero.hp, hero.max_mana) for hero in heroes] or [(LARGEST_STAT, LARGEST_STAT)] * 2
    highs = [*(high for top in tops for high in (*top, STUN_LIMIT - 1, 1)), 0]
    lows = [*(int(term.endswith("life")) for term in TERMS), 0]
    return np.asarray(np.subtract.outer(highs, lows) * (1 - np.eye(len(highs), dtype=np.int64)))


def _within(region: Ints, spans: Sequence[Span]) -> Ints | None:
    """The part of `region` that passes every test, if any does."""
    for left, right, low, high in spans:
        for one, other, most in ((left, right, high), (right, left, -low)):
            if most + region[other, one] < 0:
                return None
            if most < region[one, other]:
                region = np.minimum(region, region[:, one, None] + most + region[other])
    return region


def _has_room(region: Ints, above: Sequence[Sequence[Span]]) -> bool:
    """Whether some state of `region` fails a test of each line `above`."""
    cases = [(region, 0)]
    for _ in range(_MOST_CASES):
        if not cases:
            return False
        region, line = cases.pop()
        if line == len(above):
            break
        if _within(region, above[line]) is None:
            cases.append((region, line + 1))
            continue
        for passed, test in enumerate(above[line]):
            under = (-2 * FAR, test.low - 1)
            over = (test.high + 1, 2 * FAR)
            for failing in (Span(*test[:2], *under), Span(*test[:2], *over)):
                if (part := _within(region, [failing, *above[line][:passed]])) is not None:
                    cases.append((part, line + 1))
    return True
