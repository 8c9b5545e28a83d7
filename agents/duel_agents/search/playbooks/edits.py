"""The neighbours of a playbook in the local search, and a measure of its complexity.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A line is some tests, such as `mana >= 4`, and a chain to play: fixed probabilities for the
four moves. A chain has a link for each move that it uses, and one with several is a mix. A term is
something that a test reads, such as `mana`.

An edit is a whole new tuple of lines, the last of which is `else` and has no tests. Edits make a
playbook plainer, reorder it, or change it at random.
"""

from collections.abc import Iterator
from typing import TypeAlias, TypeVar

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.sample import Sample
from duel_agents.search.playbooks.settings import STEP
from duel_env import Chain
from duel_env.duel.chain import plain_chain
from duel_env.duel.playbooks.conditions import Condition
from duel_env.duel.playbooks.playbook import Line
from duel_env.parsing.fields import LARGEST_STAT

T = TypeVar("T")
Lines: TypeAlias = tuple[Line, ...]

# The parts of `complexity`. A plain test counts 1, and so does a line's first move.
_FURTHER_MOVE_COST = 1.5
_SECOND_TERM_COST = 0.1  # As in `mana > opponent_mana`.
_DIGIT_COST = 0.05
_OFFSET_COST = 0.25  # As in `mana > opponent_mana + 3`.

_RANDOM_EDIT_CHANCES = {
    "nudge a number": 0.35,
    "drop a part": 0.15,
    "move a line": 0.1,
    "play one move": 0.1,
    "shift a mix": 0.15,
    "add a line": 0.15,
}


def complexity(lines: Lines) -> float:
    """How much there is to read in a playbook, counted in tests."""
    tests = sum(_test_cost(test) for line in lines for test in line.tests)
    moves = sum(1 + _FURTHER_MOVE_COST * (len(line.chain.links) - 1) for line in lines)
    return tests + moves


def _test_cost(test: Condition) -> float:
    """A test's complexity: 1, and more for a second term or a number that is not plain."""
    has_second_term = test.other is not None
    cost = 1 + _SECOND_TERM_COST * has_second_term
    if test.number in plain_numbers(test):
        return cost
    size = abs(test.number)
    digits = len(str(size).rstrip("0")) if size > 99 else 1
    return cost + (_DIGIT_COST * digits + _OFFSET_COST * has_second_term)


def plain_numbers(test: Condition) -> tuple[int, ...]:
    """The numbers that make a test mean "none", "some", "less", "more" or the like."""
    is_at_least = test.operator == ">="
    if test.other:
        return (0, 1) if is_at_least else (0, -1)
    return (1,) if is_at_least else (0,)


def shorter_edits(lines: Lines) -> list[Lines]:
    """The playbook without each line in turn."""
    if len(lines) == 1:
        return []
    return [without_line(lines, place) for place in range(len(lines))]


def plainer_edits(lines: Lines) -> Iterator[Lines]:
    """The playbook without one line, one test or one move of a chain, in every way."""
    yield from shorter_edits(lines)
    for place, (tests, chain) in enumerate(lines):
        if len(tests) > 1:
            for index in range(len(tests)):
                yield replaced(lines, place, Line(removed(tests, index), chain))
        if len(chain.links) > 1:
            for link in chain.links:
                shares = np.array(chain.distribution) * (1 - CERTAIN[link.move])
                if shares.any():
                    yield replaced(lines, place, Line(tests, plain_chain(shares)))
        if len(tests) == 1 and place < len(lines) - 2:
            # Without its only test the line is `else`, and those below it are never reached.
            yield (*lines[:place], Line((), chain))


def reordered_edits(lines: Lines) -> Iterator[Lines]:
    """The playbook with one line moved, or with `else` and the line above it exchanged."""
    for place, line in enumerate(lines[:-1]):
        yield from _at_each_place(line, without_line(lines, place))
    if len(lines) > 1 and len(lines[-2].tests) == 1:
        [test] = lines[-2].tests
        former_else = Line((_negated(test),), lines[-1].chain)
        yield from _at_each_place(former_else, without_line(lines, len(lines) - 1))


