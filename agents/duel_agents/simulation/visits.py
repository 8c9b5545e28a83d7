"""Watching where a player really goes, and what it plays there."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.duel import CERTAIN
from duel_agents.policies.kinds import PolicyKind, kinds_of, slowness_in
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_agents.simulation.rollout import IDLE, rollout
from duel_agents.solver.slow_players import has_searcher
from duel_env import Matchup
from duel_env.base.policy import is_recurrent
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.envs.arena import Arena
from duel_env.jit.tally import TURNS

_Part: TypeAlias = tuple[Records, Ints, Floats]

_FIRST_FIGHTS, _MOST_AT_ONCE = 16, 8_192
_NONDETERMINISTIC_SLOWDOWN, _ASKS = 10, 22
_MOST_NETWORK_MOVES = 12_000_000  # The time that a player who searches is watched for.


@dataclass(frozen=True)
class Visits:
    """Turns of whole fights on which the hero had a choice."""

    fighters: Records  # [turn, seat], as the turn began.
    probabilities: Floats  # [turn, choice]. Of a player with memory: the one that it made.
    fights: int


def watch(matchup: Matchup, turns: int, seed: int, budget: Budget) -> Visits:
    """About `turns` turns of the first seat, which a policy or a playbook plays."""
    kind = max(kinds_of(matchup.pairings))
    longest = min(cut_off(matchup.pairings, budget), MOST_ASKED_TURNS)
    generator, parts = np.random.default_rng(seed), list[_Part]()
    fights = played = 0
    size = _FIRST_FIGHTS if longest < MOST_ASKED_TURNS else 2
    turns = (
        -(-turns // _NONDETERMINISTIC_SLOWDOWN) if kind is PolicyKind.NONDETERMINISTIC else turns
    )
    if has_searcher(matchup.pairings):
        turns = min(turns, _MOST_NETWORK_MOVES // max(map(slowness_in, matchup.pairings)))
    while played < turns:
        # A player that keeps notes must see one fight after the other.
        size = 1 if kind is PolicyKind.NONDETERMINISTIC else size
        arena = Arena(matchup, size, max_turns=longest)
        arena.start(int(generator.integers(2**63)))
        played += _watch_to_the_end(arena, kind <= PolicyKind.STATELESS, generator, parts)
        fights += size
        size = min(_MOST_AT_ONCE, 1 + (turns - played) * fights // played)
    fighters, pairings, probabilities = map(np.concatenate, zip(*parts, strict=True))
    if kind > PolicyKind.STATELESS and not is_recurrent(policy := matchup.pairings[0].policy):
        probabilities = _ask_afterwards(matchup, policy, fighters, pairings)
    return Visits(fighters, probabilities, fights)


def _ask_afterwards(matchup: Matchup, policy: Any, fighters: Records, pairings: Ints) -> Floats:
    """A policy's probabilities in these states: the mean of many answers, if they differ."""
    arena = Arena(matchup, len(fighters))
    arena.fighters[:], arena.fights["pairing"] = fighters, pairings
    first, second = arena.probabilities(policy), arena.probabilities(policy)
    more = [] if np.allclose(first, second) else [arena.probabilities(policy) for _ in range(_ASKS)]
    return np.asarray(np.mean([first, second, *more], axis=0))


def _watch_to_the_end(
    arena: Arena, is_stateless: bool, generator: np.random.Generator, parts: list[_Part]
) -> int:
    """Add each turn of the arena's fights to `parts`, and return how many were played."""
    policy = arena.source.pairings[0].policy

    def choose(numbers: Ints) -> Ints:
        if is_stateless:
            probabilities = arena.probabilities(policy)
            draws = generator.random((arena.size, 1))
            choices = arena.choices((probabilities.cumsum(axis=1)[:, :-1] <= draws).sum(axis=1))
        else:
            choices = arena.choices()
            probabilities = CERTAIN[choices[0]]
        free = np.flatnonzero((numbers != IDLE) & ~arena.forced())
        parts.append(
            (arena.fighters.take(free, axis=0), arena.context()[free], probabilities[free])
        )
        return choices

    return int(rollout(arena, arena.size, choose=choose)[0, TURNS])
