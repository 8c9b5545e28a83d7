"""The tests that best cut a sample of states, given what a line would gain in each."""

from collections.abc import Callable, Sequence

import numpy as np

from duel_env import Chain
from duel_env.common.arrays import Bools, Floats, Ints, Records
from duel_env.duel.playbooks.conditions import TERMS, ZERO, Condition
from duel_env.duel.playbooks.playbook import Line
from duel_env.jit.compiling import kernel

_BINS = 48
_COMPARED = (
    ("life", "opponent_life"),
    ("mana", "opponent_mana"),
    ("mana", "opponent_life"),
    ("opponent_mana", "life"),
)
# What a test may measure: a term, or one term minus another. A stunned hero has no choice.
_GAUGES = (*((term, None) for term in TERMS if term != "stunned"), *_COMPARED)


class Sample:
    """States, with each gauge cut into bins."""

    def __init__(self, fighters: Records) -> None:
        self.fighters = fighters
        self._terms = terms_in(fighters)
        self._gauges, self._floors, bins = [], [], []
        for term, other in _GAUGES:
            left, right, *_ = Condition(term, "=", 0, other).span
            values = self._terms[left] - self._terms[right]
            if len(floors := _floors_of(values)) > 1:
                self._gauges.append((term, other))
                self._floors.append(floors)
                bins.append(np.searchsorted(floors, values, side="right") - 1)
        self._bins = np.array(bins, np.uint8).reshape(len(bins), len(fighters)).T.copy()
        self._sizes = np.array([len(floors) for floors in self._floors], np.int64)
        self._passing: dict[Condition, Bools] = {}

    def passing(self, tests: Sequence[Condition]) -> Bools:
        passing = np.ones(len(self.fighters), np.bool_)
        for test in tests:
            if test not in self._passing:
                left, right, low, high = test.span
                gap = self._terms[left] - self._terms[right]
                self._passing[test] = (low <= gap) & (gap <= high)
            passing &= self._passing[test]
        return passing

    def by_line(self, lines: Sequence[Line], values: Callable[[Chain], Floats]) -> Floats:
        """In each state, the value of the chain that `lines` play there."""
        found = values(lines[-1].chain)
        for tests, chain in lines[-2::-1]:
            found = np.where(self.passing(tests), values(chain), found)
        return found

    def best_test(self, gains: Floats, tests: Sequence[Condition] = ()) -> tuple[Condition, float]:
        """The one to add to `tests`, and the sum of `gains` where they all pass."""
        sums = np.zeros((len(self._gauges), _BINS + 1))
        gauge, cut, above, total = _best_cut(
            self._bins, self._sizes, gains, self.passing(tests), sums
        )
        return self._test(gauge, cut, above), total

    def any_test(self, generator: np.random.Generator) -> Condition:
        """A random test, whose boundary goes through a state of the sample."""
        if not self._gauges:
            return self._test(-1, 0, True)
        gauge, above = int(generator.integers(len(self._gauges))), generator.random() < 0.5
        cut = int(generator.choice(self._bins[:, gauge])) + (not above)
        return self._test(gauge, min(max(cut, 1), self._sizes[gauge] - 1), above)

    def _test(self, gauge: int, cut: int, above: bool) -> Condition:
        if gauge < 0:  # Nothing varies in the sample.
            return Condition("mana", ">=", 1)
        (term, other), floor = self._gauges[gauge], int(self._floors[gauge][cut])
        return (
            Condition(term, ">=", floor, other)
            if above
            else Condition(term, "<=", floor - 1, other)
        )


def terms_in(fighters: Records) -> Ints:
    """`[term, state]`, with a last row of zeros."""
    terms = np.zeros((ZERO + 1, len(fighters)), np.int32)
    for row, term in zip(terms, TERMS, strict=False):
        row[:] = fighters[term.removeprefix("opponent_")][:, int(term.startswith("opponent_"))]
    return terms


def _floors_of(values: Ints) -> Ints:
    """The least value of each bin: every value has its own, where they are few enough."""
    if not len(values):
        return values
    if np.ptp(values) < _BINS:
        return np.arange(values.min(), values.max() + 1)
    return np.unique(np.sort(values)[np.linspace(0, len(values) - 1, _BINS).astype(int)])


@kernel
def _best_cut(
    bins: Ints, sizes: Ints, gains: Floats, passing: Bools, sums: Floats
) -> tuple[int, int, bool, float]:
    """The gauge, its first bin above the cut, the side to keep, and that side's sum."""
    total = 0.0
    for state in range(len(gains)):
        if passing[state] & (gains[state] != 0):
            total += gains[state]
            for gauge in range(len(sizes)):
                sums[gauge, bins[state, gauge]] += gains[state]
    best = -1, 0, True, -np.inf
    for gauge in range(len(sizes)):
        below = 0.0
        for cut in range(1, sizes[gauge]):
            below += sums[gauge, cut - 1]
            if max(below, total - below) > best[3] + 1e-12:
                best = gauge, cut, total - below > below, max(below, total - below)
    return best
