"""A playbook's neighbours: those that a sample points to, those tried blindly, and plainer ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.fitting import Sample
from duel_env import Chain
from duel_env.common.arrays import Bools, Floats
from duel_env.duel.chain import plain_chain
from duel_env.duel.playbooks.conditions import Condition
from duel_env.duel.playbooks.playbook import Line
from duel_env.parsing.fields import LARGEST_STAT

Lines: TypeAlias = tuple[Line, ...]

MOST_TESTS = 3

_NEW_LINES = 24  # Fitted in one go.
_LUCK = 0.5  # Standard errors that one more test gains in a sample, by chance.
_NUDGE = 0.15  # The most that a number changes by, beside one point.
_MIXES = (0.05, 0.15, 0.35)
_BLIND_EDITS = {"nudge": 0.35, "drop": 0.15, "move": 0.1, "play": 0.1, "mix": 0.15, "add": 0.15}


class Evidence(NamedTuple):
    sample: Sample
    gains: Callable[[Chain], Floats]  # Of playing a chain, in each state.
    plays: Sequence[Chain]  # Those worth fitting a line for.
    repeats: Floats | float  # The turns that each state stands for.


def complexity(lines: Lines) -> float:
    """How much there is to read, in tests."""
    tests = [test for line in lines for test in line.tests]
    return sum(map(_weight, tests)) + sum(1.5 * len(line.chain.links) - 0.5 for line in lines)


def _weight(test: Condition) -> float:
    digits = len(str(abs(test.number)).rstrip("0")) if abs(test.number) > 99 else 1
    number = 0 if test.number in plain_numbers(test) else 0.05 * digits + 0.25 * bool(test.other)
    return 1 + 0.1 * bool(test.other) + number


def plain_numbers(test: Condition) -> tuple[int, ...]:
    """The numbers of a test that need no digits to say: none, some, less and more."""
    if test.other:
        return 0, 1 if test.operator == ">=" else -1
    return (int(test.operator == ">="),)


def fitted_edits(
    lines: Lines, evidence: Evidence, most_lines: int, price: float, generator: np.random.Generator
) -> list[Lines]:
    """The most promising first."""
    sample, promised = evidence.sample, dict[Lines, float]()
    present = sample.by_line(lines, evidence.gains)

    def offer(rest: Lines, place: int, chain: Chain, starts: Sequence[Sequence[Condition]]) -> None:
        """`rest` with a new line at `place`, whose tests are fitted from each of `starts`."""
        without = sample.by_line(rest, evidence.gains)
        gains = (evidence.gains(chain) - without) * _reaching(rest[:place], sample)
        for start in starts:
            for tests in _fit_tests(sample, gains, start):
                edited = (*rest[:place], Line(tests, chain), *rest[place:])
                change = without + gains * sample.passing(tests) - present
                # Not a dot product, for which BLAS would wake threads that fight with ours.
                luck = _LUCK * len(tests) * float((change**2 / evidence.repeats).sum()) ** 0.5
                promised[edited] = float(change.sum()) - luck - price * complexity(edited)

    for place, line in enumerate(lines[:-1]):
        offer(_without(lines, place), place, line.chain, [line.tests])
    for _ in range(_NEW_LINES if most_lines > 1 else 0):
        rest = lines
        if len(lines) >= most_lines or (len(lines) > 1 and generator.random() < 0.25):
            rest = _without(lines, int(generator.integers(len(lines))))
        start = [sample.any_test(generator)] if generator.random() < 0.6 else []
        chain = evidence.plays[int(generator.integers(len(evidence.plays)))]
        offer(rest, int(generator.integers(len(rest))), chain, [start])
    promised.pop(lines, None)
    return sorted(promised, key=lambda edited: -promised[edited])


def blind_edit(
    lines: Lines, sample: Sample, most_lines: int, generator: np.random.Generator
) -> Lines:
    """A random edit, for what a sample cannot show, such as a fight that goes somewhere new."""
    place = int(generator.integers(len(lines)))
    (tests, chain), move = lines[place], int(generator.integers(len(SINGLE_MOVES)))
    kind = generator.choice(list(_BLIND_EDITS), p=list(_BLIND_EDITS.values()))
    if kind == "nudge" and tests:
        index = int(generator.integers(len(tests)))
        step = 1 + int(abs(tests[index].number) * _NUDGE * generator.random())
        number = _in_range(tests[index].number + step * generator.choice((-1, 1)))
        nudged = (*tests[:index], tests[index]._replace(number=number), *tests[index + 1 :])
        return replaced(lines, place, Line(nudged, chain))
    if kind == "drop":
        plainer = list(plainer_edits(lines)) or [lines]
        return plainer[generator.integers(len(plainer))]
    if kind == "move" and tests:
        rest, other = _without(lines, place), int(generator.integers(len(lines) - 1))
        return (*rest[:other], lines[place], *rest[other:])
    if kind == "play":
        return replaced(lines, place, Line(tests, SINGLE_MOVES[move]))
    if kind == "mix" or most_lines == 1:
        shift = generator.choice(_MIXES) * generator.choice((-1, 1) if chain.links[1:] else (1,))
        shares = np.maximum(np.array(chain.distribution) * (1 - shift) + shift * CERTAIN[move], 0)
        return replaced(lines, place, Line(tests, plain_chain(shares)))
    rest = lines if len(lines) < most_lines else _without(lines, place)
    new = tuple(sample.any_test(generator) for _ in range(generator.integers(1, 3)))
    place = int(generator.integers(len(rest)))
    return (*rest[:place], Line(new, SINGLE_MOVES[move]), *rest[place:])


def plainer_edits(lines: Lines) -> Iterator[Lines]:
    """The playbook without one line, one test or one link, in every way."""
    yield from shorter_edits(lines)
    for place, (tests, chain) in enumerate(lines):
        for index in range(len(tests) if len(tests) > 1 else 0):
            yield replaced(lines, place, Line((*tests[:index], *tests[index + 1 :]), chain))
        for move, _ in chain.links if len(chain.links) > 1 else ():
            shares = np.array(chain.distribution) * (1 - CERTAIN[move])
            if shares.any():
                yield replaced(lines, place, Line(tests, plain_chain(shares)))
        if len(tests) == 1 and place < len(lines) - 2:
            yield (*lines[:place], Line((), chain))


def reordered_edits(lines: Lines) -> Iterator[Lines]:
    """The playbook with one line moved, or with `else` and the line above it exchanged."""
    for place, line in enumerate(lines[:-1]):
        rest = _without(lines, place)
        yield from ((*rest[:other], line, *rest[other:]) for other in range(len(rest)))
    if len(lines) > 1 and len(lines[-2].tests) == 1:
        [(term, operator, number, other)], rest = lines[-2].tests, _without(lines, len(lines) - 1)
        turned = ("<=", number - 1) if operator == ">=" else (">=", number + 1)
        line = Line((Condition(term, turned[0], _in_range(turned[1]), other),), lines[-1].chain)
        yield from ((*rest[:place], line, *rest[place:]) for place in range(len(rest)))


def shorter_edits(lines: Lines) -> list[Lines]:
    """The playbook without each line in turn. Without `else`, the line above takes its turns."""
    return [_without(lines, place) for place in range(len(lines) if len(lines) > 1 else 0)]


def _fit_tests(
    sample: Sample, gains: Floats, start: Sequence[Condition]
) -> Iterator[tuple[Condition, ...]]:
    """Each test is fitted again beside the others, and then one more is added, up to the limit."""
    tests = list(start)
    if len(tests) > 1:
        for index in range(len(tests)):
            others = [*tests[:index], *tests[index + 1 :]]
            yield (*others[:index], sample.best_test(gains, others)[0], *others[index:])
    elif tests:
        yield (sample.best_test(gains)[0],)
    while len(tests) < MOST_TESTS:
        tests.append(sample.best_test(gains, tests)[0])
        yield tuple(tests)
        if len(tests) > 1:
            tests[0] = sample.best_test(gains, tests[1:])[0]
            yield tuple(tests)


def _in_range(number: int) -> int:
    return int(np.clip(number, -LARGEST_STAT, LARGEST_STAT))


def _reaching(above: Lines, sample: Sample) -> Bools:
    reaching = sample.passing(())
    for line in above:
        reaching &= ~sample.passing(line.tests)
    return reaching


def _without(lines: Lines, place: int) -> Lines:
    *rest, last = (*lines[:place], *lines[place + 1 :])
    return (*rest, Line((), last.chain))


def replaced(lines: Lines, place: int, line: Line) -> Lines:
    return (*lines[:place], line, *lines[place + 1 :])
