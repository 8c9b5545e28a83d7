"""Sampling the states that a player really visits, with what it plays in each.

The player is the hero's policy, in seat 0. A pairing is the hero against one opponent, and an
`Arena` is a batch of fights, as in a vector environment.

How the probabilities are read depends on the slowest `PolicyKind` in the matchup. The kinds are
ordered: `SCRIPTED < STATELESS < RECURRENT < NONDETERMINISTIC`. With the first two, the policy is
asked for them during the fight. With the others, only its choices are noted. It is then asked about
the same states afterwards, unless it has memory.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.duel import CERTAIN
from duel_agents.policies.kinds import PolicyKind, kinds_of, slowness_in
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_agents.simulation.rollout import IDLE, rollout
from duel_agents.solver.slow_players import has_searcher
from duel_env import Matchup, Playbook
from duel_env.base.policy import is_recurrent
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.envs.arena import Arena
from duel_env.duel.playbooks.playbook import lines_in
from duel_env.jit.tally import TURNS

_FIRST_FIGHTS = 16  # The size of the first batch. Its fights' mean length sizes the next one.
_FIRST_LONG_FIGHTS = 2  # Its size where the horizon is so long that one fight may be enough.
_MOST_AT_ONCE = 8_192  # The most fights in a batch.
_NONDETERMINISTIC_SLOWDOWN = 10  # The turns wanted are divided by this, for such a player.
_ANSWERS = 24  # If a policy's answers for one state vary, this many are averaged.
# A player who searches for its moves is watched for the time of this many moves of a network.
_MOST_NETWORK_MOVES = 12_000_000


@dataclass(frozen=True)
class Visits:
    """Turns of whole fights on which the hero had a choice, being neither stunned nor in a taunt.

    Attributes:
        fighters: `[turn, seat]`: the engine's records of both heroes, as the turn began.
        probabilities: `[turn, choice]`. A player with memory has 1 for the choice that it made.
        fights: The number of fights that were played.
    """

    fighters: Records
    probabilities: Floats
    fights: int


class _Step(NamedTuple):
    """One step of a batch, in the fights whose hero had a choice."""

    fighters: Records
    pairings: Ints  # Each fight's index in the matchup's pairings.
    probabilities: Floats


def watch(matchup: Matchup, turns: int, seed: int, budget: Budget) -> Visits:
    """Record whole fights.

    Args:
        matchup: Who fights. A policy or a playbook plays its hero.
        turns: About how many to play. A slow player gets fewer.
        seed: Seeds the fights.
        budget: Has the user's limit on turns, if any.

    Returns:
        The hero's turns.
    """
    kind = max(kinds_of(matchup.pairings))
    steps: list[_Step] = []
    fights = _play_fights(matchup, kind, steps.append, turns=turns, seed=seed, budget=budget)

    # Without a dtype, NumPy would compare the records of all the steps, field by field.
    fighters = np.concatenate([step.fighters for step in steps], dtype=FIGHTER)
    pairings = np.concatenate([step.pairings for step in steps])
    probabilities = np.concatenate([step.probabilities for step in steps])
    policy = matchup.pairings[0].policy
    if kind > PolicyKind.STATELESS and not is_recurrent(policy):
        probabilities = _ask_afterwards(matchup, policy, fighters, pairings)
    return Visits(fighters, probabilities, fights)


def count_lines(
    matchup: Matchup, playbook: Playbook, turns: int, seed: int, budget: Budget
) -> Ints:
    """Count the turns that each line of a playbook plays, without keeping their states.

    Args:
        matchup: Who fights.
        playbook: It plays the hero.
        turns: About how many to play, as for `watch`.
        seed: Seeds the fights.
        budget: Has the user's limit on turns, if any.

    Returns:
        For each line, the turns on which the hero had a choice and that line made it.
    """
    played = matchup.played_by(playbook)
    counts = np.zeros(len(playbook.lines), np.int64)

    def count(step: _Step) -> None:
        counts[:] += np.bincount(lines_in(playbook, step.fighters), minlength=len(counts))

    kind = max(kinds_of(played.pairings))
    _play_fights(played, kind, count, turns=turns, seed=seed, budget=budget)
    return counts


def _play_fights(
    matchup: Matchup,
    kind: PolicyKind,
    note: Callable[[_Step], None],
    *,
    turns: int,
    seed: int,
    budget: Budget,
) -> int:
    """Play whole fights for about that many turns, `note` each step, and return how many fights."""
    horizon = min(cut_off(matchup.pairings, budget), MOST_ASKED_TURNS)
    turns = _affordable_turns(matchup, kind, turns)
    generator = np.random.default_rng(seed)
    fights = 0
    played = 0
    size = _FIRST_FIGHTS if horizon < MOST_ASKED_TURNS else _FIRST_LONG_FIGHTS
    while played < turns:
        if kind is PolicyKind.NONDETERMINISTIC:
            size = 1  # It may keep notes, so it must see one fight after the other.
        arena = Arena(matchup, size, max_turns=horizon)
        arena.start(int(generator.integers(2**63)))
        played += _watch_to_the_end(arena, kind, generator, note)
        fights += size
        # Enough fights for the turns that are left, at the mean length so far.
        size = min(_MOST_AT_ONCE, 1 + (turns - played) * fights // played)
    return fights


def _affordable_turns(matchup: Matchup, kind: PolicyKind, turns: int) -> int:
    """`turns`, or fewer if a player is nondeterministic or searches for its moves."""
    if kind is PolicyKind.NONDETERMINISTIC:
        turns = math.ceil(turns / _NONDETERMINISTIC_SLOWDOWN)
    if has_searcher(matchup.pairings):
        slowness = max(map(slowness_in, matchup.pairings))
        turns = min(turns, _MOST_NETWORK_MOVES // slowness)
    return turns


def _ask_afterwards(matchup: Matchup, policy: Any, fighters: Records, pairings: Ints) -> Floats:
    """A policy's probabilities in these states: the mean of many answers, if they differ."""
    arena = Arena(matchup, len(fighters))
    arena.fighters[:] = fighters
    arena.fights["pairing"] = pairings
    answers = [arena.probabilities(policy), arena.probabilities(policy)]
    if not np.allclose(answers[0], answers[1]):
        answers += [arena.probabilities(policy) for _ in range(_ANSWERS - len(answers))]
    return np.asarray(np.mean(answers, axis=0))


