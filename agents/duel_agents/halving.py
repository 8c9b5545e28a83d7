"""Successive halving (Karnin and others, 2013): the more promising entrants get more fights."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def successive_halving(
    entrants: Sequence[T], places: Iterable[int], rank: Callable[[list[T], int], list[T]]
) -> list[T]:
    """All the entrants, best first. Each round keeps as many as its entry in `places`.

    `rank` gets those still running and the round's number, and returns them best first.
    """
    running, beaten = list(entrants), list[T]()
    for number, kept in enumerate(places):
        ranked = rank(running, number)
        running, beaten = ranked[:kept], ranked[kept:] + beaten
    return running + beaten
