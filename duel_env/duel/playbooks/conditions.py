"""The tests in a playbook's lines, and finding the lines that can never play.

A *playbook* is a list of if/else lines that chooses a hero's move. Each test compares a *term*,
such as `life` or `opponent_mana`, with a number, or with another term plus a number. So every test
is a difference constraint, `low <= left - right <= high`, which this file calls a `Span`. A plain
number is measured from an extra term that is always 0.

A set of states is a *region*, held as a difference bound matrix (DBM): `region[i, j]` is the most
by which term `i` can exceed term `j`. A line is *dead* if no state passes its tests without being
taken by a line above it.
"""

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
# The most regions that are examined for one line. Past that, the line is assumed to be reachable.
_MOST_CASES = 1_000


class Span(NamedTuple):
    """The constraint `low <= terms[left] - terms[right] <= high`, on indices into `TERMS`."""

    left: int
    right: int
    low: int
    high: int


class Condition(NamedTuple):
    """One test: `term operator number`, or `term operator other + number`.

    Attributes:
        term: The name of the left side, such as "mana" or "opponent_life".
        operator: "<=", ">=", "=", "<" or ">".
        number: The right side, or what is added to `other`.
        other: The name of a term on the right side, if there is one.
    """

    term: str
    operator: str
    number: int
    other: str | None = None

    def checked(self) -> "Condition":
        """The test with its number as a plain int. Raises InputError if any part is not valid."""
        require_choice("term", self.term, TERMS)
        if self.other is not None:
            require_choice("term", self.other, TERMS)
        require_choice("operator", self.operator, _SPANS)
        number = require_whole(tr("a test's number"), self.number, -LARGEST_STAT, LARGEST_STAT)
        return self._replace(number=number)

    @property
    def span(self) -> Span:
        """The test as a difference constraint."""
        low, high = _SPANS[self.operator]
        right = ZERO if self.other is None else TERMS.index(self.other)
        return Span(TERMS.index(self.term), right, low + self.number, high + self.number)

    def __str__(self) -> str:
        if self.other is None:
            right = str(self.number)
        elif self.number > 0:
            right = f"{self.other} + {self.number}"
        elif self.number < 0:
            right = f"{self.other} - {-self.number}"
        else:
            right = self.other
        return f"{self.term} {self.operator} {right}"


def dead_lines(
    lines: Sequence[Sequence[Condition]], heroes: Sequence[Hero] = ()
) -> Iterator[tuple[int, str]]:
    """Find the lines that can never choose a move.

    Args:
        lines: The tests of each line, from the top.
        heroes: The hero and its opponent, whose stats bound the terms. By default, any heroes.

    Yields:
        The index of each such line, and the reason in words.
    """
    all_states = _all_states(heroes)
    not_stunned = _intersect(all_states, [Condition("stunned", "=", number=0).span])
    spans = [[test.span for test in tests] for tests in lines]
    for index, line in enumerate(spans):
        if _intersect(all_states, line) is None:
            yield index, tr("no state passes its tests")
            continue
        region = None if not_stunned is None else _intersect(not_stunned, line)
        if region is None:
            yield index, tr("a stunned hero has no move to choose")
        elif not _has_room(region, spans[:index]):
            yield index, tr("the lines above take all its turns")


def _all_states(heroes: Sequence[Hero]) -> Ints:
    """The region of every state in which both heroes are alive."""
    limits = [(hero.hp, hero.max_mana) for hero in heroes] or [(LARGEST_STAT, LARGEST_STAT)] * 2
    highs = []
    for hp, max_mana in limits:
        highs += [hp, max_mana, STUN_LIMIT - 1, 1]  # Life, mana, stun points and stunned.
    lows = [1 if term.endswith("life") else 0 for term in TERMS]
    # The term `ZERO` comes last.
    highs.append(0)
    lows.append(0)
    region: Ints = np.subtract.outer(highs, lows)
    np.fill_diagonal(region, 0)
    return region


def _intersect(region: Ints, spans: Sequence[Span]) -> Ints | None:
    """The part of `region` that meets every constraint, or None if it is empty."""
    for left, right, low, high in spans:
        # A span is two upper bounds, each of the form `one - other <= most`.
        for one, other, most in ((left, right, high), (right, left, -low)):
            if most + region[other, one] < 0:  # A negative cycle: the bounds contradict each other.
                return None
            if most < region[one, other]:
                # Tighten every bound that the new one implies, as in a step of Floyd-Warshall.
                region = np.minimum(region, region[:, one, None] + most + region[other])
    return region


def _has_room(region: Ints, above: Sequence[Sequence[Span]]) -> bool:
    """Whether some state of `region` fails a test of each line `above`, by depth-first search."""
    cases = [(region, 0)]  # Each is a region, and the number of lines that it has got past.
    for _ in range(_MOST_CASES):
        if not cases:
            return False
        region, line = cases.pop()
        if line == len(above):
            return True
        for part in _parts_that_fail(region, above[line]):
            cases.append((part, line + 1))
    return True


def _parts_that_fail(region: Ints, tests: Sequence[Span]) -> Iterator[Ints]:
    """Disjoint regions that cover the states of `region` in which one of the tests fails."""
    if _intersect(region, tests) is None:
        yield region
        return
    # Split by the first test that fails, and by the side on which it fails.
    for index, test in enumerate(tests):
        too_low = Span(test.left, test.right, low=-2 * FAR, high=test.low - 1)
        too_high = Span(test.left, test.right, low=test.high + 1, high=2 * FAR)
        for failing in (too_low, too_high):
            part = _intersect(region, [failing, *tests[:index]])
            if part is not None:
                yield part
