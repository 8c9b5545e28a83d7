"""Monte Carlo scores of duels. A seed gives the same result on any number of threads.

A matchup is a weighted list of pairings, each one hero against one opponent with their policies. A
tally is an array that counts a pairing's turns, wins, draws, losses and cut-off fights. A
`PolicyKind` says how a pairing can be played: from the fastest, scripted, in compiled code, to the
slowest, nondeterministic, one fight at a time.

Fights are first truncated, or "cut off", at a horizon: a limit on turns that fits the heroes. A
pairing has stalled if 0.05% or more of its fights reach it. Unless the user set that limit, stalled
pairings are then played on, as `long_fights.py` describes. Fights that are too long even for that
are awarded to the side that was winning. A stalled pairing may be solved exactly instead, if that
is quick.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from duel_agents.budget import DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.policies.kinds import NotSolvableError, PolicyKind, kinds_of, slowness_in
from duel_agents.scores import VISIBLE_SHARE, Score, cut_off_share, fights_in
from duel_agents.simulation.duel_limits import LEAST_LIMITS, WHOLE_LIMITS
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.jobs import fights_within
from duel_agents.simulation.limits import Limits
from duel_agents.simulation.long_fights import LongFights, warn_of_trend
from duel_agents.simulation.policy_fights import play_policies, sample_policies
from duel_agents.simulation.scripted import play_scripted, sample_scripted
from duel_agents.solver.size import impatient, is_quick
from duel_agents.solver.slow_players import has_searcher, warn_of_wait
from duel_env import Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.engine.traits import HEALS_AGAIN
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, TURNS, WIN

# The mean length of a fight, in turns, above which fewer are played than were wanted. It is set so
# that 200,000 take seconds.
ALLOWANCE = {
    PolicyKind.SCRIPTED: 150,
    PolicyKind.STATELESS: 50,
    PolicyKind.RECURRENT: 4,
    PolicyKind.NONDETERMINISTIC: 1,
}

_PILOT_FIGHTS = 16  # Played only to see how long fights are.
_SLOW_PILOT_FIGHTS = 4  # The same, with a player who searches.
_SOLVES = 2  # Solving is tried only if this many solves for each stalled pairing would be quick.


def simulate(matchup: Matchup, seed: int, budget: Budget) -> Score:
    """Score a matchup, with the fights shared among its pairings by weight.

    Args:
        matchup: Who fights.
        seed: Seeds the fights.
        budget: Has their number. Without one, it is the default, or fewer if they are long.

    Returns:
        The hero's score, with its confidence interval.
    """
    if budget.fights is None:
        return estimate(matchup, DEFAULT_FIGHTS, seed, budget)
    return _score(matchup, require_whole("fights", budget.fights, 1, MOST_FIGHTS), seed, budget)


def estimate(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Score:
    """`simulate` on `fights` fights, or on fewer if they are long, whatever `budget.fights` is."""
    budget = replace(budget, fights=None)
    return _score(matchup, affordable(matchup.pairings, fights, budget), seed, budget)


def _score(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Score:
    """Play that many fights, shared among the pairings by weight, and pool their tallies."""
    weights = np.array([pairing.weight for pairing in matchup.pairings])
    seeds = [derive_seed(seed, index) for index in range(len(weights))]
    tallies = play_out(matchup.pairings, fights_by_weight(matchup, fights), seeds, budget)
    return Score.from_tallies(tallies, weights)


def fights_by_weight(matchup: Matchup, fights: int) -> Ints:
    """Each pairing's part of that many fights, which is at least one."""
    ends = np.round(np.cumsum([pairing.weight for pairing in matchup.pairings]) * fights)
    return np.asarray(np.diff(ends, prepend=0).clip(min=1), np.int64)


def affordable(pairings: Sequence[Pairing], fights: int, budget: Budget) -> int:
    """`fights`, or fewer if a few pilot fights, which count in no score, prove long."""
    weights = [pairing.weight for pairing in pairings]
    cost = np.average(fight_costs(pairings, budget), weights=weights)
    return fights_within(fights, float(cost))


