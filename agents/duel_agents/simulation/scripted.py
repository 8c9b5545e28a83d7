"""Fights between chains and playbooks, on the faster of the two simulators. Both count alike."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from duel_agents.budget import Budget
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.jobs import Simulator, one_by_one, run_jobs
from duel_agents.simulation.samples import Sample, sample_twice
from duel_env.common.arrays import Floats, Ints
from duel_env.common.threads import thread_count
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.engine.lane_simulator import Setups, new_workspace, simulate_in_lanes
from duel_env.duel.engine.simulator import simulate_fights
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.jit.dice import RANDOM_DICE
from duel_env.jit.simd.lanes import lanes_pay
from duel_env.jit.simd.vectors import LANES

_TURNS_A_CALL = 2_000_000
_SHORT_FIGHT = 20_000  # Turns. Empty lanes then waste a few milliseconds at most.
_NO_LIVES = np.empty((0, 2), np.int64)


def play_scripted(
    pairings: Sequence[Pairing], counts: Sequence[int], seeds: Sequence[int], budget: Budget
) -> Ints:
    """A tally of `counts[i]` fights for each pairing."""
    limits = np.array([cut_off([pairing], budget) for pairing in pairings])
    fights, dice = np.array(counts, np.int64), np.array(seeds, np.int64)
    return _play(InitialStates(pairings), limits, fights, dice, budget)


def sample_scripted(
    pairing: Pairing, seed: int, budget: Budget, fights: int, horizon: int
) -> Sample:
    states = InitialStates([pairing])

    def play(turns: int, lives_left: Ints) -> Ints:
        setups = Setups(states.starts, states.chains, np.array([seed]), np.array([turns]))
        player = one_by_one(partial(_simulator, states, setups, lives_left))
        return np.asarray(run_jobs(player, [fights], budget.workers)[0])

    return sample_twice(play, fights, horizon)


class ChainTrials:
    """Tries many chains on the hero's sheet, without building a hero for each."""

    def __init__(self, pairings: Sequence[Pairing], budget: Budget) -> None:
        self._states = InitialStates([pairing.played_by(None) for pairing in pairings])
        self._limits = np.array([cut_off([pairing], budget) for pairing in pairings])
        self._budget = budget

    def play(self, distributions: Floats, fights: Ints | int, seeds: Ints) -> Ints:
        """Tallies by `[chain, pairing]`. All chains meet a pairing on common random numbers."""
        states, count = self._states.with_chains(distributions), len(distributions)
        counts = np.broadcast_to(fights, (count, len(seeds))).T.ravel()
        tallies = _play(
            states, self._limits.repeat(count), counts, seeds.repeat(count), self._budget
        )
        return tallies.reshape(len(seeds), count, -1).swapaxes(0, 1)


def _play(states: InitialStates, limits: Ints, fights: Ints, seeds: Ints, budget: Budget) -> Ints:
    setups = Setups(states.starts, states.chains, seeds, limits)
    if _fill_lanes(states, fights, limits, budget):
        return run_jobs(partial(_in_lanes, states, setups), fights, budget.workers, LANES)
    player = one_by_one(partial(_simulator, states, setups, _NO_LIVES))
    return run_jobs(player, fights, budget.workers)


def _fill_lanes(states: InitialStates, counts: Ints, limits: Ints, budget: Budget) -> bool:
    """A few long fights are quicker one at a time."""
    if not lanes_pay():
        return False
    if (long := counts[limits > _SHORT_FIGHT].sum()) == 0:
        return True
    workspaces = max(thread_count(budget.workers), len(_changes(states.playbooks)) - 1)
    return bool(long >= LANES * workspaces)


def _changes(playbooks: Ints) -> list[int]:
    """Where each run of equal rows starts, and where the last one ends."""
    return [0, *np.flatnonzero(np.diff(playbooks, axis=0).any(axis=1)) + 1, len(playbooks)]


def _in_lanes(states: InitialStates, setups: Setups, job: Ints, tallies: Ints) -> Iterator[None]:
    playbooks = states.playbooks[job[:, 0]]
    for first, last in pairwise(_changes(playbooks)):
        tables = states.tables[playbooks[first, 0]], states.tables[playbooks[first, 1]]
        work = job[first:last].copy(), setups, tables, new_workspace()
        while not simulate_in_lanes(*work, _TURNS_A_CALL // LANES + 1, tallies[first:last]):
            yield


def _simulator(states: InitialStates, setups: Setups, lives_left: Ints, i: int) -> Simulator:
    setup = states.starts[i], states.chains[i], states.clauses, states.playbooks[i], setups.seeds[i]
    # Padded, or two threads could write to one cache line on every turn.
    workspace = np.empty(6, FIGHTER)[2:4], np.empty(33, RANDOM_DICE)[16:17], np.zeros(1, np.int64)
    return lambda first, last, tally: simulate_fights(
        *setup, first, last, setups.max_turns[i], _TURNS_A_CALL, *workspace, lives_left, tally
    )
