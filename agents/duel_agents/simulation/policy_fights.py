"""Duels in which a policy is asked for its moves. It may not be thread-safe, so on one thread."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from duel_agents.policies.duel import FunctionAgent
from duel_agents.policies.kinds import PolicyKind
from duel_agents.simulation.jobs import tally_steps
from duel_agents.simulation.samples import Sample, sample_steps
from duel_env import Matchup
from duel_env.base.policy import checked_probabilities
from duel_env.common.arrays import Ints
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.engine.observations import BASIC, BASIC_SIZE
from duel_env.duel.engine.step import BY_CHAIN, step_first_fight
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move
from duel_env.jit.tally import ONGOING, TALLY_SIZE, TURNS

FIGHTS_A_BATCH = 8_192  # Large enough for inference, small enough for the cache.

_REMEMBERED_AT_ONCE = 256


def play_policies(pairing: Pairing, kind: PolicyKind, seed: int, fights: int, horizon: int) -> Ints:
    make_arena = partial(Arena, Matchup((pairing,)), max_turns=horizon)
    play = (_play_at_once, _play_in_places, _play_one_by_one)[kind - PolicyKind.STATELESS]
    tally = np.zeros(TALLY_SIZE, np.int64)
    with progress("Simulating", fights) as advance:
        for first in range(0, fights, FIGHTS_A_BATCH):
            size = min(FIGHTS_A_BATCH, fights - first)
            tally += play(make_arena, size, derive_seed(seed, first))
            advance(size)
    return tally


def sample_policies(
    pairing: Pairing, kind: PolicyKind, seed: int, fights: int, horizon: int
) -> Sample:
    size = 1 if kind is PolicyKind.NONDETERMINISTIC else min(fights, _REMEMBERED_AT_ONCE)
    arena = Arena(Matchup((pairing,)), size, max_turns=horizon)
    arena.start(seed)
    return sample_steps(arena, fights, horizon, lambda: arena.play(arena.choices()))


def _play_at_once(make_arena: Callable[[int], Arena], fights: int, seed: int) -> Ints:
    arena, tally = make_arena(fights), np.zeros(TALLY_SIZE, np.int64)
    arena.start(seed)
    while arena.size:
        arena.play(arena.choices())
        results = np.bincount(arena.results(), minlength=TALLY_SIZE)
        still_going, results[TURNS] = results[ONGOING], arena.size
        tally += results
        if still_going < arena.size:
            arena.keep(np.flatnonzero(arena.ongoing()))
    return tally


def _play_in_places(make_arena: Callable[[int], Arena], fights: int, seed: int) -> Ints:
    arena = make_arena(min(fights, _REMEMBERED_AT_ONCE))
    arena.start(seed)
    return tally_steps(arena, fights, lambda: arena.play(arena.choices()))


def _play_one_by_one(make_arena: Callable[[int], Arena], fights: int, seed: int) -> Ints:
    """As in a user's own loop, so that a player that keeps notes sees the turns in their order."""
    arena, tally = make_arena(1), [0] * TALLY_SIZE
    arena.seed(0, seed)
    policies, generator = arena.matchup.pairings[0].policies, np.random.default_rng(seed)
    seen = np.empty(BASIC_SIZE, np.float32)
    fight = arena.fighters, arena.fights, arena.dice, arena.chains, arena.sheets
    only_functions = all(each is None or isinstance(each, FunctionAgent) for each in policies)

    def move(seat: int, agent: Any) -> int:  # Spares a function the cost of a batch's checks.
        if agent is None:
            return BY_CHAIN
        given = agent.function(arena.observe(seat, agent.observation)[0])
        if not (isinstance(given, int | np.integer) and 0 <= given < len(Move)):
            [probabilities] = checked_probabilities([agent.probabilities_of(given)], (1, len(Move)))
            given = generator.choice(len(Move), p=probabilities)
        return int(given)

    for _ in range(fights):
        arena.restart(arena.everyone)
        result = ONGOING
        while result == ONGOING:
            if only_functions:
                choices = move(0, policies[0]), move(1, policies[1])
            else:
                choices = tuple(arena.choices()[:, 0].tolist())
            result = step_first_fight(*fight, choices[0], choices[1], arena.max_turns, BASIC, seen)[
                0
            ]
            tally[TURNS] += 1
        tally[result] += 1
    return np.array(tally)
