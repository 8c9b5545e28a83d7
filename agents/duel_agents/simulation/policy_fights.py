"""Duels in which a policy is called for its moves, on one thread, as it may not be thread-safe.

A pairing is one hero against one opponent, with their policies. Its tally is an array that counts
its turns, wins, draws, losses and fights that were truncated, or "cut off", at the horizon. An
`Arena` is a batch of fights, as in a vector environment, and a seat is one side of them.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from duel_agents.policies.duel import FunctionAgent
from duel_agents.policies.kinds import PolicyKind
from duel_agents.simulation.rollout import rollout
from duel_agents.simulation.samples import Sample, sample_rollout
from duel_env import Matchup
from duel_env.base.policy import checked_probabilities
from duel_env.common.arrays import Ints
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.duel.engine.observations import BASIC, BASIC_SIZE
from duel_env.duel.engine.step import BY_CHAIN, step_first_fight
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move
from duel_env.jit.tally import ONGOING, TALLY_SIZE, TURNS

# Large enough for inference and small enough for the cache. A nondeterministic player may keep
# notes, so it gets the turns of one fight after the other, as in a user's own loop.
BATCH_SIZES = {
    PolicyKind.SCRIPTED: 8_192,
    PolicyKind.STATELESS: 8_192,
    PolicyKind.RECURRENT: 1_024,
    PolicyKind.NONDETERMINISTIC: 1,
}
_SAMPLED_AT_ONCE = 256  # The largest batch of `sample_policies`.


def play_policies(
    pairings: Sequence[Pairing], kind: PolicyKind, *, seed: int, fights: int, horizon: int
) -> Ints:
    """Play the fights of some pairings, with each policy asked about all of them in one batch.

    Args:
        pairings: Who fights.
        kind: The slowest kind of policy among them, which decides the size of a batch.
        seed: Seeds the fights.
        fights: How many each pairing plays.
        horizon: The turns after which a fight is cut off.

    Returns:
        A tally for each pairing.
    """
    total = fights * len(pairings)
    arena = Arena(Matchup(tuple(pairings)), min(total, BATCH_SIZES[kind]), max_turns=horizon)
    arena.seed_all(seed)

    policies = [policy for pairing in pairings for policy in pairing.policies if policy is not None]
    if arena.size == 1 and all(isinstance(policy, FunctionAgent) for policy in policies):
        return np.array([_call_functions(arena, row, fights, seed) for row in range(len(pairings))])

    def restart(places: Ints, numbers: Ints) -> None:
        arena.restart_on(places, numbers % len(pairings))

    restart(places=arena.everyone, numbers=arena.everyone)
    return rollout(arena, total, groups=len(pairings), restart=restart)


def sample_policies(
    pairing: Pairing, kind: PolicyKind, seed: int, fights: int, horizon: int
) -> Sample:
    """A sample of a pairing's fights, which tells whether they still lose life at `horizon`."""
    size = min(fights, _SAMPLED_AT_ONCE, BATCH_SIZES[kind])
    arena = Arena(Matchup((pairing,)), size, max_turns=horizon)
    arena.start(seed)
    return sample_rollout(arena, fights, horizon)


def _call_functions(arena: Arena, row: int, fights: int, seed: int) -> Ints:
    """The tally of pairing `row`, whose players are plain functions, one fight at a time.

    In `rollout`, the checks of a batch would cost ten times the turn.
    """
    tally = [0] * TALLY_SIZE
    hero, opponent = arena.source.pairings[row].policies
    generator = np.random.default_rng(seed)
    state = arena.fighters, arena.fights, arena.dice, arena.chains, arena.sheets
    unused_observation = np.empty(BASIC_SIZE, np.float32)

    def choice_of(agent: Any, seat: int) -> int:
        if agent is None:
            return BY_CHAIN  # The engine then draws the move from the hero's own odds.
        answer = agent.function(arena.observe(seat, agent.observation)[0])
        if isinstance(answer, int | np.integer) and 0 <= answer < len(Move):
            return int(answer)
        [probabilities] = checked_probabilities([agent.probabilities_of(answer)], (1, len(Move)))
        return int(generator.choice(len(Move), p=probabilities))

    with progress(tr("Simulating"), fights) as advance:
        for _ in range(fights):
            arena.restart_on(arena.everyone, np.array([row]))
            result = ONGOING
            while result == ONGOING:
                choice = choice_of(hero, seat=0)
                reply = choice_of(opponent, seat=1)
                result, _, _ = step_first_fight(
                    *state, choice, reply, arena.max_turns, BASIC, unused_observation
                )
                tally[TURNS] += 1
            tally[result] += 1
            advance(1)
    return np.array(tally)
