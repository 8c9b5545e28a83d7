"""The error and the warning that bad input gives, and helpers that say where it was bad.

A "fault" is one message about one thing that is wrong. Readers gather all the faults of a file
before they raise, each prefixed with its "place", such as "row 3".

A message names an argument in backticks, as in `max_turns=`. The command shows its flag instead.
"""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

from duel_env.common.language import placed, tr
from duel_env.common.text import nearest, quote, shorten

MOST_FAULTS = 200  # Shown at once. A reader may stop looking past this.
_MOST_CHOICES_SHOWN = 20
_LONGEST_CHOICE = 30  # Characters of each choice that are shown.


class InputError(ValueError):
    """Input that cannot be used: a bad argument, file, hero or chain. It is a `ValueError`.

    Its text has one fault on each line, up to 200 of them.

    Attributes:
        faults: One message for each thing that is wrong with the input.
    """

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        lines = list(self.faults[:MOST_FAULTS])
        if len(self.faults) > MOST_FAULTS:
            lines.append(tr("and more: mend these first"))
        return "\n".join(lines)


class InputWarning(UserWarning):
    """Input that can be used, but probably does not say what its author meant."""


_held_warnings: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)


def warn(message: str) -> None:
    """Give an InputWarning, unless this thread is holding its warnings back."""
    held = _held_warnings.get()
    if held is None:
        warnings.warn(message, InputWarning, stacklevel=3)
    else:
        held.append(message)


@contextmanager
def holding_warnings() -> Iterator[list[str]]:
    """Gather the block's warnings. Unlike `warnings.catch_warnings`, it is safe in threads."""
    held: list[str] = []
    token = _held_warnings.set(held)
    try:
        yield held
    finally:
        _held_warnings.reset(token)


@contextmanager
def warnings_at(place: str) -> Iterator[None]:
    """Say where the block's warnings arose. If it raises, they are dropped."""
    with holding_warnings() as held:
        yield
    for message in held:
        warn(placed(place, message))


class Faults:
    """Gathers faults, so that a user can mend them all in one go.

    Attributes:
        messages: The faults so far.
        causes: Remarks that may explain the faults. They are shown first, and only with a fault.
    """

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.causes: list[str] = []

    def add(self, message: str) -> None:
        self.messages.append(message)

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Record an InputError raised in the block under `place`, and carry on."""
        try:
            yield
        except InputError as error:
            self.messages += [placed(place, fault) if place else fault for fault in error.faults]

    def raise_any(self) -> None:
        """Raise one InputError with all the faults, if there are any."""
        if self.messages:
            raise InputError(*self.causes, *self.messages)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where an InputError raised in the block happened."""
    faults = Faults()
    with faults.at(place):
        yield
    faults.raise_any()


def unknown(
    kind: str, word: object, choices: Collection[str], shown: Collection[str] = ()
) -> InputError:
    """The error for a word that is none of `choices`. It suggests the nearest, or lists them.

    Args:
        kind: What the word should have named, such as "render mode". It is translated here.
        word: What was given.
        choices: Every accepted spelling.
        shown: What to list in place of `choices`, where several spellings mean the same.
    """
    message = tr("unknown {kind} {word}", kind=tr(kind), word=quote(word))
    match = nearest(word, choices) if isinstance(word, str) else None
    if match:
        return InputError(
            tr("{message}; did you mean {match}?", message=message, match=quote(match))
        )
    offered = list(shown or choices)
    listed = ", ".join(shorten(each, _LONGEST_CHOICE) for each in offered[:_MOST_CHOICES_SHOWN])
    more = ", …" if len(offered) > _MOST_CHOICES_SHOWN else ""
    return InputError(
        tr("{message}; choose from {listed}{more}", message=message, listed=listed, more=more)
    )


def require_choice(kind: str, word: object, choices: Collection[str]) -> None:
    """Raise an InputError unless `word` is exactly one of `choices`."""
    if not isinstance(word, str) or word not in choices:
        raise unknown(kind, word, choices)


def require_whole(name: str, value: object, low: int, high: int | None = None) -> int:
    """The argument `name` as an int, if it is an integer from `low` to `high` inclusive."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < low or (high is not None and value > high):  # type: ignore[operator]
        span = (
            tr("of {low:,} or more", low=low)
            if high is None
            else tr("from {low:,} to {high:,}", low=low, high=high)
        )
        raise InputError(
            tr(
                "{name} must be a whole number {span}, not {value}",
                name=name,
                span=span,
                value=quote(value),
            )
        )
    return int(value)  # type: ignore[call-overload, no-any-return]
