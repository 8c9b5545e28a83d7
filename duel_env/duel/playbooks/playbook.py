"""A playbook: a short list of conditions, each with a chain."""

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
MOST_TESTS = 10
LONGEST_PLAYBOOK = 100_000


class Line(NamedTuple):
    """`chain` plays the turn if all the `tests` pass. The `else` line has none."""

    tests: tuple[Condition, ...]
    chain: Chain

    def __str__(self) -> str:
        (move, percent), *others = self.chain.links
        play = move.token if percent == 100 and not others else self.chain
        return f"if {' and '.join(map(str, self.tests))}: {play}" if self.tests else f"else: {play}"


@dataclass(frozen=True, repr=False)
class Playbook:
    """Lines tried from the top, each turn: the first whose tests all pass chooses the move.

    It is a `Policy` on the `full` observation, but environments, simulators and the solver play it
    in compiled code, from the fight itself. docs/playbooks.md gives the format.

    >>> print(Playbook.parse("Si mana adverse ≥ 4 : déf ; sinon boule"))
    if opponent_mana >= 4: def
    else: boule
    """

    lines: tuple[Line, ...]

    observation: ClassVar[str] = "full"
    is_deterministic: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if isinstance(self.lines, str):
            raise InputError(tr("Playbook takes lines: read text with Playbook.parse"))
        lines = tuple(_checked(*line) for line in self.lines)
        _check_order(lines, range(1, len(lines) + 1))
        object.__setattr__(self, "lines", lines)

    @classmethod
    def parse(cls, text: str) -> "Playbook":
        """Read a playbook as printed, or as people type it. Warns of lines that can never play."""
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
        faults = Faults()
        lines = []
        written = list(split_lines(text))
        _check_count(len(written))
        for number, line in written:
            with (
                warnings_at(tr("line {number}", number=number)),
                faults.at(tr("line {number}", number=number)),
            ):
                lines.append(_checked(*read_line(line)))
        faults.raise_any()
        _check_order(lines, [number for number, _ in written])
        for index, why in dead_lines([line.tests for line in lines]):
            told = tr(
                "line {number}: {line} can never play: {why}",
                number=written[index][0],
                line=quote(str(lines[index])),
                why=why,
            )
            warn(told)
        return cls(tuple(lines))

    def save(self, path: PathLike) -> None:
        """Write a text file, which `load_playbook` reads."""
        write_file(spare_runs(path), file_text(self))

    def probabilities(self, observations: Observations) -> Floats:
        """What it plays. Past stats of 400,000, an observation may miss a point."""
        seen = np.ascontiguousarray(observations, dtype=np.float32)
        if seen.ndim != 2 or seen.shape[1] != FULL_SIZE:
            raise InputError(
                f"a playbook counts in points, so it takes [n, {FULL_SIZE}] observations:"
                ' make the environment with observation="full"'
            )
        return probabilities_in(self, recall_fighters(seen))

    @cached_property
    def _clauses(self) -> Records:
        rows: list[tuple[object, ...]] = []
        for number, (tests, chain) in enumerate(self.lines, 1):
            for place, (left, right, low, high) in enumerate(test.span for test in tests):
                rows.append((0, low, high, left, right, len(tests) - place + 1, 0))
            rows.append((chain.distribution, 0, 0, 0, 0, 0, number))
        return np.array(rows, CLAUSE)

    def __str__(self) -> str:
        return "\n".join(map(str, self.lines))

    def __repr__(self) -> str:
        return f"Playbook.parse({str(self)!r})"


def file_text(playbook: Playbook) -> str:
    return f"{playbook}\n# format {FORMAT}\n"


def read_script(text: str) -> Chain | Playbook:
    if text.lower().endswith((".txt", ".playbook")):
        raise InputError(f"{quote(text)} is a file's name: read it with load_playbook")
    if text == "generalist":
        raise InputError("in Python, the generalist is duel_agents.generalist(), not its name")
    return Playbook.parse(text) if is_playbook(text) else Chain.parse(text)


def as_playbook(playbook: Playbook | str) -> Playbook:
    return playbook if isinstance(playbook, Playbook) else Playbook.parse(playbook)


def always(chain: Chain) -> Playbook:
    """The chain as an agent would play it, leaving the sheet as it is."""
    return Playbook((Line((), chain),))


def clauses_of(playbook: Playbook) -> Records:
    return playbook._clauses  # noqa: SLF001


def lines_in(playbook: Playbook, fighters: Records, seat: int = 0) -> Ints:
    """The index of the line that plays in each of the `[fight, seat]` fighters."""
    lines = np.empty(len(fighters), np.int64)
    find_lines(fighters, seat, clauses_of(playbook), lines)
    return lines


def probabilities_in(playbook: Playbook, fighters: Records, seat: int = 0) -> Floats:
    probabilities = np.array([line.chain.distribution for line in playbook.lines])
    return np.asarray(probabilities.take(lines_in(playbook, fighters, seat), axis=0))


def warn_of_idle_lines(playbook: Playbook, duels: Sequence[tuple[Hero, Hero]]) -> None:
    """Warn of the lines that other heroes could reach, and none of these."""
    tests = [line.tests for line in playbook.lines]
    idle = set(range(len(tests))) - dict(dead_lines(tests)).keys()
    for heroes in duels:
        idle &= dict(dead_lines(tests, heroes) if idle else ()).keys()
    for index in sorted(idle if duels else ()):
        warn(
            tr(
                "{line} can never play for {name}, with these heroes' hp and max_mana",
                line=quote(str(playbook.lines[index])),
                name=quote(duels[0][0].name),
            )
        )


def _checked(tests: Sequence[Condition], chain: Chain) -> Line:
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
