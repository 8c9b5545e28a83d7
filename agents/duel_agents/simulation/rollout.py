"""The loop that plays a batch of either game with policies, beside the compiled simulators.

An arena is a vector environment: each of its places holds one fight. Fights are numbered in the
order in which they begin. A tally is an array that counts turns, wins, draws, losses and truncated
fights.
"""

from collections.abc import Callable
from itertools import count

import numpy as np

from duel_env.base.arena import BaseArena
from duel_env.common.arrays import Ints
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.jit.tally import TALLY_SIZE, TURNS

IDLE = -1  # In place of a fight's number, where a place has no fight to count.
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
    """Play a number of fights. A place whose fight ends takes the next one.

    Every fight that begins is played to its end, so that short ones are not favoured.

    Args:
        arena: One that has started, with no more places than `fights`.
        fights: How many to play.
        groups: The number of tallies. Fight `n` is counted in tally `n % groups`.
        steps: If given, the rollout stops after that many, and fights under way are not counted.
        choose: Is given the number of each place's fight before a step, and returns the choices to
            play. By default, the arena's own players choose.
        on_turn: Is given the same numbers after the step.
        on_end: Is given the places whose fights have just ended, and those fights' numbers.
        restart: Starts new fights, given their places and numbers. By default, the arena does.

    Returns:
        A tally for each group.
    """
    tallies = np.zeros((groups, TALLY_SIZE), np.int64)
    numbers = arena.everyone.copy()
    began_at = np.zeros(arena.size, np.int64)
    begun = arena.size
    finished = 0
    can_drop_fights = arena.can_drop_fights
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

                reused = ended[: fights - begun]
                numbers[ended] = IDLE
                numbers[reused] = begun + np.arange(len(reused))
                began_at[reused] = now
                begun += len(reused)
                if restart is None:
                    arena.restart(reused)
                else:
                    restart(reused, numbers[reused])

                # With no fight left to begin, the batch shrinks, so that idle places cost nothing.
                if can_drop_fights and len(reused) < len(ended) and finished < fights:
                    busy = np.flatnonzero(numbers != IDLE)
                    arena.keep(busy)
                    numbers = numbers[busy]
                    began_at = began_at[busy]
            if finished == fights or now == steps:
                break
    return tallies
