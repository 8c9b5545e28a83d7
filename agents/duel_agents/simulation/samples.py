"""Fights of either game, watched for whether anyone is still losing life at the horizon."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from duel_agents.simulation.jobs import tally_steps
from duel_env.base.arena import BaseArena, Step
from duel_env.common.arrays import Bools, Ints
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
    """From a simulator that repeats its fights. `play` tallies them, and writes the lives left."""
    before, after = np.full((2, fights, 2), ENDED)
    early, tally = play(max(1, horizon // GROWTH), before), play(horizon, after)
    cut = after[:, 0] != ENDED
    return Sample(tally, before[cut], after[cut], int(early[CUT_OFF] - tally[CUT_OFF]))


def sample_steps(
    arena: BaseArena,
    fights: int,
    horizon: int,
    step: Callable[[], Step],
    on_end: Callable[[Bools], None] = lambda _: None,
) -> Sample:
    """From an arena that has started, and that cuts its fights off at `horizon`."""
    marked, mark = arena.lives().astype(np.int64), horizon // GROWTH
    pairs: list[Ints] = [np.empty((2, 0, 2), np.int64)]
    late_ends = 0

    def note(ended: Bools) -> None:
        nonlocal late_ends
        early = arena.ages() <= mark
        if early.any():
            marked[early] = arena.lives()[early]
        if ended.any():
            cut = ended & (arena.results() == CUT_OFF)
            pairs.append(np.stack([marked[cut], arena.lives()[cut]]))
            late_ends += int(np.count_nonzero(ended & ~cut & ~early))
            on_end(ended)

    tally = tally_steps(arena, fights, step, note)
    before, after = np.concatenate(pairs, axis=1)
    return Sample(tally, before, after, late_ends)
