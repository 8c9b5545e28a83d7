"""Duels between chains and playbooks, in compiled code.

One simulator plays a fight in each lane of the processor's SIMD registers, and the other plays one
fight at a time. Their tallies are equal, so each call takes whichever is faster.

Chains and playbooks are the scripted policies: fixed odds of each move, and rules that depend on
the state. A pairing is one hero against one opponent. Its tally is an array that counts its turns,
wins, draws, losses and fights that were truncated at the horizon, the limit on turns. A job is one
thread's share of the fights, as rows of a pairing and a range of its fights.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from duel_agents.budget import Budget
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.jobs import PAIRING, Simulator, one_by_one, run_jobs, thread_scratch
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

_TURNS_A_CALL = 2_000_000  # Compiled code returns this often, to let Ctrl-C in.
_SHORT_HORIZON = 20_000  # Up to this, empty lanes waste a few milliseconds at most.
_NO_LIVES = np.empty((0, 2), np.int64)  # For a caller that wants no lives written.


def play_scripted(
    pairings: Sequence[Pairing], counts: Sequence[int], seeds: Sequence[int], budget: Budget
) -> Ints:
    """Play each pairing's fights up to its horizon.

    Args:
        pairings: Who fights. One with a count of 0 may have any players.
        counts: The number of fights of each.
        seeds: The seed of each.
        budget: Has the number of threads, and the user's limit on turns, if any.

    Returns:
        A tally for each pairing.
    """
    return _play(
        InitialStates(pairings),
        horizons=_horizons(pairings, budget),
        counts=np.array(counts, np.int64),
        seeds=np.array(seeds, np.int64),
        budget=budget,
    )


def sample_scripted(
    pairing: Pairing, seed: int, budget: Budget, fights: int, horizon: int
) -> Sample:
    """A sample of a pairing's fights, which tells whether they still lose life at `horizon`."""
    states = InitialStates([pairing])

    def play(max_turns: int, lives_left: Ints) -> Ints:
        setups = Setups(states.starts, states.chains, np.array([seed]), np.array([max_turns]))
        player = one_by_one(partial(_simulator, states, setups, lives_left))
        return np.asarray(run_jobs(player, [fights], budget.workers)[0])

    return sample_twice(play, fights, horizon)


class ChainTrials:
    """Tries many chains as the hero's own, without building a hero for each.

    Args:
        pairings: Who fights. The opponents play chains or playbooks.
        budget: Has the number of threads, and the limit on turns, if any.
    """

    def __init__(self, pairings: Sequence[Pairing], budget: Budget) -> None:
        self._states = InitialStates([pairing.played_by(None) for pairing in pairings])
        self._horizons = _horizons(pairings, budget)
        self._budget = budget

    def play(self, distributions: Floats, fights: Ints | int, seeds: Ints) -> Ints:
        """Play every chain in every pairing, on common random numbers.

        Args:
            distributions: The `[chain, move]` probabilities.
            fights: Their number, by `[chain, pairing]` or for all alike.
            seeds: One for each pairing.

        Returns:
            The `[chain, pairing]` tallies.
        """
        chains = len(distributions)
        pairings = len(seeds)
        # `with_chains` lists all the chains for the first pairing, then all for the second.
        tallies = _play(
            self._states.with_chains(distributions),
            horizons=self._horizons.repeat(chains),
            counts=np.broadcast_to(fights, (chains, pairings)).T.ravel(),
            seeds=seeds.repeat(chains),
            budget=self._budget,
        )
        return tallies.reshape(pairings, chains, -1).swapaxes(0, 1)


def _horizons(pairings: Sequence[Pairing], budget: Budget) -> Ints:
    return np.array([cut_off([pairing], budget) for pairing in pairings])


def _play(
    states: InitialStates, *, horizons: Ints, counts: Ints, seeds: Ints, budget: Budget
) -> Ints:
    """A tally for each row of `states`, from whichever simulator is faster."""
    setups = Setups(states.starts, states.chains, seeds, horizons)
    if _are_lanes_faster(states, counts, horizons, budget):
        in_lanes = partial(_play_in_lanes, states, setups)
        return run_jobs(in_lanes, counts, budget.workers, lanes=LANES)
    player = one_by_one(partial(_simulator, states, setups, _NO_LIVES))
    return run_jobs(player, counts, budget.workers)


def _are_lanes_faster(states: InitialStates, counts: Ints, horizons: Ints, budget: Budget) -> bool:
    """Whether to use SIMD: if the processor suits it, unless too few long fights fill its lanes."""
    if not lanes_pay():
        return False
    long_fights = counts[horizons > _SHORT_HORIZON].sum()
    if long_fights == 0:
        return True
    batches = max(thread_count(budget.workers), len(_equal_runs(states.playbooks)))
    return bool(long_fights >= LANES * batches)


def _equal_runs(playbooks: Ints) -> list[tuple[int, int]]:
    """The start and the end of each run of rows that have the same two playbooks."""
    changes = np.flatnonzero(np.diff(playbooks, axis=0).any(axis=1)) + 1
    return list(pairwise([0, *changes, len(playbooks)]))


def _play_in_lanes(
    states: InitialStates, setups: Setups, job: Ints, tallies: Ints
) -> Iterator[None]:
    """Add a job's fights to `tallies` with SIMD, yielding often so that it can be stopped.

    All the lanes of a batch must play the same playbooks, so each run of such rows is one batch.
    """
    playbooks = states.playbooks[job[:, PAIRING]]
    turns_a_lane = _TURNS_A_CALL // LANES + 1
    for start, end in _equal_runs(playbooks):
        own, theirs = playbooks[start]
        tables = states.tables[own], states.tables[theirs]
        rows = job[start:end].copy()  # The simulator keeps its place in them.
        workspace = new_workspace()
        counted = tallies[start:end]
        while not simulate_in_lanes(rows, setups, tables, workspace, turns_a_lane, counted):
            yield


def _simulator(states: InitialStates, setups: Setups, lives_left: Ints, pairing: int) -> Simulator:
    """The simulator of one fight at a time, with scratch space of its own."""
    fighters = thread_scratch(2, FIGHTER)
    dice = thread_scratch(1, RANDOM_DICE)
    under_way = np.zeros(1, np.int64)

    def simulate(first: int, last: int, tally: Ints) -> int:
        return simulate_fights(
            start=states.starts[pairing],
            chains=states.chains[pairing],
            clauses=states.clauses,
            playbooks=states.playbooks[pairing],
            seed=setups.seeds[pairing],
            first=first,
            last=last,
            max_turns=setups.max_turns[pairing],
            turn_budget=_TURNS_A_CALL,
            fighters=fighters,
            all_dice=dice,
            under_way=under_way,
            lives_left=lives_left,
            tally=tally,
        )

    return simulate
