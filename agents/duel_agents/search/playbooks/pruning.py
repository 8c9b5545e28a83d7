"""Simplifying a playbook, by removing the parts that add nothing to it.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A line is some tests, such as `mana >= 4`, and a chain to play: fixed probabilities for the
four moves.

Pruning is greedy. It tries to drop a line, a test or a move, or to round a number, and keeps the
change unless new fights show a loss of merit. Merit is what the search maximises, and includes a
penalty for complexity. The tests that are left are then written as a person would say them.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from duel_agents.search.playbooks.edits import (
    Lines,
    complexity,
    plain_numbers,
    plainer_edits,
    reordered_edits,
    replaced,
)
from duel_agents.search.playbooks.local_search import LocalSearch
from duel_agents.search.playbooks.rollouts import Standings
from duel_agents.search.playbooks.sample import Sample
from duel_agents.search.playbooks.settings import PRUNING
from duel_env import Chain, Playbook
from duel_env.common.progress import check_stop
from duel_env.duel.playbooks.conditions import Condition
from duel_env.duel.playbooks.playbook import Line


def prune(
    search: LocalSearch, playbook: Playbook, generator: np.random.Generator, *, share: float
) -> Playbook:
    """Simplify a playbook for as long as new fights show no loss by the search's goal.

    Args:
        search: Has the goal, and plays the fights.
        playbook: What the search found.
        generator: Seeds the fights.
        share: The part of the search's turns for the last and largest round of one comparison.

    Returns:
        The plainest playbook reached.
    """
    round_turns = [
        share * search.turns / PRUNING.growth**rounds_left
        for rounds_left in reversed(range(PRUNING.rounds))
    ]
    visited = search.rollouts.action_values(playbook, generator, turns=round_turns[0])
    sample = Sample(visited.fighters)

    def is_as_good(plainer: Playbook, present: Playbook) -> bool:
        return _holds_up(search, plainer, present, round_turns, generator)

    def edits(lines: Lines) -> Iterator[Lines]:
        yield from map(search.goal.adapt, _plainer_or_rounder(lines))
        yield from map(search.goal.adapt, _plainer_once_reordered(lines, sample))

    return simplify(playbook, is_as_good, edits)


def _holds_up(
    search: LocalSearch,
    plainer: Playbook,
    present: Playbook,
    round_turns: list[float],
    generator: np.random.Generator,
) -> bool:
    """Whether `plainer` is not clearly worse than `present`, by a sequential test."""
    standings = Standings(2)
    for number, turns in enumerate(round_turns, start=1):
        check_stop()
        search.rollouts.race([present, plainer], [1], standings, generator, turns=turns)
        present_score, plainer_score = standings.values.tolist()
        error = standings.errors[1]
        if number < len(round_turns):
            # Few fights may all miss a rare difference, so one fight's worth is added.
            margin = PRUNING.early_doubt * error + 1 / standings.fights[1]
        else:
            margin = PRUNING.last_doubt * error
        to_reach = search.goal.merit(present, present_score)
        # An imitation's merit does not rise with its score, so either end may be the better one.
        merits = [search.goal.merit(plainer, plainer_score + off) for off in (-margin, 0, margin)]
        if max(merits) < to_reach:
            return False
        if min(merits) >= to_reach:
            return True
    return True


def _plainer_or_rounder(lines: Lines) -> Iterator[Lines]:
    """The playbook without one part, or with a plainer number in one test."""
    yield from plainer_edits(lines)
    for place, (tests, chain) in enumerate(lines):
        for index, test in enumerate(tests):
            for number in _rounder_numbers(test):
                rounder = replaced(tests, index, test._replace(number=number))
                yield replaced(lines, place, Line(rounder, chain))


def _rounder_numbers(test: Condition) -> list[int]:
    """Plainer numbers for a test, with a long one rounded to one and to two significant digits."""
    numbers = list(plain_numbers(test))
    digits = len(str(abs(test.number)))
    if digits > 2:
        numbers += [round(test.number, significant - digits) for significant in (1, 2)]
    return numbers


def _plainer_once_reordered(lines: Lines, sample: Sample) -> Iterator[Lines]:
    """Plainer playbooks with their lines in another order.

    They are too many to compare by fights, so only those that play alike in the sample are given.
    A distillation needs them, since it may fit an agent's lines in a wordier order.
    """

    def chain_id(chain: Chain) -> Any:
        """In every state, a number that only chains of the same mix share."""
        return np.full(len(sample.fighters), hash(chain.distribution))

    present = sample.played_values(lines, chain_id)
    for reordered in reordered_edits(lines):
        for edit in plainer_edits(reordered):
            if np.array_equal(sample.played_values(edit, chain_id), present):
                yield edit


def simplify(
    playbook: Playbook,
    is_as_good: Callable[[Playbook, Playbook], bool],
    edits: Callable[[Lines], Iterable[Lines]] = _plainer_or_rounder,
) -> Playbook:
    """Take plainer playbooks, one after the other, while one is as good.

    Args:
        playbook: Where to start.
        is_as_good: Is given a plainer playbook, and then the present one.
        edits: Gives a playbook's neighbours, of which only the plainer ones are tried.

    Returns:
        The plainest playbook reached, with its tests as one would say them.
    """
    while True:
        lines = playbook.lines
        for edit in dict.fromkeys(edits(lines)):
            if complexity(edit) < complexity(lines) and is_as_good(Playbook(edit), playbook):
                playbook = Playbook(edit)
                break
        else:
            return Playbook(tuple(Line(_as_said(tests), chain) for tests, chain in lines))


def _as_said(tests: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """The same tests in a fixed order, with `mana >= 2 and mana <= 2` as `mana = 2`."""

    def by_terms_then_floor(test: Condition) -> tuple[int, int, int]:
        left, right, low, _ = test.span
        return left, right, -low

    merged: list[Condition] = []
    for test in sorted(tests, key=by_terms_then_floor):
        if test.operator == "<=" and merged and merged[-1] == test._replace(operator=">="):
            merged[-1] = test._replace(operator="=")
        else:
            merged.append(test)
    return tuple(map(_with_plainest_operator, merged))


def _with_plainest_operator(test: Condition) -> Condition:
    """`mana <= 0` as `mana = 0`, and `mana <= opponent_mana - 1` as `mana < opponent_mana`."""
    bound = test.operator, test.number
    if test.other:
        if bound == (">=", 1):
            return test._replace(operator=">", number=0)
        if bound == ("<=", -1):
            return test._replace(operator="<", number=0)
        return test
    least = 1 if test.term.endswith("life") else 0
    is_least = bound == ("<=", least)
    is_stunned = test.term.endswith("stunned") and bound == (">=", 1)
    return test._replace(operator="=") if is_least or is_stunned else test
