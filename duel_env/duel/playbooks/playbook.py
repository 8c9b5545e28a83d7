"""A playbook: a decision list that plays a hero.

Each *line* has a few tests on the state of the fight, and a *chain* to play: one move, or a fixed
mix of moves. The first line whose tests all pass chooses the move, and the last line is `else`.
Chains and playbooks are both called *scripts*.

Compiled code reads a playbook as a table of *clauses*: a record for each test, and one for each
line's chain. `syntax.py` reads the text, and `conditions.py` finds the lines that can never play.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.common.errors import Faults, InputError, warn, warnings_at
from duel_env.common.language import tr
from duel_env.common.outputs import spare_runs
from duel_env.common.text import quote
from duel_env.common.writing import FORMAT, PathLike, write_file
from duel_env.duel.chain import Chain
from duel_env.duel.decode import recall_fighters
from duel_env.duel.engine.clauses import CLAUSE, find_lines
from duel_env.duel.engine.observations import FULL_SIZE
from duel_env.duel.hero import Hero
from duel_env.duel.playbooks.conditions import Condition, dead_lines
from duel_env.duel.playbooks.syntax import is_playbook, read_line, split_lines

MOST_LINES = 100
MOST_TESTS = 10  # In one line.
LONGEST_PLAYBOOK = 100_000  # In characters.


class Line(NamedTuple):
    """One line of a playbook.

    Attributes:
        tests: The conditions that must all hold. The `else` line has none.
        chain: What is played if they do.
    """

    tests: tuple[Condition, ...]
    chain: Chain

    def __str__(self) -> str:
        first_link = self.chain.links[0]
        is_one_move = len(self.chain.links) == 1 and first_link.percent == 100
        play = first_link.move.token if is_one_move else str(self.chain)
        if not self.tests:
            return f"else: {play}"
        condition = " and ".join(map(str, self.tests))
        return f"if {condition}: {play}"


@dataclass(frozen=True, repr=False)
class Playbook:
    """A list of if/else lines that plays a hero.

    On each turn, the first line whose tests all pass chooses the move. A test compares either
    hero's `life`, `mana`, `stun_points` or `stunned` with a number, or with another of them.

    A playbook is a `Policy` on the `full` observation. Environments, simulators and the solver do
    not need that: they play it in compiled code, from the state of the fight.

    Attributes:
        lines: At most 100 lines, of at most 10 tests each. The last, and only the last, has none.

    Raises:
        InputError: If the lines are not valid, or if they are text, which is for `parse`.

    Examples:
        >>> from duel_env import Playbook
        >>> playbook = Playbook.parse("if opponent_mana >= 4: defend; else: fireball")
        >>> print(playbook)
        if opponent_mana >= 4: def
        else: boule
    """

    lines: tuple[Line, ...]

    observation: ClassVar[str] = "full"
    is_deterministic: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if isinstance(self.lines, str):
            raise InputError(tr("Playbook takes lines: read text with Playbook.parse"))
        lines = tuple(_checked_line(*line) for line in self.lines)
        _check_order(lines, range(1, len(lines) + 1))
        object.__setattr__(self, "lines", lines)

    @classmethod
    def parse(cls, text: str) -> "Playbook":
        """Read a playbook from text, and warn of any line that can never play.

        Args:
            text: A playbook as `str` prints it, or as people type it in English or French.

        Returns:
            The playbook.

        Raises:
            InputError: With every fault that is found, each with its line.
        """
        if not isinstance(text, str):
            raise InputError(
                tr("a playbook is text such as 'else: att', not {text}", text=quote(text))
            )
        if len(text) > LONGEST_PLAYBOOK:
            raise InputError(
                tr(
                    "the playbook is longer than the limit of {longest_playbook:,} characters",
                    longest_playbook=LONGEST_PLAYBOOK,
                )
            )
        written = list(split_lines(text))
        _check_count(len(written))
        lines = _read_lines(written)
        numbers = [number for number, _ in written]
        _check_order(lines, numbers)
        for index, why in dead_lines([line.tests for line in lines]):
            told = tr(
                "line {number}: {line} can never play: {why}",
                number=numbers[index],
                line=quote(str(lines[index])),
                why=why,
            )
            warn(told)
        return cls(tuple(lines))

    def save(self, path: PathLike) -> None:
        """Write the playbook to a text file, which `load_playbook` reads.

        Args:
            path: The file to write.

        Raises:
            InputError: If the path is one of the files of a run or a benchmark.
        """
        write_file(spare_runs(path), file_text(self))

    def probabilities(self, observations: Observations) -> Floats:
        """Give the probability of each move, in a batch of fights.

        Life and mana are decoded from the observations. Where `hp` or `max_mana` is over 400,000,
        they may be off by a point.

        Args:
            observations: `[n, 116]` observations of the kind `full`.

        Returns:
            `[n, 4]` probabilities, in the order of `Move`.

        Raises:
            InputError: If the observations have another shape.
        """
        seen = np.ascontiguousarray(observations, dtype=np.float32)
        if seen.ndim != 2 or seen.shape[1] != FULL_SIZE:
            raise InputError(
                f"a playbook counts in points, so it takes [n, {FULL_SIZE}] observations:"
                ' make the environment with observation="full"'
            )
        return probabilities_in(self, recall_fighters(seen))

    @cached_property
    def _clauses(self) -> Records:
        """For each line, a clause for each of its tests, and then one for its chain."""
        rows: list[tuple[object, ...]] = []
        # A row is (probabilities, low, high, left, right, skip, line), with 0 where it has none.
        for number, (tests, chain) in enumerate(self.lines, start=1):
            for place, test in enumerate(tests):
                left, right, low, high = test.span
                skip = len(tests) - place + 1  # From here to the next line, if the test fails.
                rows.append((0, low, high, left, right, skip, 0))
            rows.append((chain.distribution, 0, 0, 0, 0, 0, number))
        return np.array(rows, CLAUSE)

    def __str__(self) -> str:
        return "\n".join(map(str, self.lines))

    def __repr__(self) -> str:
        return f"Playbook.parse({str(self)!r})"


def file_text(playbook: Playbook) -> str:
    """The content of a playbook's file: its lines, and the version of the format."""
    return f"{playbook}\n# format {FORMAT}\n"


