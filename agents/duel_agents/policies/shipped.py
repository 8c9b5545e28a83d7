"""Which game the package's own data was made for: its two networks, and the optima of its levels.

In a fork that adds a power or changes a rule, that data would be wrong without any sign. So each
file holds a record of the game, and is refused by a game that has another. The record comes from
seeded fights, and not from the source code, so that only a change to how the game plays counts.
"""

import hashlib
import json
from functools import cache
from typing import Any

import numpy as np

from duel_env import InputError, Move, Power
from duel_env.duel.difficulty import DIFFICULTIES
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.sources import LevelSource
from duel_env.duel.levels import Levels

# Enough for every power to act many times, in a few hundredths of a second.
_FIGHTS = 1_024
_TURNS = 48
_ROUNDING = 1e-5  # By which another processor may give another mean of an observation.


@cache
def game_record() -> str:
    """This game's record, as JSON.

    It has the powers, a digest of every life and mana in some fights on generated levels, and the
    mean of each index of the "relative" observation in those fights.
    """
    digest = hashlib.sha256()
    means = []
    for difficulty in DIFFICULTIES:
        arena = Arena(LevelSource(Levels(difficulty)), _FIGHTS, observation="relative")
        arena.start(seed=0)
        for turn in range(_TURNS):
            # Each fight repeats a sequence of moves of its own: the digits of its index.
            moves = arena.everyone // len(Move) ** (turn % 5) % len(Move)
            step = arena.step(moves, restart_at_once=True)
            means.append(step.observations.mean(axis=0, dtype=np.float64))
            for gauge in ("life", "mana"):
                digest.update(arena.fighters[gauge].astype("<i8").tobytes())
    record = {
        "powers": [power.value for power in Power],
        "fights": digest.hexdigest(),
        "observations": np.mean(means, axis=0).round(7).tolist(),
    }
    return json.dumps(record)


def require_same_game(stored: str, *, data: str, command: str, is_network: bool = False) -> None:
    """Refuse data that was made for another game.

    Args:
        stored: The `game_record` of the game that it was made for.
        data: What the data is, in words.
        command: The command that makes it again.
        is_network: Whether it also depends on what the observations hold.

    Raises:
        InputError: If this game differs.
    """
    difference = _difference(json.loads(stored), json.loads(game_record()), is_network=is_network)
    if difference is not None:
        raise InputError(
            f"{data} cannot be used, since the game has changed: {difference}."
            f" To make that data again for this game, run `{command}` in the repository"
        )


def _difference(then: dict[str, Any], now: dict[str, Any], *, is_network: bool) -> str | None:
    if then["powers"] != now["powers"]:
        changed = sorted(set(then["powers"]) ^ set(now["powers"]))
        return f"its powers are not the same ({', '.join(changed) or 'their order'})"
    if then["fights"] != now["fights"]:
        return "the same seeds give other levels or other fights"
    if is_network and not _are_alike(then["observations"], now["observations"]):
        return "the same fights give other observations"
    return None


def _are_alike(then: list[float], now: list[float]) -> bool:
    return len(then) == len(now) and np.allclose(then, now, rtol=0, atol=_ROUNDING)
