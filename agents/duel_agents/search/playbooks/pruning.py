"""Taking out of a playbook all that earns nothing, and writing the rest as plainly as it can be."""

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
from duel_agents.search.playbooks.fitting import Sample
from duel_agents.search.playbooks.local_search import Search
from duel_agents.search.playbooks.rollouts import Standings
from duel_env import Chain, Playbook
from duel_env.common.progress import check_stop
from duel_env.duel.playbooks.conditions import Condition
from duel_env.duel.playbooks.playbook import Line

_ROUNDS = 4  # Of a check, each with three times the fights of the one before.
_DOUBT = 2  # Standard errors by which a part must be seen to earn something.


def prune(
    search: Search, playbook: Playbook, share: float, generator: np.random.Generator
) -> Playbook:
    """`share` is the most for one check, on fights that no earlier step has seen."""
    goal = search.goal

    def is_as_good(plainer: Playbook, present: Playbook) -> bool:
        standings = Standings(2)
        for left in reversed(range(_ROUNDS)):
            check_stop()
            turns = share * search.turns / 3**left
            search.rollouts.race([present, plainer], [1], standings, turns, 0.0, generator)
            (own, theirs), error = standings.worths.tolist(), standings.errors[1]
            # Few fights may all miss a rare difference, so it takes more to call it nothing.
            doubt = 3 * error + 1 / standings.fights[1] if left else _DOUBT * error
            merits = [goal.merit(plainer, theirs + each) for each in (-doubt, 0, doubt)]
            if max(merits) < (merit := goal.merit(present, own)) or min(merits) >= merit:
                break
        return max(merits) >= merit

    turns = share * search.turns / 3 ** (_ROUNDS - 1)
    sample = Sample(search.rollouts.advantages(playbook, turns, 0.0, generator).fighters)

    def plays(lines: Lines) -> bytes:
        def number(chain: Chain) -> Any:
            return np.full(len(sample.fighters), hash(chain.distribution))

        return sample.by_line(lines, number).tobytes()

    def edits(lines: Lines) -> Iterator[Lines]:
        yield from _plainer(lines)
        # These are too many to race, so they must first play alike in a sample.
        present, reordered = plays(lines), reordered_edits(lines)
        yield from (e for each in reordered for e in plainer_edits(each) if plays(e) == present)

    return simplify(playbook, is_as_good, lambda lines: map(goal.adopt, edits(lines)))


def simplify(
    playbook: Playbook,
    is_as_good: Callable[[Playbook, Playbook], bool],
    edits: Callable[[Lines], Iterable[Lines]] | None = None,
) -> Playbook:
    """Take plainer playbooks, one after the other, while one is as good."""
    while True:
        lines = playbook.lines
        tried = dict.fromkeys((edits or _plainer)(lines))
        rivals = (Playbook(edit) for edit in tried if complexity(edit) < complexity(lines))
        if (plainer := next((each for each in rivals if is_as_good(each, playbook)), None)) is None:
            return Playbook(tuple(Line(_worded(tests), chain) for tests, chain in lines))
        playbook = plainer


def _plainer(lines: Lines) -> Iterator[Lines]:
    """The playbook without one part, or with a plainer number in one test."""
    yield from plainer_edits(lines)
    for place, (tests, chain) in enumerate(lines):
        for index, test in enumerate(tests):
            digits = len(str(abs(test.number)))
            numbers = list(plain_numbers(test))
            numbers += [round(test.number, kept - digits) for kept in (1, 2) if digits > 2]
            for number in numbers:
                edited = (*tests[:index], test._replace(number=number), *tests[index + 1 :])
                yield replaced(lines, place, Line(edited, chain))


def _worded(tests: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """The same tests as one would say them: `mana = 0` and `mana < opponent_mana`."""
    worded: list[Condition] = []
    for test in sorted(tests, key=lambda test: (*test.span[:2], -test.span.low)):
        if worded and worded[-1] == test._replace(operator=">=") and test.operator == "<=":
            worded.pop()
            test = test._replace(operator="=")
        worded.append(test)
    return tuple(map(_plainly, worded))


def _plainly(test: Condition) -> Condition:
    term, operator, number, other = test
    if other and (operator, number) in ((">=", 1), ("<=", -1)):
        return Condition(term, operator[0], 0, other)
    at_floor = (operator, number) == ("<=", int(term.endswith("life")))
    if not other and (at_floor or (term.endswith("stunned") and (operator, number) == (">=", 1))):
        return Condition(term, "=", number)
    return test