def read_script(text: str) -> Chain | Playbook:
    """The chain or the playbook that a text spells."""
    if text.lower().endswith((".txt", ".playbook")):
        raise InputError(f"{quote(text)} is a file's name: read it with load_playbook")
    if text == "generalist":
        raise InputError("in Python, the generalist is duel_agents.generalist(), not its name")
    return Playbook.parse(text) if is_playbook(text) else Chain.parse(text)


def as_playbook(playbook: Playbook | str) -> Playbook:
    """A playbook, from itself or from its text."""
    return playbook if isinstance(playbook, Playbook) else Playbook.parse(playbook)


def always(chain: Chain) -> Playbook:
    """A playbook that always plays this chain. Unlike the chain, it leaves the hero's own alone."""
    return Playbook((Line((), chain),))


def clauses_of(playbook: Playbook) -> Records:
    """The playbook as the table that compiled code reads."""
    return playbook._clauses  # noqa: SLF001


def lines_in(playbook: Playbook, fighters: Records, seat: int = 0) -> Ints:
    """`[fight]`: the index of the line that plays a seat, given `[fight, seat]` fighters."""
    lines = np.empty(len(fighters), np.int64)
    find_lines(fighters, seat, clauses_of(playbook), lines)
    return lines


def probabilities_in(playbook: Playbook, fighters: Records, seat: int = 0) -> Floats:
    """`[fight, move]`: what the playbook plays in a seat, given `[fight, seat]` fighters."""
    probabilities = np.array([line.chain.distribution for line in playbook.lines])
    return np.asarray(probabilities.take(lines_in(playbook, fighters, seat), axis=0))


def warn_of_idle_lines(playbook: Playbook, duels: Sequence[tuple[Hero, Hero]]) -> None:
    """Warn of each line that is dead in all these duels, although other heroes could reach it."""
    if not duels:
        return
    tests = [line.tests for line in playbook.lines]
    # `Playbook.parse` warns of the lines that are dead for all heroes.
    idle = set(range(len(tests))) - {index for index, _ in dead_lines(tests)}
    for heroes in duels:
        if not idle:
            return
        idle &= {index for index, _ in dead_lines(tests, heroes)}
    first_hero, _ = duels[0]
    for index in sorted(idle):
        warn(
            tr(
                "{line} can never play for {name}, with these heroes' hp and max_mana",
                line=quote(str(playbook.lines[index])),
                name=quote(first_hero.name),
            )
        )


def _read_lines(written: Sequence[tuple[int, str]]) -> list[Line]:
    """Read `(line number, text)` pairs. Raises InputError with the faults of all of them."""
    faults = Faults()
    lines = []
    for number, text in written:
        place = tr("line {number}", number=number)
        with warnings_at(place), faults.at(place):
            tests, chain = read_line(text)
            lines.append(_checked_line(tests, chain))
    faults.raise_any()
    return lines


def _checked_line(tests: Sequence[Condition], chain: Chain) -> Line:
    if len(tests) > MOST_TESTS:
        raise InputError(
            tr("it has more than the limit of {most_tests} tests", most_tests=MOST_TESTS)
        )
    if not isinstance(chain, Chain):
        raise InputError(tr("a line plays a Chain, not {chain}", chain=quote(chain)))
    return Line(tuple(test.checked() for test in tests), chain)


def _check_count(lines: int) -> None:
    if not lines:
        raise InputError(tr("the playbook is empty: it needs at least a line such as 'else: att'"))
    if lines > MOST_LINES:
        raise InputError(
            tr("the playbook has more than the limit of {most_lines} lines", most_lines=MOST_LINES)
        )


def _check_order(lines: Sequence[Line], numbers: Sequence[int]) -> None:
    """Raise InputError unless the last line, and only the last, is `else`."""
    _check_count(len(lines))
    for line, number in zip(lines[:-1], numbers, strict=False):
        if not line.tests:
            raise InputError(
                tr(
                    "line {number}: 'else' takes every turn left, so it must come last",
                    number=number,
                )
            )
    if lines[-1].tests:
        raise InputError(
            tr(
                "line {number}: a last line such as 'else: att' must follow, for the other turns",
                number=numbers[-1],
            )
        )
