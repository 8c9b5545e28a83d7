"""Getting many fights of either game played, and tallied."""

import time
from collections.abc import Callable, Sequence
from threading import Event
from typing import TypeAlias

import numpy as np

from duel_env.base.arena import BaseArena, Step
from duel_env.common.arrays import Ints
from duel_env.common.progress import progress
from duel_env.common.threads import thread_pool
from duel_env.jit.tally import TALLY_SIZE, TURNS

# Adds fights from a first up to a last to a tally, and returns how far it got.
Simulator: TypeAlias = Callable[[int, int, Ints], int]

_LEAST_JOBS, _MOST_JOBS = 16, 4_096
_FIGHTS_A_JOB = 8_000
_LEAST_FIGHTS = 8
_SECONDS_A_FIGHT = 1e-4


def run_simulators(
    make_simulator: Callable[[int], Simulator], counts: Sequence[int], workers: int | None
) -> Ints:
    """A tally of `counts[i]` fights for each i. Each job makes simulators of its own."""
    tallies, stopped = np.zeros((len(counts), TALLY_SIZE), np.int64), Event()

    def play(job: list[tuple[int, int, int]]) -> Ints:
        counted = np.zeros((len(job), TALLY_SIZE), np.int64)
        for tally, (i, first, last) in zip(counted, job, strict=True):
            simulator = make_simulator(i)
            while first < last and not stopped.is_set():
                first = simulator(first, last, tally)
        return counted

    jobs = _share_out(counts)
    with progress("Simulating", sum(counts)) as advance, thread_pool(workers) as pool:
        try:
            for job, counted in zip(jobs, pool.map(play, jobs), strict=True):
                np.add.at(tallies, [i for i, _, _ in job], counted)
                advance(sum(last - first for _, first, last in job))
        finally:
            stopped.set()
    return tallies


def _share_out(counts: Sequence[int]) -> list[list[tuple[int, int, int]]]:
    """Jobs of about equal size, each a list of (pairing, first fight, last fight)."""
    total = sum(counts)
    size = max(min(_FIGHTS_A_JOB, total // _LEAST_JOBS + 1), total // _MOST_JOBS)
    jobs: list[list[tuple[int, int, int]]] = []
    filled = size
    for pairing, count in enumerate(counts):
        for first in range(0, count, size):
            if filled >= size:
                jobs.append([])
                filled = 0
            last = min(count, first + size)
            jobs[-1].append((pairing, first, last))
            filled += last - first
    return jobs


def tally_steps(arena: BaseArena, fights: int, step: Callable[[], Step]) -> Ints:
    """Each place in the arena plays a set number of fights, so that short ones are not favoured."""
    left, tally = (fights + arena.everyone) // arena.size, np.zeros(TALLY_SIZE, np.int64)
    with progress("Simulating", fights) as advance:
        while left.any():
            last = step()
            ended = (last.terminated | last.truncated) & (left > 0)
            tally += np.bincount(arena.results()[ended], minlength=TALLY_SIZE)
            tally[TURNS] += np.count_nonzero(last.played & (left > 0))
            left -= ended
            advance(int(ended.sum()))
    return tally


def fights_within(wanted: int, cost: float) -> int:
    """A round number of fights, each of which takes `cost` times what was allowed for one."""
    return (
        wanted if cost <= 1 else min(wanted, max(_LEAST_FIGHTS, int(float(f"{wanted / cost:.2g}"))))
    )


def timed_cost(started: float, fights: int) -> float:
    """For an agent that is called turn by turn, at a cost that only the clock can tell."""
    return (time.perf_counter() - started) / fights / _SECONDS_A_FIGHT
