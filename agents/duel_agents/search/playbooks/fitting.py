"""Edits of a playbook whose tests are fitted, greedily, to what each move gains in each state.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A line is some tests, such as `mana >= 4`, and a chain to play: fixed probabilities for the
four moves. An edit is a changed copy of the lines.

Tests are chosen one at a time, as the splits of a decision tree are. No fights are played here. An
edit's promise is its estimated gain, less penalties for overfitting and for complexity, and the
caller tries the most promising in real fights.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duel_agents.search.playbooks.edits import (
    Lines,
    complexity,
    inserted,
    removed,
    replaced,
    without_line,
)
from duel_agents.search.playbooks.sample import Sample
from duel_agents.search.playbooks.settings import STEP
from duel_env import Chain
from duel_env.common.arrays import Floats
from duel_env.duel.playbooks.conditions import Condition
from duel_env.duel.playbooks.playbook import Line


class Evidence(NamedTuple):
    """What lines are fitted to."""

    sample: Sample
    gains: Callable[[Chain], Floats]  # Of playing a chain, in each state of the sample.
    chains: Sequence[Chain]  # Those worth fitting a line for.
    repeats: Floats | float  # The turns that each state stands for.


def fitted_edits(
    lines: Lines,
    evidence: Evidence,
    generator: np.random.Generator,
    *,
    most_lines: int,
    price: float,
) -> list[Lines]:
    """Fit the tests of each line again, and fit new lines at random places.

    Args:
        lines: The playbook to edit.
        evidence: The states, and what a chain gains in each.
        generator: Draws the new lines' chains, places and first tests.
        most_lines: The most lines that an edit may have.
        price: What an edit must gain for each unit of its `complexity`.

    Returns:
        The edits, the most promising first.
    """
    sample = evidence.sample
    present = sample.played_values(lines, evidence.gains)
    promises: dict[Lines, float] = {}

    def fit(line: Line, place: int, rest: Lines) -> None:
        """Put the line at `place` among `rest`, with tests that are fitted from its own."""
        without = sample.played_values(rest, evidence.gains)
        gains = (evidence.gains(line.chain) - without) * sample.reaching(rest[:place])
        for tests in _fit_tests(sample, gains, line.tests):
            edit = inserted(rest, place, Line(tests, line.chain))
            change = without + gains * sample.passing(tests) - present
            # Not a dot product, for which BLAS would wake threads that compete with ours.
            error = float((change**2 / evidence.repeats).sum()) ** 0.5
            overfit = STEP.overfit * len(tests) * error
            promises[edit] = float(change.sum()) - overfit - price * complexity(edit)

    for place, line in enumerate(lines[:-1]):
        fit(line, place, without_line(lines, place))
    if most_lines > 1:
        for _ in range(STEP.new_lines):
            rest = _with_room(lines, most_lines, generator)
            line = _random_line(evidence, generator)
            fit(line, int(generator.integers(len(rest))), rest)
    promises.pop(lines, None)
    return sorted(promises, key=lambda edit: -promises[edit])


def _with_room(lines: Lines, most_lines: int, generator: np.random.Generator) -> Lines:
    """The lines that a new one joins: one is dropped if they are full, and at times anyway."""
    is_full = len(lines) >= most_lines
    if is_full or (len(lines) > 1 and generator.random() < STEP.replacing_chance):
        return without_line(lines, int(generator.integers(len(lines))))
    return lines


def _random_line(evidence: Evidence, generator: np.random.Generator) -> Line:
    """A line for a fit to start from, with one test or none."""
    has_test = generator.random() < STEP.random_test_chance
    tests = (evidence.sample.random_test(generator),) if has_test else ()
    return Line(tests, evidence.chains[int(generator.integers(len(evidence.chains)))])


def _fit_tests(
    sample: Sample, gains: Floats, tests: tuple[Condition, ...]
) -> Iterator[tuple[Condition, ...]]:
    """Each of `tests` is fitted again beside the others. Then more are added, one at a time."""

    def refitted(tests: tuple[Condition, ...], index: int) -> tuple[Condition, ...]:
        return replaced(tests, index, sample.best_test(gains, beside=removed(tests, index)))

    for index in range(len(tests)):
        yield refitted(tests, index)
    while len(tests) < STEP.most_tests:
        tests = (*tests, sample.best_test(gains, beside=tests))
        yield tests
        if len(tests) > 1:
            tests = refitted(tests, index=0)
            yield tests
