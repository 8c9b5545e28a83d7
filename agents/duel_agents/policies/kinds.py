"""Telling whether a player's move depends on the observation alone, as exact scores need."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from duel_env.base.policy import is_recurrent
from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import InputError
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import Matchup, Pairing, is_script
from duel_env.duel.policy import move_probabilities, sees_last_moves

# Played to see where a policy goes.
_FIGHTS = 24
_TURNS = 30
# Then asked again.
_BATCHES = 12
_LARGEST_BATCH = 300
_FUNCTION_STRIDE = 5
_ROUNDING = 1e-4
_TWO_WAYS = "answers one observation in two ways"


class PolicyKind(IntEnum):
    """How a pairing can be played. Each is slower than the one before."""

    SCRIPTED = 0  # Chains and playbooks, in compiled code.
    STATELESS = 1  # Policies, in large batches.
    RECURRENT = 2  # In batches that keep their rows.
    NONDETERMINISTIC = 3  # A call for every turn, one fight after the other.


_UNSOLVABLE = {PolicyKind.RECURRENT: "has memory", PolicyKind.NONDETERMINISTIC: _TWO_WAYS}


class NotSolvableError(InputError):
    """A matchup that turned out to have no exact score, or no quick one."""


def kinds_of(pairings: Sequence[Pairing]) -> list[PolicyKind]:
    known: dict[int, PolicyKind] = {}
    for pairing in pairings:
        for seat, policy in enumerate(pairing.policies):
            if id(policy) not in known:
                known[id(policy)] = _kind_of(policy, pairing, seat)
    return [max(known[id(p.policy)], known[id(p.opponent_policy)]) for p in pairings]


def slowness_of(*players: object) -> int:
    """How many times a network's time the slowest takes for a move, as one that searches says."""
    return max(getattr(player, "slowness", 1) for player in players)


def slowness_in(pairing: Pairing) -> int:
    """`slowness_of` its players. One whose time depends on the heroes has `slowness_with`."""
    return max(
        player.slowness_with(pairing.hero, pairing.opponent)
        if player is not None and hasattr(player, "slowness_with")
        else slowness_of(player)
        for player in pairing.policies
    )


def has_exact_score(pairings: Sequence[Pairing]) -> bool:
    policies = (policy for pairing in pairings for policy in pairing.policies)
    return (
        not any(map(sees_last_moves, policies)) and max(kinds_of(pairings)) <= PolicyKind.STATELESS
    )


def why_unsolvable(pairing: Pairing) -> str | None:
    """What a player does that the state does not tell, if anything."""
    if any(map(sees_last_moves, pairing.policies)):
        return "sees the last moves"
    return _UNSOLVABLE.get(kinds_of([pairing])[0])


def require_solvable(pairing: Pairing) -> None:
    if why := why_unsolvable(pairing):
        raise _not_solvable(why)


def ask_twice(policy: Any, observations: Observations) -> Floats:
    """A policy's probabilities. It is asked twice, to find chance too rare for a sample."""
    probabilities = move_probabilities(policy, observations)
    # A function answers row by row, and slowly. A network rounds alike only in a like batch.
    again = slice(None, None, _FUNCTION_STRIDE if hasattr(policy, "function") else 1)
    if not getattr(policy, "is_deterministic", False) and _differ(
        probabilities[again], move_probabilities(policy, observations[again])
    ):
        raise _not_solvable(_TWO_WAYS)
    return probabilities


def _not_solvable(why: str) -> NotSolvableError:
    told = f'a player {why}, so there is no exact score: `method="simulate"` scores it'
    return NotSolvableError(with_advice(told, why))


def with_advice(told: str, why: str) -> str:
    """A refusal, and what to do about the reason that `why_unsolvable` gave, if anything."""
    advice = "To mix its moves and still be solved, it must return their probabilities"
    return f"{told}. {advice}" if why == _TWO_WAYS else told


def _kind_of(policy: Any, pairing: Pairing, seat: int) -> PolicyKind:
    if is_script(policy):
        return PolicyKind.SCRIPTED
    if is_recurrent(policy):
        return PolicyKind.RECURRENT
    if getattr(policy, "is_deterministic", False):
        return PolicyKind.STATELESS
    arena = Arena(Matchup((pairing,)), _FIGHTS)
    visits = []
    arena.start(0)
    for _ in range(_TURNS):
        visits.append(arena.observe(seat, policy.observation))
        arena.play(arena.choices(), restart_at_once=True)
    seen = np.concatenate(visits)
    generator = np.random.default_rng(0)
    first = move_probabilities(policy, seen.copy())
    # Batches of odd sizes, in no order: a player that counts its calls cannot keep in step.
    for size in generator.integers(1, _LARGEST_BATCH, _BATCHES):
        rows = generator.integers(len(seen), size=size)
        if _differ(first[rows], move_probabilities(policy, seen[rows])):
            return PolicyKind.NONDETERMINISTIC
    return PolicyKind.STATELESS


def _differ(one: Floats, other: Floats) -> bool:
    return bool(np.abs(one - other).max(initial=0) > _ROUNDING)
