"""The loop that plays a batch of either game with policies, beside the compiled simulators."""

from collections.abc import Callable
from itertools import count

import numpy as np

from duel_env.base.arena import BaseArena
from duel_env.common.arrays import Ints
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.jit.tally import TALLY_SIZE, TURNS

IDLE = -1  # The number of a place in the batch that has no fight to count.
ENDLESS = 2**62  # A number of fights, for a rollout that its `steps` end.


def rollout(
    arena: BaseArena,
    fights: int,
    *,
    groups: int = 1,
    steps: int | None = None,
    choose: Callable[[Ints], Ints] | None = None,
    on_turn: Callable[[Ints], None] | None = None,
    on_end: Callable[[Ints, Ints], None] | None = None,
    restart: Callable[[Ints, Ints], None] | None = None,
) -> Ints:
    """Play `fights` fights in an arena that has started, and tally fight `n` in row `n % groups`.

    A place whose fight ends takes the next one. Every fight that begins is played to its end, so
    short ones are not favoured, unless `steps` stops the rollout first.

    `choose` gets the number of each place's fight before a step, and returns the choices to play.
    `on_turn` gets them after it.
    `on_end` and `restart` get places, and the numbers of the fights that end or begin there.
    """
    tallies = np.zeros((groups, TALLY_SIZE), np.int64)
    numbers, began_at = arena.everyone.copy(), np.zeros(arena.size, np.int64)
    begun, finished, can_drop = arena.size, 0, arena.can_drop_fights
    with progress(tr("Simulating"), fights) as advance:
        for now in count(1):
            step = arena.play(arena.choices() if choose is None else choose(numbers))
            if on_turn is not None:
                on_turn(numbers)
            ended = np.flatnonzero((step.terminated | step.truncated) & (numbers != IDLE))
            finished += len(ended)
            advance(len(ended))
            if len(ended):
                rows = numbers[ended] % groups
                np.add.at(tallies, (rows, arena.results()[ended]), 1)
                np.add.at(tallies[:, TURNS], rows, now - began_at[ended])
                if on_end is not None:
                    on_end(ended, numbers[ended])
                free, idle = ended[: fights - begun], ended[fights - begun :]
                numbers[free], numbers[idle] = begun + np.arange(len(free)), IDLE
                began_at[free], begun = now, begun + len(free)
                if restart is None:
                    arena.restart(free)
                else:
                    restart(free, numbers[free])
                if can_drop and len(idle) and finished < fights:
                    arena.keep(kept := np.flatnonzero(numbers != IDLE))
                    numbers, began_at = numbers[kept], began_at[kept]
            if finished == fights or now == steps:
                break
    return tallies
