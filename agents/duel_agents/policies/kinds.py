"""Telling whether a player's move depends on the observation alone, as exact scores need."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from duel_env.base.policy import remembers
from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import InputError
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import Matchup, Pairing, is_script
from duel_env.duel.policy import ask, sees_last_moves

_FIGHTS, _TURNS = 24, 30  # Played to see where a policy goes.
_BATCHES, _LARGEST_BATCH = 12, 300  # Then asked again.
_FUNCTION_STRIDE = 5
_ROUNDING = 1e-4
_SIMULATE = "so there is no exact score: `duel evaluate` simulates it, unless --method is exact"
_TWO_WAYS = (
    f"a player answers one observation in two ways, {_SIMULATE}. To mix its moves and still be"
    " solved, it must return their probabilities"
)


class Pace(IntEnum):
    """How a pairing can be played. Each is slower than the one before."""

    SCRIPTED = 0  # Chains and playbooks, in compiled code.
    STEADY = 1  # Policies, in large batches.
    REMEMBERING = 2  # In batches that keep their rows.
    ERRATIC = 3  # A call for every turn, one fight after the other.


class NotSolvableError(InputError):
    """A matchup that turned out to have no exact score, or no quick one."""


def paces_of(pairings: Sequence[Pairing]) -> list[Pace]:
    known: dict[int, Pace] = {}
    for pairing in pairings:
        for seat, policy in enumerate(pairing.policies):
            if id(policy) not in known:
                known[id(policy)] = _pace(policy, pairing, seat)
    return [max(known[id(p.policy)], known[id(p.opponent_policy)]) for p in pairings]


def has_exact_score(pairings: Sequence[Pairing]) -> bool:
    policies = (policy for pairing in pairings for policy in pairing.policies)
    return not any(map(sees_last_moves, policies)) and max(paces_of(pairings)) <= Pace.STEADY


def require_steady(pairing: Pairing) -> None:
    if any(map(sees_last_moves, pairing.policies)):
        raise NotSolvableError(f"a player sees the last moves, {_SIMULATE}")
    if (pace := paces_of([pairing])[0]) is Pace.REMEMBERING:
        raise NotSolvableError(f"a player has memory, {_SIMULATE}")
    if pace is Pace.ERRATIC:
        raise NotSolvableError(_TWO_WAYS)


def ask_steadily(policy: Any, observations: Observations) -> Floats:
    """Asks twice, which finds chance that is too rare, or in too few states, for a sample."""
    chances = ask(policy, observations)
    # A function answers row by row, and slowly. A network rounds alike only in a like batch.
    again = slice(None, None, _FUNCTION_STRIDE if hasattr(policy, "function") else 1)
    if not getattr(policy, "is_steady", False) and _differ(
        chances[again], ask(policy, observations[again])
    ):
        raise NotSolvableError(_TWO_WAYS)
    return chances


def _pace(policy: Any, pairing: Pairing, seat: int) -> Pace:
    if is_script(policy):
        return Pace.SCRIPTED
    if remembers(policy):
        return Pace.REMEMBERING
    if getattr(policy, "is_steady", False):
        return Pace.STEADY
    arena, visits = Arena(Matchup((pairing,)), _FIGHTS), []
    arena.start(0)
    for _ in range(_TURNS):
        visits.append(arena.observe(seat, policy.observation))
        arena.play(arena.choices(), restart_at_once=True)
    seen, generator = np.concatenate(visits), np.random.default_rng(0)
    first = ask(policy, seen.copy())
    # Batches of odd sizes, in no order: a player that counts its calls cannot keep in step.
    for size in generator.integers(1, _LARGEST_BATCH, _BATCHES):
        rows = generator.integers(len(seen), size=size)
        if _differ(first[rows], ask(policy, seen[rows])):
            return Pace.ERRATIC
    return Pace.STEADY


def _differ(one: Floats, other: Floats) -> bool:
    return bool(np.abs(one - other).max(initial=0) > _ROUNDING)