def fight_costs(pairings: Sequence[Pairing], budget: Budget) -> Floats:
    """For each pairing, how many times its `ALLOWANCE` a fight takes, up to the horizon."""
    kinds = kinds_of(pairings)
    turns = _mean_turns(pairings, kinds, budget)
    allowed = np.array([ALLOWANCE[kind] for kind in kinds], float) * budget.patience
    allowed /= [slowness_in(pairing) for pairing in pairings]
    return np.asarray(turns / allowed)


def warn_of_slow_fights(pairings: Sequence[Pairing], fights: int, budget: Budget) -> None:
    """Say how long that many fights in all will take, if a player who searches makes it long."""
    if has_searcher(pairings):
        stride = math.ceil(len(pairings) / _PILOT_FIGHTS)
        sample = pairings[::stride]
        warn_of_wait(sample, moves=fights * _mean_turns(sample, kinds_of(sample), budget).mean())


def _mean_turns(pairings: Sequence[Pairing], kinds: Sequence[PolicyKind], budget: Budget) -> Floats:
    """The mean length of a few fights of each pairing."""
    in_all = _SLOW_PILOT_FIGHTS if has_searcher(pairings) else _PILOT_FIGHTS
    fights = max(1, in_all // len(pairings))
    seeds = range(len(pairings))
    tallies = _play_to_horizon(pairings, kinds, fights, seeds, budget)
    return np.asarray(tallies[:, TURNS] / fights)


def play_out(
    pairings: Sequence[Pairing], fights: Ints | int, seeds: Sequence[int], budget: Budget
) -> Ints:
    """Play fights to their end, or to the user's limit on turns.

    Args:
        pairings: Who fights.
        fights: How many times, for each pairing or for all alike.
        seeds: One for each pairing. Equal seeds give common random numbers.
        budget: Has that limit, and says how far long fights are followed.

    Returns:
        A tally for each pairing. One of very long fights has fewer, unless `budget.fights` is set.
    """
    in_all = int(np.broadcast_to(fights, len(pairings)).sum())
    warn_of_slow_fights(pairings, in_all, budget)
    tallies = _play_to_horizon(pairings, kinds_of(pairings), fights, seeds, budget)
    if budget.max_turns is not None:
        return tallies
    return finish_long_fights(pairings, tallies, seeds, budget)


def play_together(pairings: Sequence[Pairing], fights: int, seed: int, budget: Budget) -> Ints:
    """A tally of `fights` for each of many pairings, with a policy asked about all in one batch."""
    kind = max(kinds_of(pairings))
    if kind in (PolicyKind.SCRIPTED, PolicyKind.NONDETERMINISTIC):  # Neither gains by a batch.
        seeds = [derive_seed(seed, row) for row in range(len(pairings))]
        return play_out(pairings, fights, seeds, budget)
    warn_of_slow_fights(pairings, fights * len(pairings), budget)
    horizon = cut_off(pairings, budget)
    return play_policies(pairings, kind, seed=derive_seed(seed), fights=fights, horizon=horizon)


def _play_to_horizon(
    pairings: Sequence[Pairing],
    kinds: Sequence[PolicyKind],
    fights: Ints | int,
    seeds: Sequence[int],
    budget: Budget,
) -> Ints:
    """A tally for each pairing: the scripted ones all at once, and then the others in turn."""
    counts = np.broadcast_to(fights, len(pairings)).tolist()
    scripted_counts = [
        count if kind is PolicyKind.SCRIPTED else 0
        for count, kind in zip(counts, kinds, strict=True)
    ]
    tallies = play_scripted(pairings, scripted_counts, seeds, budget)
    with progress(tr("Simulating"), sum(counts) - sum(scripted_counts)) as advance:
        for i, kind in enumerate(kinds):
            if kind is not PolicyKind.SCRIPTED and counts[i]:
                alone = [pairings[i]]
                seed = derive_seed(seeds[i], 0)
                horizon = cut_off(alone, budget)
                [tally] = play_policies(alone, kind, seed=seed, fights=counts[i], horizon=horizon)
                tallies[i] = tally
                advance(counts[i])
    return tallies


def finish_long_fights(
    pairings: Sequence[Pairing],
    tallies: Ints,
    seeds: Sequence[int],
    budget: Budget,
    horizon: int | None = None,
) -> Ints:
    """Replace each tally that rests on cut-off fights by one of whole fights.

    Args:
        pairings: Who fought.
        tallies: Their results so far.
        seeds: The seed of each pairing.
        budget: How far long fights are followed.
        horizon: Where the fights were cut off. By default, each pairing's own horizon.

    Returns:
        A tally for each pairing. The fights that are still cut off in it are stalemates.
    """
    finished = tallies.copy()
    stalled = np.flatnonzero(cut_off_share(tallies) >= VISIBLE_SHARE).tolist()
    with progress(tr("Playing long fights out"), len(stalled)) as advance:
        for i in stalled:
            finished[i] = _finish(
                pairings[i],
                tallies[i],
                horizon=horizon or cut_off([pairings[i]], budget),
                seed=seeds[i],
                stalled=len(stalled),
                budget=budget,
            )
            advance(1)
    return finished


def _finish(
    pairing: Pairing, tally: Ints, *, horizon: int, seed: int, stalled: int, budget: Budget
) -> Ints:
    """A new tally for a stalled pairing: from longer fights, or from an exact solve.

    `stalled` is the number of such pairings in this call, which share its time.
    """
    [kind] = kinds_of([pairing])

    def play(fights: int, max_turns: int) -> Ints:
        limited = budget.but(max_turns=max_turns)
        return np.asarray(_play_to_horizon([pairing], [kind], fights, [seed], limited)[0])

    long_fights = long_fights_among(stalled, pairing, kind, seed, budget)
    followed = long_fights.finish(tally, horizon, play, keep_count=budget.fights is not None)
    was_awarded = followed.awarded is not None
    # A stalemate may be a false one: a sample can miss a healer's rare death, and the fights of a
    # policy that is not scripted are followed less far.
    may_be_wrong = long_fights.heals or kind is not PolicyKind.SCRIPTED
    has_stalemates = cut_off_share(followed.tally) >= VISIBLE_SHARE
    if was_awarded or (has_stalemates and may_be_wrong):
        solves = _SOLVES * stalled
        # `impatient` limits the solver's sweeps, so that it gives up if it converges slowly.
        with suppress(NotSolvableError):
            if is_quick(Matchup((pairing,)), budget, solves):
                return _drawn_from_solution(pairing, tally, seed, impatient(budget, solves))
    if was_awarded:
        warn_of_trend()
    return followed.tally


def _drawn_from_solution(pairing: Pairing, tally: Ints, seed: int, budget: Budget) -> Ints:
    """A tally of as many fights as `tally` has, each ending by the exact probabilities."""
    from duel_agents.solver.policy_evaluation import exact_score

    exact = exact_score(Matchup((pairing,)), budget)
    shares = np.array([exact.win, exact.loss, exact.draw])
    generator = np.random.default_rng(seed)
    wins, losses, draws = generator.multinomial(fights_in(tally), shares / shares.sum())
    drawn = tally.copy()
    drawn[WIN] = wins
    drawn[LOSS] = losses
    drawn[CUT_OFF] = min(draws, tally[CUT_OFF])
    drawn[DRAW] = draws - drawn[CUT_OFF]
    return drawn


def heals_again(pairing: Pairing) -> bool:
    """Whether either hero has a power that raises life again and again."""
    powers = (*pairing.hero.powers, *pairing.opponent.powers)
    return any(power.bit & HEALS_AGAIN for power in powers)


def long_fights_among(
    stalled: int, pairing: Pairing, kind: PolicyKind, seed: int, budget: Budget
) -> LongFights:
    """What plays on a pairing's cut-off fights, on its share of the limits of `stalled` such."""
    limits = WHOLE_LIMITS[kind].shared(stalled / budget.patience, floor=LEAST_LIMITS[kind])
    return long_fights_of(pairing, kind, seed, limits, budget)


def long_fights_of(
    pairing: Pairing, kind: PolicyKind, seed: int, limits: Limits, budget: Budget
) -> LongFights:
    """What plays on a pairing's cut-off fights within `limits`, lowered for a slow policy."""
    heals = heals_again(pairing)
    if kind is PolicyKind.SCRIPTED:
        return LongFights(partial(sample_scripted, pairing, seed, budget), heals, limits)
    limits = limits.for_slowness(slowness_in(pairing))
    return LongFights(partial(sample_policies, pairing, kind, seed), heals, limits)
