"""Fights of either game, watched for whether anyone is still losing life at the horizon."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from duel_agents.simulation.rollout import IDLE, rollout
from duel_env.base.arena import BaseArena
from duel_env.common.arrays import Ints
from duel_env.jit.tally import CUT_OFF

GROWTH = 4  # A sample's last stretch starts at this fraction of its horizon.
ENDED = -1  # In place of the lives of a fight that was not cut off.


class Sample(NamedTuple):
    """`before` and `after` are the lives, by `[fight, side]`, around the last stretch.

    They are those of the fights that were cut off. `late_ends` counts those that ended in it.
    """

    tally: Ints
    before: Ints
    after: Ints
    late_ends: int


Sampler: TypeAlias = Callable[[int, int], Sample]  # From a number of fights and a horizon.


def sample_twice(play: Callable[[int, Ints], Ints], fights: int, horizon: int) -> Sample:
    """A sample from a simulator that repeats its fights. `play` also writes the lives left."""
    before, after = np.full((2, fights, 2), ENDED)
    early, tally = play(max(1, horizon // GROWTH), before), play(horizon, after)
    cut = after[:, 0] != ENDED
    return Sample(tally, before[cut], after[cut], int(early[CUT_OFF] - tally[CUT_OFF]))


def sample_rollout(
    arena: BaseArena, fights: int, horizon: int, on_end: Callable[[Ints, Ints], None] | None = None
) -> Sample:
    """A sample from an arena that has started, and that cuts its fights off at `horizon`."""
    before, after = np.full((2, fights, 2), ENDED)
    is_late, mark = np.zeros(fights, np.bool_), horizon // GROWTH

    def choose(numbers: Ints) -> Ints:
        if (early := (arena.ages() <= mark) & (numbers != IDLE)).any():
            before[numbers[early]] = arena.lives()[early]
        return arena.choices()

    def note(places: Ints, numbers: Ints) -> None:
        cut = arena.results()[places] == CUT_OFF
        after[numbers[cut]] = arena.lives()[places[cut]]
        is_late[numbers] = ~cut & (arena.ages()[places] > mark)
        if on_end is not None:
            on_end(places, numbers)

    [tally] = rollout(arena, fights, choose=choose, on_end=note)
    cut = after[:, 0] != ENDED
    return Sample(tally, before[cut], after[cut], int(is_late.sum()))
