"""The error and the warning that bad input gives.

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


class InputError(ValueError):
    """Input that cannot be used. `faults` has one message for each thing wrong with it."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        rest = [tr("and more: mend these first")] if len(self.faults) > MOST_FAULTS else []
        return "\n".join([*self.faults[:MOST_FAULTS], *rest])


class InputWarning(UserWarning):
    """Input that can be used, but probably does not say what its author meant."""


_held_warnings: ContextVar[list[str] | None] = ContextVar("held_warnings", default=None)


def warn(message: str) -> None:
    """Give an InputWarning, unless this thread is holding its warnings back."""
    if (held := _held_warnings.get()) is None:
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
    """Gathers faults, so that a user can mend them all in one go."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.causes: list[str] = []  # Told only with faults, which they may explain.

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
    """The error for a word that is none of `choices`, with the nearest, or else those `shown`."""
    message = tr("unknown {kind} {word}", kind=tr(kind), word=quote(word))
    if isinstance(word, str) and (match := nearest(word, choices)):
        return InputError(
            tr("{message}; did you mean {match}?", message=message, match=quote(match))
        )
    listed = list(shown or choices)
    shown = [shorten(choice, 30) for choice in listed[:_MOST_CHOICES_SHOWN]]
    more = ", …" if len(listed) > len(shown) else ""
    return InputError(
        tr(
            "{message}; choose from {listed}{more}",
            message=message,
            listed=", ".join(shown),
            more=more,
        )
    )


def require_choice(kind: str, word: object, choices: Collection[str]) -> None:
    if not isinstance(word, str) or word not in choices:
        raise unknown(kind, word, choices)


def require_whole(name: str, value: object, low: int, high: int | None = None) -> int:
    """Check an integer argument."""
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
