"""Telling what kind of player a policy is, and so how its fights can be scored.

An exact score needs players whose probabilities depend on the state alone. A player may instead
have memory, or draw random numbers of its own. It need not say so, so this module tests it: it asks
the player again about the same observations, and compares the answers.

A pairing is a hero and one opponent, with the players of both seats.
"""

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

# The test plays this many fights, for this many turns, to collect observations.
_FIGHTS = 24
_TURNS = 30
# It then asks again about random batches of them.
_BATCHES = 12
_LARGEST_BATCH = 300

_FUNCTION_STRIDE = 5  # In a solve, a function is asked again about one state in this many.
_ROUNDING = 1e-4  # Probabilities that are this close count as the same answer.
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
    """For each pairing, the slower kind of its two players. Each policy is tested only once."""
    known: dict[int, PolicyKind] = {}
    kinds = []
    for pairing in pairings:
        for seat, policy in enumerate(pairing.policies):
            if id(policy) not in known:
                known[id(policy)] = _kind_of(policy, pairing, seat)
        kinds.append(max(known[id(policy)] for policy in pairing.policies))
    return kinds


def slowness_of(*players: object) -> int:
    """The slowest player's time for a move, as a multiple of a network's.

    A slow player, such as one that searches, declares this in its `slowness`.
    """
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
    """Whether every player's probabilities depend on the state alone."""
    policies = (policy for pairing in pairings for policy in pairing.policies)
    if any(map(sees_last_moves, policies)):
        return False
    return max(kinds_of(pairings)) <= PolicyKind.STATELESS


def why_unsolvable(pairing: Pairing) -> str | None:
    """Why a pairing has no exact score, in words that follow "a player". None if it has one."""
    if any(map(sees_last_moves, pairing.policies)):
        return "sees the last moves"
    return _UNSOLVABLE.get(kinds_of([pairing])[0])


def require_solvable(pairing: Pairing) -> None:
    """Raise NotSolvableError if the pairing has no exact score."""
    why = why_unsolvable(pairing)
    if why:
        raise _not_solvable(why)


def ask_twice(policy: Any, observations: Observations) -> Floats:
    """A policy's probabilities. It is asked twice, to find randomness that the test missed."""
    probabilities = move_probabilities(policy, observations)
    if getattr(policy, "is_deterministic", False):
        return probabilities
    # A function is slow, so only some rows are repeated. A network gets the same batch again,
    # since it may round otherwise in another.
    stride = _FUNCTION_STRIDE if hasattr(policy, "function") else 1
    if _differ(probabilities[::stride], move_probabilities(policy, observations[::stride])):
        raise _not_solvable(_TWO_WAYS)
    return probabilities


def _not_solvable(why: str) -> NotSolvableError:
    told = f'a policy {why}, so there is no exact score: `method="simulate"` scores it'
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
    if _answers_in_two_ways(policy, _visited_observations(policy, pairing, seat)):
        return PolicyKind.NONDETERMINISTIC
    return PolicyKind.STATELESS


def _visited_observations(policy: Any, pairing: Pairing, seat: int) -> Observations:
    """What a policy observes in a few fights, from its seat."""
    arena = Arena(Matchup((pairing,)), _FIGHTS)
    visits = []
    arena.start(0)
    for _ in range(_TURNS):
        visits.append(arena.observe(seat, policy.observation))
        arena.play(arena.choices(), restart_at_once=True)
    return np.concatenate(visits)


def _answers_in_two_ways(policy: Any, seen: Observations) -> bool:
    """Whether a policy's answer to any of these observations changes when it is asked again."""
    generator = np.random.default_rng(0)
    first = move_probabilities(policy, seen.copy())
    # Batches of odd sizes, in no order: a player that counts its calls cannot keep in step.
    for size in generator.integers(1, _LARGEST_BATCH, _BATCHES):
        rows = generator.integers(len(seen), size=size)
        if _differ(first[rows], move_probabilities(policy, seen[rows])):
            return True
    return False


def _differ(one: Floats, other: Floats) -> bool:
    return bool(np.abs(one - other).max(initial=0) > _ROUNDING)
