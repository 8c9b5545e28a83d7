"""Action masks: which of the four moves the rules would play as they were chosen.

A fireball with no mana becomes a charge, and a charge at full mana becomes a fireball. No move is
illegal, so a mask only spares a policy two ways of choosing the same thing.
"""

from typing import Any

import numpy as np

from duel_env.common.arrays import Bools, Observations, Records
from duel_env.common.errors import InputError
from duel_env.duel.engine import step as kernels
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.observations import OBSERVATION_NAMES, VITALS_SIZE
from duel_env.duel.moves import Move
from duel_env.parsing.fields import LARGEST_STAT

_WIDTHS = [len(names) for names in OBSERVATION_NAMES.values()]


def action_masks(observations: Any) -> Bools:
    """Work out the action masks of a duel from its observations, as in a `Policy` of your own.

    They equal the environment's `action_masks()`, with one exception. The "basic" observation does
    not show a taunt, under which the environment masks nothing since no choice counts.

    Args:
        observations: One observation or a batch of them, of any of the four kinds.

    Returns:
        For each observation, four flags in the order of `Move`. A flag is False if the rules would
        turn that move into another.

    Raises:
        InputError: If these are not observations of a duel.

    Examples:
        With no mana, there is no fireball:

        >>> from duel_env import action_masks
        >>> action_masks([1, 0, 0, 0, 1, 0, 0, 0])
        array([ True,  True,  True, False])
    """
    seen = _read(observations)
    rows = seen.reshape(-1, seen.shape[-1])
    masks = masks_of(rows)
    if rows.shape[1] > len(OBSERVATION_NAMES["basic"]):
        taunt_flags = [OBSERVATION_NAMES["full"].index(name) for name in ("taunted", "taunter")]
        masks[rows[:, taunt_flags].any(axis=1)] = True
    return masks.reshape(*seen.shape[:-1], len(Move))


def masks_of(observations: Observations) -> Bools:
    """`[row, move]` masks from the first few indices of any observations, which show no taunt."""
    fighters = np.zeros((len(observations), 1), FIGHTER)
    fighters["max_mana"] = LARGEST_STAT  # So that only a full gauge reads as full.
    vitals = np.take(observations, range(VITALS_SIZE), axis=1).astype(np.float32, order="C")
    kernels.recall_fights(vitals, fighters)
    return masks_in(fighters, seat=0)


def masks_in(fighters: Records, seat: int) -> Bools:
    """`[fight, move]` masks of one seat, from the engine's `[fight, seat]` records."""
    masks = np.empty((len(fighters), len(Move)), np.bool_)
    kernels.write_masks(fighters, seat, masks)
    return masks


def _read(observations: Any) -> Observations:
    widths = ", ".join(map(str, _WIDTHS))
    refusal = InputError(f"an observation of a duel is a row of numbers from 0 to 1: {widths} long")
    try:
        seen = np.asarray(observations, np.float32)
    except (TypeError, ValueError):
        raise refusal from None
    if seen.ndim == 0 or seen.shape[-1] not in _WIDTHS or not ((seen >= 0) & (seen <= 1)).all():
        raise refusal
    return seen
