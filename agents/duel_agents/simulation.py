"""Scoring by playing many fights. A seed gives the same result on any number of threads."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

import numpy as np

from duel_agents.scores import Score
from duel_env.arena import Arena
from duel_env.arrays import Ints
from duel_env.engine.dice import RANDOM_DICE
from duel_env.engine.fighter import FIGHTER, ONGOING
from duel_env.engine.simulator import TALLY_SIZE, TURNS, simulate_fights
from duel_env.errors import require_whole
from duel_env.matchup import DEFAULT_MAX_TURNS, MOST_TURNS, Matchup, Pairing
from duel_env.progress import progress
from duel_env.seeds import derive_seed
from duel_env.setups import Setups
from duel_env.threads import thread_pool

DEFAULT_FIGHTS = 200_000
MOST_FIGHTS = 10**12

_FIGHTS_A_JOB = 4_000
_MOST_JOBS = 4_096
_TURNS_A_CALL = 2_000_000
_FIGHTS_A_BATCH = 8_192  # With a policy: large enough for inference, small enough for the cache.


def simulate(
    matchup: Matchup,
    fights: int = DEFAULT_FIGHTS,
    seed: int = 0,
    max_turns: int = DEFAULT_MAX_TURNS,
    workers: int | None = None,
) -> Score:
    """The matchup's score, with the fights shared among its pairings by weight."""
    fights = require_whole("fights", fights, 1, MOST_FIGHTS)
    weights = np.array([pairing.weight for pairing in matchup.pairings])
    shares = np.diff(np.round(np.cumsum(weights) * fights), prepend=0).astype(np.int64)
    seeds = [derive_seed(seed, index) for index in range(len(weights))]
    tallies = play_out(matchup.pairings, np.maximum(shares, 1), seeds, max_turns, workers)
    return Score.from_tallies(tallies, weights)


def play_out(
    pairings: Sequence[Pairing],
    fights: Ints | int,
    seeds: Sequence[int],
    max_turns: int,
    workers: int | None = None,
) -> Ints:
    """A tally for each pairing. Pairings with the same seed get the same dice."""
    max_turns = require_whole("max_turns", max_turns, 1, MOST_TURNS)
    counts = np.broadcast_to(fights, len(pairings)).tolist()
    tallies = np.zeros((len(pairings), TALLY_SIZE), np.int64)
    setups, stopped = Setups(pairings), Event()
    scripted = [i for i, pairing in enumerate(pairings) if pairing.policies == (None, None)]

    def play(job: list[tuple[int, int, int]]) -> Ints:
        room = np.empty(2, FIGHTER), np.empty(1, RANDOM_DICE)
        counted = np.zeros((len(job), TALLY_SIZE), np.int64)
        for tally, (i, first, last) in zip(counted, job, strict=True):
            setup = setups.starts[i], setups.chains[i], seeds[i]
            while first < last and not stopped.is_set():
                first = simulate_fights(*setup, first, last, max_turns, _TURNS_A_CALL, *room, tally)
        return counted

    jobs = _share_out({i: counts[i] for i in scripted})
    with progress("Simulating", sum(counts)) as advance, thread_pool(workers) as pool:
        try:
            for job, counted in zip(jobs, pool.map(play, jobs), strict=True):
                np.add.at(tallies, [i for i, _, _ in job], counted)
                advance(sum(last - first for _, first, last in job))
        finally:
            stopped.set()
        for i in sorted(set(range(len(pairings))) - set(scripted)):
            for first in range(0, counts[i], _FIGHTS_A_BATCH):
                size = min(_FIGHTS_A_BATCH, counts[i] - first)
                tallies[i] += _play_batch(
                    pairings[i], size, derive_seed(seeds[i], first), max_turns
                )
                advance(size)
    return tallies


def _share_out(counts: dict[int, int]) -> list[list[tuple[int, int, int]]]:
    """Jobs of about equal size, each a list of (pairing, first fight, last fight)."""
    total = sum(counts.values())
    size = max(min(_FIGHTS_A_JOB, total // 16 + 1), total // _MOST_JOBS)
    jobs: list[list[tuple[int, int, int]]] = []
    filled = size
    for pairing, count in counts.items():
        for first in range(0, count, size):
            if filled >= size:
                jobs.append([])
                filled = 0
            last = min(count, first + size)
            jobs[-1].append((pairing, first, last))
            filled += last - first
    return jobs


def _play_batch(pairing: Pairing, size: int, seed: int, max_turns: int) -> Ints:
    """Fights in which a policy plays, on the caller's thread: it may not be thread-safe."""
    arena = Arena(Matchup((replace(pairing, weight=1.0),)), size, max_turns=max_turns)
    arena.seed_all(seed)
    arena.restart(arena.everyone)
    tally = np.zeros(TALLY_SIZE, np.int64)
    while arena.size:
        arena.play(arena.choices())
        results = np.bincount(arena.fights["result"], minlength=TALLY_SIZE)
        still_going, results[TURNS] = results[ONGOING], arena.size
        tally += results
        if still_going < arena.size:
            arena.keep(np.flatnonzero(arena.ongoing()))
    return tally