def _watch_to_the_end(
    arena: Arena, kind: PolicyKind, generator: np.random.Generator, note: Callable[[_Step], None]
) -> int:
    """`note` each step of the arena's fights, and return the turns that were played."""
    policy = arena.source.pairings[0].policy

    def choose_and_record(numbers: Ints) -> Ints:
        if kind <= PolicyKind.STATELESS:
            probabilities = arena.probabilities(policy)
            choices = arena.choices(_draw_choices(probabilities, generator))
        else:  # Asking it once more could change what it remembers.
            choices = arena.choices()
            probabilities = CERTAIN[choices[0]]  # The hero's choices, one-hot.
        # Leave out the fights that are over, numbered IDLE, and those whose move is forced.
        free = np.flatnonzero((numbers != IDLE) & ~arena.forced())
        fighters = arena.fighters.take(free, axis=0)
        note(_Step(fighters, arena.context()[free], probabilities[free]))
        return choices

    [tally] = rollout(arena, arena.size, choose=choose_and_record)
    return int(tally[TURNS])


def _draw_choices(probabilities: Floats, generator: np.random.Generator) -> Ints:
    """One choice for each row, by inverting its cumulative distribution."""
    draws = generator.random((len(probabilities), 1))
    return np.asarray((probabilities.cumsum(axis=1)[:, :-1] <= draws).sum(axis=1))
