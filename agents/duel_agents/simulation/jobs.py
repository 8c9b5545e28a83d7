"""Sharing many fights of either game among threads, and adding up their tallies.

A job is an array with rows of three numbers: a pairing, its first fight, and one past its last.
Each fight is seeded by its number, so how they are shared changes no result.

A pairing is two sides that fight, here given by its index. A tally is an array that counts its
turns, wins, draws, losses and truncated fights. A simulator with SIMD lanes plays one fight in each
lane at once.
"""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import Any, TypeAlias

import numpy as np

from duel_env.common.arrays import Ints, Records
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.threads import thread_count, thread_pool
from duel_env.jit.tally import TALLY_SIZE

# Adds the fights from a first up to a last to a tally, and returns how far it got.
Simulator: TypeAlias = Callable[[int, int, Ints], int]
# Adds each row of a job to its row of some tallies. It yields often, so that it can be stopped.
JobPlayer: TypeAlias = Callable[[Ints, Ints], Iterator[None]]

PAIRING, FIRST, LAST = range(3)  # The columns of a job.

_JOBS_A_THREAD = 8  # Several, since some take longer than others.
_MOST_JOBS = 4_096
_FIGHTS_A_JOB = 8_000  # For each SIMD lane, unless that would make more than `_MOST_JOBS`.
_LEAST_FIGHTS = 8  # A score is not cut below this many fights, however long they are.
_PADDING_BYTES = 128  # On each side of a thread's scratch records.


def run_jobs(
    player: JobPlayer,
    counts: Sequence[int] | Ints,
    workers: int | None,
    *,
    lanes: int = 1,
    tally_size: int = TALLY_SIZE,
) -> Ints:
    """Play fights on a pool of threads.

    Args:
        player: Plays one job.
        counts: The number of fights of each pairing.
        workers: The number of threads. By default, one for each core.
        lanes: The fights that `player` plays at once.
        tally_size: The numbers in one of its tallies.

    Returns:
        A tally for each pairing.
    """
    tallies = np.zeros((len(counts), tally_size), np.int64)
    stopped = Event()

    def play(job: Ints) -> Ints:
        job_tallies = np.zeros((len(job), tally_size), np.int64)
        for _ in player(job, job_tallies):
            if stopped.is_set():
                break
        return job_tallies

    wanted = np.asarray(counts, np.int64)
    threads = thread_count(workers)
    jobs = _split_into_jobs(wanted, threads, lanes)
    with progress(tr("Simulating"), int(wanted.sum())) as advance, thread_pool(workers) as pool:
        try:
            # A search makes many short calls, for which starting a thread is dear.
            played = pool.map(play, jobs) if threads > 1 and len(jobs) > 1 else map(play, jobs)
            for job, job_tallies in zip(jobs, played, strict=True):
                np.add.at(tallies, job[:, PAIRING], job_tallies)
                advance(int((job[:, LAST] - job[:, FIRST]).sum()))
        finally:
            stopped.set()
    return tallies


def one_by_one(make_simulator: Callable[[int], Simulator]) -> JobPlayer:
    """A player of one fight at a time. For each row of a job, it makes its pairing's simulator."""

    def play(job: Ints, tallies: Ints) -> Iterator[None]:
        for tally, (pairing, first, last) in zip(tallies, job.tolist(), strict=True):
            simulator = make_simulator(pairing)
            while first < last:
                first = simulator(first, last, tally)
                yield

    return play


def _split_into_jobs(counts: Ints, threads: int, lanes: int) -> list[Ints]:
    """Put all the pairings' fights in one line, and cut that into jobs of equal size."""
    total = int(counts.sum())
    if total == 0:
        return []
    size = _job_size(total, threads, lanes)
    if total <= size:  # As in most of a search's many calls.
        playing = np.flatnonzero(counts)
        return [np.column_stack([playing, np.zeros_like(playing), counts[playing]])]

    # A row ends wherever a pairing or a job does.
    pairing_ends = counts.cumsum()
    cuts = np.union1d(pairing_ends, np.arange(0, total, size))
    row_starts = cuts[:-1]
    row_ends = cuts[1:]
    pairings = np.searchsorted(pairing_ends, row_starts, side="right")
    before = (pairing_ends - counts)[pairings]
    rows = np.column_stack([pairings, row_starts - before, row_ends - before])
    job_starts = np.flatnonzero(row_starts % size == 0)
    return np.split(rows, job_starts[1:])


def _job_size(total: int, threads: int, lanes: int) -> int:
    """The fights in one job, so that the threads share the work and the lanes stay full."""
    wanted_jobs = _JOBS_A_THREAD * threads if threads > 1 else 1
    size = min(_FIGHTS_A_JOB * lanes, total // wanted_jobs + 1)
    # Lanes idle at the end of a job, so each gets many fights, unless a thread would then get none.
    fills_lanes = max(lanes, min(lanes**2, total // threads + 1))
    return max(size, fills_lanes, total // _MOST_JOBS)


def thread_scratch(count: int, dtype: np.dtype[Any]) -> Records:
    """Zeroed records for one thread to write to on every turn.

    They are padded on both sides, or two threads could write to one cache line.
    """
    padding = _PADDING_BYTES // dtype.itemsize + 1
    return np.zeros(count + 2 * padding, dtype)[padding : padding + count]


def fights_within(wanted: int, cost: float) -> int:
    """The fights that can be afforded, if each takes `cost` times what was allowed for one.

    That is `wanted`, or else a round number below it.
    """
    if cost <= 1:
        return wanted
    return min(wanted, max(_LEAST_FIGHTS, _to_two_digits(wanted / cost)))


def _to_two_digits(number: float) -> int:
    """The number rounded to two significant digits: 12,345 gives 12,000."""
    return int(float(f"{number:.2g}"))
