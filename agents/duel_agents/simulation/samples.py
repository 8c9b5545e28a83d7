"""Fights of either game, watched for whether anyone is still losing life at the horizon.

The horizon is the limit on a fight's length, at which it is truncated, or "cut off". The loss of
life is judged over the last stretch, which runs from a quarter of the horizon to the horizon. A
tally counts turns and results, and an arena is a batch of fights, as in a vector environment.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from duel_agents.simulation.rollout import IDLE, rollout
from duel_env.base.arena import BaseArena
from duel_env.common.arrays import Ints
from duel_env.jit.tally import CUT_OFF

# A horizon is multiplied by this for the next try, and divided by it to find its last stretch.
GROWTH = 4

_ENDED = -1  # In place of the lives of a fight that was not cut off.


class Sample(NamedTuple):
    """Some fights, and how the last stretch went in them.

    Attributes:
        tally: The results of all the fights.
        before: `[fight, side]`: the lives as the stretch began, in the fights that were cut off.
        after: The same, at the horizon.
        late_ends: The number of fights that ended during the stretch.
    """

    tally: Ints
    before: Ints
    after: Ints
    late_ends: int


Sampler: TypeAlias = Callable[[int, int], Sample]  # From a number of fights and a horizon.


def sample_twice(play: Callable[[int, Ints], Ints], fights: int, horizon: int) -> Sample:
    """Sample a simulator that repeats its fights, by playing to both ends of the last stretch.

    Args:
        play: Tallies the fights up to a horizon. For those that it cuts off, it writes the lives
            that are left in the `[fight, side]` array that it is given.
        fights: How many fights that is.
        horizon: Where the last stretch ends.

    Returns:
        The sample.
    """
    before = np.full((fights, 2), _ENDED)
    after = np.full((fights, 2), _ENDED)
    early = play(max(1, horizon // GROWTH), before)
    tally = play(horizon, after)
    return _sample(tally, before, after, late_ends=int(early[CUT_OFF] - tally[CUT_OFF]))


def sample_rollout(
    arena: BaseArena, fights: int, horizon: int, on_end: Callable[[Ints, Ints], None] | None = None
) -> Sample:
    """Sample the fights of policies, by watching them as they are played.

    Args:
        arena: One that has started.
        fights: How many to play.
        horizon: Where the arena cuts its fights off.
        on_end: As for `rollout`.

    Returns:
        The sample.
    """
    before = np.full((fights, 2), _ENDED)
    after = np.full((fights, 2), _ENDED)
    ended_late = np.zeros(fights, np.bool_)
    stretch_start = horizon // GROWTH

    def note_lives_and_choose(numbers: Ints) -> Ints:
        is_early = (arena.ages() <= stretch_start) & (numbers != IDLE)
        if is_early.any():
            before[numbers[is_early]] = arena.lives()[is_early]
        return arena.choices()

    def note_ends(places: Ints, numbers: Ints) -> None:
        is_cut_off = arena.results()[places] == CUT_OFF
        after[numbers[is_cut_off]] = arena.lives()[places[is_cut_off]]
        ended_late[numbers] = ~is_cut_off & (arena.ages()[places] > stretch_start)
        if on_end is not None:
            on_end(places, numbers)

    [tally] = rollout(arena, fights, choose=note_lives_and_choose, on_end=note_ends)
    return _sample(tally, before, after, late_ends=int(ended_late.sum()))


def _sample(tally: Ints, before: Ints, after: Ints, late_ends: int) -> Sample:
    """The `Sample`, with the lives of only those fights that were cut off."""
    is_cut_off = after[:, 0] != _ENDED
    return Sample(tally, before[is_cut_off], after[is_cut_off], late_ends)
