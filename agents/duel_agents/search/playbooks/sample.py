"""A sample of states, and the tests that split it best.

As in histogram-based decision trees, each feature is cut into bins once. The best threshold for any
gains is then found in one pass over the states.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A term is something that a test reads, such as `mana` or `opponent_life`. A test compares one
term, or the difference of two, with a number. The gains are the caller's: for each state, what is
won if a line applies there.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from duel_env import Chain
from duel_env.common.arrays import Bools, Floats, Ints, Records
from duel_env.duel.playbooks.conditions import TERMS, ZERO, Condition
from duel_env.duel.playbooks.playbook import Line
from duel_env.jit.compiling import kernel

_BINS = 48
_NO_FEATURE = -1
_ROUNDING = 1e-12


class _Feature(NamedTuple):
    """What a test may measure: a term, or one term minus another."""

    term: str
    minus: str | None = None


_FEATURES = (
    *(_Feature(term) for term in TERMS if term != "stunned"),  # A stunned hero has no choice.
    _Feature("life", minus="opponent_life"),
    _Feature("mana", minus="opponent_mana"),
    _Feature("mana", minus="opponent_life"),
    _Feature("opponent_mana", minus="life"),
)


class Sample:
    """States of fights, with each feature that varies among them cut into bins.

    Args:
        fighters: The `[state, seat]` records, with the hero in seat 0.
    """

    def __init__(self, fighters: Records) -> None:
        self.fighters = fighters
        self._terms = terms_in(fighters)
        self._features: list[_Feature] = []
        self._floors: list[Ints] = []  # For each feature, the least value of each bin.
        bins = []
        for feature in _FEATURES:
            values = self._measured_by(Condition(feature.term, "=", 0, feature.minus))
            floors = _bin_floors(values)
            if len(floors) > 1:
                self._features.append(feature)
                self._floors.append(floors)
                bins.append(np.searchsorted(floors, values, side="right") - 1)
        by_feature = np.array(bins, np.uint8).reshape(len(bins), len(fighters))
        self._bins = by_feature.T.copy()  # [state, feature]
        self._bin_counts = np.array([len(floors) for floors in self._floors], np.int64)
        self._passing: dict[Condition, Bools] = {}

    def passing(self, tests: Sequence[Condition]) -> Bools:
        """For each state, whether all the tests hold in it."""
        passing = np.ones(len(self.fighters), np.bool_)
        for test in tests:
            if test not in self._passing:
                values = self._measured_by(test)
                span = test.span
                self._passing[test] = (span.low <= values) & (values <= span.high)
            passing &= self._passing[test]
        return passing

    def reaching(self, lines: Sequence[Line]) -> Bools:
        """For each state, whether none of `lines` applies, so that a line below them is reached."""
        reaching = np.ones(len(self.fighters), np.bool_)
        for line in lines:
            reaching &= ~self.passing(line.tests)
        return reaching

    def played_values(self, lines: Sequence[Line], values: Callable[[Chain], Floats]) -> Floats:
        """For each state, what `values` gives there for the chain that `lines` play there."""
        played = values(lines[-1].chain)
        for tests, chain in reversed(lines[:-1]):
            played = np.where(self.passing(tests), values(chain), played)
        return played

    def best_test(self, gains: Floats, beside: Sequence[Condition] = ()) -> Condition:
        """The test that maximises the sum of `gains` where it and those `beside` it all hold."""
        histograms = np.zeros((len(self._features), _BINS + 1))
        passing = self.passing(beside)
        feature, cut, above = _best_cut(self._bins, self._bin_counts, gains, passing, histograms)
        return self._test(feature, cut, above=above)

    def random_test(self, generator: np.random.Generator) -> Condition:
        """A random test, whose boundary goes through a state of the sample."""
        if not self._features:
            return self._test(_NO_FEATURE, cut=0, above=True)
        feature = int(generator.integers(len(self._features)))
        above = generator.random() < 0.5
        state_bin = int(generator.choice(self._bins[:, feature]))
        cut = state_bin if above else state_bin + 1
        cut = min(max(cut, 1), self._bin_counts[feature] - 1)
        return self._test(feature, cut, above=above)

    def _measured_by(self, test: Condition) -> Ints:
        """In each state, the term or the difference of terms that the test compares."""
        left, right, _, _ = test.span
        values: Ints = self._terms[left] - self._terms[right]
        return values

    def _test(self, feature: int, cut: int, *, above: bool) -> Condition:
        """The test that holds from bin number `cut` up, or else in the bins below that one."""
        if feature == _NO_FEATURE:  # Nothing varies in the sample, so any test will do.
            return Condition("mana", ">=", 1)
        term, minus = self._features[feature]
        floor = int(self._floors[feature][cut])
        if above:
            return Condition(term, ">=", floor, minus)
        return Condition(term, "<=", floor - 1, minus)


def terms_in(fighters: Records) -> Ints:
    """The `[term, state]` values of all that a playbook can test, with a last row of zeros."""
    terms = np.zeros((ZERO + 1, len(fighters)), np.int32)
    for row, term in enumerate(TERMS):
        seat = 1 if term.startswith("opponent_") else 0
        terms[row] = fighters[term.removeprefix("opponent_")][:, seat]
    return terms


def _bin_floors(values: Ints) -> Ints:
    """The least value of each bin: one for every value if they are few, and else quantiles."""
    if not len(values):
        return values
    if np.ptp(values) < _BINS:
        return np.arange(values.min(), values.max() + 1)
    ranks = np.linspace(0, len(values) - 1, _BINS).astype(int)
    return np.unique(np.sort(values)[ranks])


@kernel
def _best_cut(
    bins: Ints, bin_counts: Ints, gains: Floats, passing: Bools, histograms: Floats
) -> tuple[int, int, bool]:
    """The feature, its first bin above the cut, and whether the side above it gains the more."""
    total = 0.0
    for state in range(len(gains)):
        if passing[state] & (gains[state] != 0):
            total += gains[state]
            for feature in range(len(bin_counts)):
                histograms[feature, bins[state, feature]] += gains[state]

    best = _NO_FEATURE, 0, True
    best_gain = -np.inf
    for feature in range(len(bin_counts)):
        below = 0.0
        for cut in range(1, bin_counts[feature]):
            below += histograms[feature, cut - 1]
            above = total - below
            if max(below, above) > best_gain + _ROUNDING:
                best = feature, cut, above > below
                best_gain = max(below, above)
    return best
