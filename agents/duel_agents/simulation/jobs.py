"""Getting many fights of either game played, and tallied."""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import TypeAlias

import numpy as np

from duel_env.common.arrays import Ints
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.threads import thread_count, thread_pool
from duel_env.jit.tally import TALLY_SIZE

# Adds fights from a first up to a last to a tally, and returns how far it got.
Simulator: TypeAlias = Callable[[int, int, Ints], int]
# Adds each row of a job, a pairing with a first and a last fight, to a tally. It often yields.
JobPlayer: TypeAlias = Callable[[Ints, Ints], Iterator[None]]

_JOBS_A_THREAD, _MOST_JOBS = 8, 4_096
_FIGHTS_A_JOB = 8_000  # In each lane.
_LEAST_FIGHTS = 8


def run_jobs(
    player: JobPlayer,
    counts: Sequence[int] | Ints,
    workers: int | None,
    lanes: int = 1,
    size: int = TALLY_SIZE,
) -> Ints:
    """A tally of `size` numbers for each of `counts`, from a player of that many `lanes`."""
    tallies, stopped = np.zeros((len(counts), size), np.int64), Event()

    def play(job: Ints) -> Ints:
        counted = np.zeros((len(job), size), np.int64)
        for _ in player(job, counted):
            if stopped.is_set():
                break
        return counted

    wanted = np.asarray(counts, np.int64)
    jobs = _share_out(wanted, threads := thread_count(workers), lanes)
    with progress(tr("Simulating"), int(wanted.sum())) as advance, thread_pool(workers) as pool:
        try:
            # A search makes many short calls, for which starting a thread is dear.
            played = pool.map(play, jobs) if threads > 1 and jobs[1:] else map(play, jobs)
            for job, counted in zip(jobs, played, strict=True):
                np.add.at(tallies, job[:, 0], counted)
                advance(int((job[:, 2] - job[:, 1]).sum()))
        finally:
            stopped.set()
    return tallies


def one_by_one(make_simulator: Callable[[int], Simulator]) -> JobPlayer:
    """Each job makes simulators of its own."""

    def play(job: Ints, tallies: Ints) -> Iterator[None]:
        for tally, (i, first, last) in zip(tallies, job.tolist(), strict=True):
            simulator = make_simulator(i)
            while first < last:
                first = simulator(first, last, tally)
                yield

    return play


def _share_out(counts: Ints, threads: int, lanes: int) -> list[Ints]:
    """Jobs of equal size, each with rows of a pairing, its first fight and its last."""
    ends, total = counts.cumsum(), int(counts.sum())
    size = min(_FIGHTS_A_JOB * lanes, total // (_JOBS_A_THREAD * threads if threads > 1 else 1) + 1)
    size = max(size, total // _MOST_JOBS, min(lanes**2, total // threads + 1), lanes)
    if total <= size:  # As in most of a search's many calls.
        own = np.flatnonzero(counts)
        return [np.column_stack([own, np.zeros_like(own), counts[own]])] if total else []
    cuts = np.union1d(ends, np.arange(0, total, size))
    pairings = np.searchsorted(ends, cuts[:-1], side="right")
    before = np.append(0, ends)[pairings]
    rows = np.column_stack([pairings, cuts[:-1] - before, cuts[1:] - before])
    return np.split(rows, np.flatnonzero(cuts[:-1] % size == 0))[1:]


def fights_within(wanted: int, cost: float) -> int:
    """A round number of fights, each of which takes `cost` times what was allowed for one."""
    return (
        wanted if cost <= 1 else min(wanted, max(_LEAST_FIGHTS, int(float(f"{wanted / cost:.2g}"))))
    )