def _at_each_place(line: Line, rest: Lines) -> Iterator[Lines]:
    """The playbooks made by putting `line` above each line of `rest` in turn."""
    return (inserted(rest, place, line) for place in range(len(rest)))


def _negated(test: Condition) -> Condition:
    """The opposite of a test. Those of a search are all `>=` or `<=`."""
    if test.operator == ">=":
        return test._replace(operator="<=", number=_in_range(test.number - 1))
    return test._replace(operator=">=", number=_in_range(test.number + 1))


def random_edit(
    lines: Lines, sample: Sample, most_lines: int, generator: np.random.Generator
) -> Lines:
    """A random edit, for what action values cannot show, such as a fight that goes somewhere new.

    Args:
        lines: The playbook to edit.
        sample: States that it visits, from which new tests take their numbers.
        most_lines: The most lines that the edit may have.
        generator: Draws the edit.

    Returns:
        The edited lines. A kind of edit that does not suit the line drawn gives way to a later one.
    """
    place = int(generator.integers(len(lines)))
    move = int(generator.integers(len(SINGLE_MOVES)))
    kind = generator.choice(list(_RANDOM_EDIT_CHANCES), p=list(_RANDOM_EDIT_CHANCES.values()))
    tests, chain = lines[place]

    if kind == "nudge a number" and tests:
        return replaced(lines, place, Line(_nudged(tests, generator), chain))
    if kind == "drop a part":
        plainer = list(plainer_edits(lines)) or [lines]
        return plainer[generator.integers(len(plainer))]
    if kind == "move a line" and tests:
        rest = without_line(lines, place)
        return inserted(rest, int(generator.integers(len(rest))), lines[place])
    if kind == "play one move":
        return replaced(lines, place, Line(tests, SINGLE_MOVES[move]))
    if kind == "shift a mix" or most_lines == 1:
        return replaced(lines, place, Line(tests, _shifted(chain, move, generator)))

    rest = lines if len(lines) < most_lines else without_line(lines, place)
    test_count = generator.integers(1, 3)
    new_tests = tuple(sample.random_test(generator) for _ in range(test_count))
    return inserted(rest, int(generator.integers(len(rest))), Line(new_tests, SINGLE_MOVES[move]))


def _nudged(tests: tuple[Condition, ...], generator: np.random.Generator) -> tuple[Condition, ...]:
    """The tests, with the number of one a little higher or lower."""
    index = int(generator.integers(len(tests)))
    test = tests[index]
    step = 1 + int(abs(test.number) * STEP.most_nudge * generator.random())
    number = _in_range(test.number + step * generator.choice((-1, 1)))
    return replaced(tests, index, test._replace(number=number))


def _shifted(chain: Chain, move: int, generator: np.random.Generator) -> Chain:
    """The chain with more of `move`, or perhaps with less if it has several moves."""
    signs = (-1, 1) if len(chain.links) > 1 else (1,)
    shift = generator.choice(STEP.mix_shifts) * generator.choice(signs)
    shares = np.array(chain.distribution) * (1 - shift) + shift * CERTAIN[move]
    return plain_chain(np.maximum(shares, 0))


def _in_range(number: int) -> int:
    return int(np.clip(number, -LARGEST_STAT, LARGEST_STAT))


def without_line(lines: Lines, place: int) -> Lines:
    """The playbook without one line. Without `else`, the line above becomes `else`."""
    *rest, last = removed(lines, place)
    return (*rest, Line((), last.chain))


def removed(items: tuple[T, ...], index: int) -> tuple[T, ...]:
    """A copy without the item at `index`."""
    return (*items[:index], *items[index + 1 :])


def replaced(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    """A copy with `item` in place of the one at `index`."""
    return (*items[:index], item, *items[index + 1 :])


def inserted(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    """A copy with `item` before the one at `index`."""
    return (*items[:index], item, *items[index:])
