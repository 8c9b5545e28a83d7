"""Successive halving (Karnin and others, 2013): the more promising candidates get more fights."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def successive_halving(
    candidates: Sequence[T], survivors: Iterable[int], rank: Callable[[list[T], int], list[T]]
) -> list[T]:
    """Rank candidates in rounds, each of which drops the worst.

    Args:
        candidates: Those to rank.
        survivors: For each round, how many it keeps.
        rank: Is given those still running and the round's number, and returns them best first.

    Returns:
        All the candidates, best first: those that were dropped later come earlier.
    """
    running = list(candidates)
    dropped: list[T] = []
    for number, kept in enumerate(survivors):
        ranked = rank(running, number)
        running = ranked[:kept]
        dropped = ranked[kept:] + dropped
    return running + dropped
