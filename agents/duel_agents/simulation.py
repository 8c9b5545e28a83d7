"""Scoring by playing many fights. A seed gives the same result on any number of threads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duel_agents.budget import MOST_FIGHTS, Budget
from duel_agents.jobs import Simulator, run_simulators
from duel_agents.scores import Score
from duel_env import Matchup
from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.arena import Arena
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.simulator import simulate_fights
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.jit.dice import RANDOM_DICE
from duel_env.jit.tally import MOST_TURNS, ONGOING, TALLY_SIZE, TURNS

_TURNS_A_CALL = 2_000_000
_FIGHTS_A_BATCH = 8_192  # With a policy: large enough for inference, small enough for the cache.


def simulate(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Score:
    """The matchup's score, with the fights shared among its pairings by weight."""
    fights = require_whole("fights", fights, 1, MOST_FIGHTS)
    weights = np.array([pairing.weight for pairing in matchup.pairings])
    shares = np.diff(np.round(np.cumsum(weights) * fights), prepend=0).astype(np.int64)
    seeds = [derive_seed(seed, index) for index in range(len(weights))]
    tallies = play_out(matchup.pairings, np.maximum(shares, 1), seeds, budget)
    return Score.from_tallies(tallies, weights)


def play_out(
    pairings: Sequence[Pairing], fights: Ints | int, seeds: Sequence[int], budget: Budget
) -> Ints:
    """A tally for each pairing. Pairings with the same seed get the same dice."""
    max_turns = require_whole("max_turns", budget.cut_off, 1, MOST_TURNS)
    counts = np.broadcast_to(fights, len(pairings)).tolist()
    setups = InitialStates(pairings)

    def simulator(i: int) -> Simulator:
        setup = setups.starts[i], setups.chains[i], seeds[i]
        # Padded, or two threads could write to one cache line on every turn.
        room = np.empty(6, FIGHTER)[2:4], np.empty(33, RANDOM_DICE)[16:17]
        return lambda first, last, tally: simulate_fights(
            *setup, first, last, max_turns, _TURNS_A_CALL, *room, tally
        )

    with_policy = [i for i, pairing in enumerate(pairings) if pairing.policies != (None, None)]
    scripted = np.array(counts)
    scripted[with_policy] = 0
    tallies = run_simulators(simulator, scripted.tolist(), budget.workers)
    with progress("Simulating", sum(counts[i] for i in with_policy)) as advance:
        for i in with_policy:
            for first in range(0, counts[i], _FIGHTS_A_BATCH):
                size = min(_FIGHTS_A_BATCH, counts[i] - first)
                seed = derive_seed(seeds[i], first)
                tallies[i] += _play_batch(pairings[i], size, seed, max_turns)
                advance(size)
    return tallies


def _play_batch(pairing: Pairing, size: int, seed: int, max_turns: int) -> Ints:
    """Fights in which a policy plays, on the caller's thread: it may not be thread-safe."""
    arena = Arena(Matchup((replace(pairing, weight=1.0),)), size, max_turns=max_turns)
    arena.start(seed)
    tally = np.zeros(TALLY_SIZE, np.int64)
    while arena.size:
        arena.play(arena.choices())
        results = np.bincount(arena.fights["result"], minlength=TALLY_SIZE)
        still_going, results[TURNS] = results[ONGOING], arena.size
        tally += results
        if still_going < arena.size:
            arena.keep(np.flatnonzero(arena.ongoing()))
    return tally
