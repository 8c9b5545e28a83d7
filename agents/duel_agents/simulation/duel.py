"""Scoring by playing many fights. A seed gives the same result on any number of threads."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from duel_agents.budget import DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.policies.kinds import NotSolvableError, PolicyKind, kinds_of, slowness_in
from duel_agents.scores import VISIBLE_SHARE, Score, cut_off_share, fights_in
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.jobs import fights_within
from duel_agents.simulation.long_fights import Limits, LongFights, warn_of_trend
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

_PILOT_FIGHTS = 16
_SLOW_PILOT_FIGHTS = 4  # With a player who searches.
_SOLVES = 2  # A stalled pairing is solved if this many solves of each such would be quick.
# The turns allowed for each fight that is wanted, so that 200,000 take seconds.
ALLOWANCE = {
    PolicyKind.SCRIPTED: 150,
    PolicyKind.STATELESS: 50,
    PolicyKind.RECURRENT: 4,
    PolicyKind.NONDETERMINISTIC: 1,
}
# The limits for a job in which one pairing stalls, and the least for each of many.
_LONG_FIGHT_LIMITS = {
    PolicyKind.SCRIPTED: (Limits(16, 100_000, 8_000_000, 8_000_000), Limits(16, 16_000, 320_000)),
    PolicyKind.STATELESS: (Limits(160, 2_000, 128_000), Limits(160, 2_000, 8_000)),
    PolicyKind.RECURRENT: (Limits(64, 2_000, 64_000), Limits(64, 2_000, 8_000)),
    PolicyKind.NONDETERMINISTIC: (Limits(4, 2_000, 64_000), Limits(4, 2_000, 8_000)),
}


def simulate(matchup: Matchup, seed: int, budget: Budget) -> Score:
    """The matchup's score, with the fights shared among its pairings by weight."""
    if budget.fights is None:
        return estimate(matchup, DEFAULT_FIGHTS, seed, budget)
    return _score(matchup, require_whole("fights", budget.fights, 1, MOST_FIGHTS), seed, budget)


def estimate(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Score:
    """`simulate` on `fights` fights, or on fewer if they are long."""
    budget = replace(budget, fights=None)
    return _score(matchup, affordable(matchup.pairings, fights, budget), seed, budget)


def _score(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Score:
    weights = np.array([pairing.weight for pairing in matchup.pairings])
    seeds = [derive_seed(seed, index) for index in range(len(weights))]
    tallies = play_out(matchup.pairings, fights_by_weight(matchup, fights), seeds, budget)
    return Score.from_tallies(tallies, weights)


def fights_by_weight(matchup: Matchup, fights: int) -> Ints:
    """Each pairing's part of that many fights, which is at least one."""
    ends = np.round(np.cumsum([pairing.weight for pairing in matchup.pairings]) * fights)
    return np.asarray(np.diff(ends, prepend=0).clip(min=1), np.int64)


def affordable(pairings: Sequence[Pairing], fights: int, budget: Budget) -> int:
    """`fights`, or fewer if a few played for the purpose, and not counted, prove long."""
    cost = np.average(fight_costs(pairings, budget), weights=[p.weight for p in pairings])
    return fights_within(fights, float(cost))


def fight_costs(pairings: Sequence[Pairing], budget: Budget) -> Floats:
    """For each pairing, how many times its allowance a fight takes up to the horizon."""
    kinds = kinds_of(pairings)
    turns = _usual_turns(pairings, kinds, budget)
    allowed = np.array([ALLOWANCE[kind] for kind in kinds], float) * budget.patience
    allowed /= [slowness_in(pairing) for pairing in pairings]
    return np.asarray(turns / allowed)


def warn_of_slow_fights(pairings: Sequence[Pairing], fights: int, budget: Budget) -> None:
    """Say how long that many fights in all will take, if a player who searches makes it long."""
    if has_searcher(pairings):
        sample = pairings[:: -(-len(pairings) // _PILOT_FIGHTS)]
        warn_of_wait(sample, moves=fights * _usual_turns(sample, kinds_of(sample), budget).mean())


def _usual_turns(
    pairings: Sequence[Pairing], kinds: Sequence[PolicyKind], budget: Budget
) -> Floats:
    """The mean length of a few fights of each pairing."""
    in_all = _SLOW_PILOT_FIGHTS if has_searcher(pairings) else _PILOT_FIGHTS
    each = max(1, in_all // len(pairings))
    tallies = _play_to_horizon(pairings, kinds, each, range(len(pairings)), budget)
    return np.asarray(tallies[:, TURNS] / each)


def play_out(
    pairings: Sequence[Pairing], fights: Ints | int, seeds: Sequence[int], budget: Budget
) -> Ints:
    """A tally for each pairing. Pairings with the same seed get the same dice.

    Those that the default horizon cuts off are played on, in smaller numbers unless the
    budget sets their number.
    """
    warn_of_slow_fights(pairings, int(np.broadcast_to(fights, len(pairings)).sum()), budget)
    tallies = _play_to_horizon(pairings, kinds_of(pairings), fights, seeds, budget)
    if budget.max_turns is not None:
        return tallies
    return finish_long_fights(pairings, tallies, seeds, budget)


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
        seeds: The dice of each pairing.
        budget: How far long fights are followed.
        horizon: Where the fights were cut off. By default, each pairing's own horizon.

    Returns:
        A tally for each pairing. The fights that are still cut off in it are stalemates.
    """
    finished = tallies.copy()
    stalled = np.flatnonzero(cut_off_share(tallies) >= VISIBLE_SHARE).tolist()
    with progress(tr("Playing long fights out"), len(stalled)) as advance:
        for i in stalled:
            reached = horizon or cut_off([pairings[i]], budget)
            finished[i] = _finish(pairings[i], tallies[i], reached, seeds[i], len(stalled), budget)
            advance(1)
    return finished


def least_limits(kind: PolicyKind) -> Limits:
    """How far long fights are followed at the least, however many pairings stall."""
    return _LONG_FIGHT_LIMITS[kind][1]


def _finish(
    pairing: Pairing, tally: Ints, horizon: int, seed: int, stalled: int, budget: Budget
) -> Ints:
    """What replaces the tally of one of a job's `stalled` pairings."""
    [kind] = kinds_of([pairing])
    long_fights = long_fights_among(stalled, pairing, kind, seed, budget)
    play = partial(_play_alone, pairing, kind, seed, budget)
    found = long_fights.finish(tally, horizon, play, budget.fights is not None)
    # A sample misses a rare death where life heals, and is short where a policy is asked.
    may_end = long_fights.heals or kind is not PolicyKind.SCRIPTED
    if found.awarded is not None or (may_end and cut_off_share(found.tally) >= VISIBLE_SHARE):
        with suppress(NotSolvableError):
            if is_quick(Matchup((pairing,)), budget, _SOLVES * stalled):
                return _drawn_from_solution(
                    pairing, tally, seed, impatient(budget, _SOLVES * stalled)
                )
    if found.awarded is not None:
        warn_of_trend()
    return found.tally


def _drawn_from_solution(pairing: Pairing, tally: Ints, seed: int, budget: Budget) -> Ints:
    """A tally of as many fights as `tally` has, each ending by the exact probabilities."""
    from duel_agents.solver.policy_evaluation import exact_score

    exact, drawn = exact_score(Matchup((pairing,)), budget), tally.copy()
    shares = np.array([exact.win, exact.loss, exact.draw])
    ends = np.random.default_rng(seed).multinomial(fights_in(tally), shares / shares.sum())
    drawn[WIN], drawn[LOSS], drawn[CUT_OFF] = ends[0], ends[1], min(ends[2], tally[CUT_OFF])
    drawn[DRAW] = ends[2] - drawn[CUT_OFF]
    return drawn


def heals_again(pairing: Pairing) -> bool:
    """Whether either hero has a power that raises life again and again."""
    powers = (*pairing.hero.powers, *pairing.opponent.powers)
    return any(power.bit & HEALS_AGAIN for power in powers)


def long_fights_among(
    stalled: int, pairing: Pairing, kind: PolicyKind, seed: int, budget: Budget
) -> LongFights:
    """The long fights of one of a job's `stalled` pairings, which share its limits."""
    most, least = _LONG_FIGHT_LIMITS[kind]
    limits = most.shared(stalled / budget.patience, least)
    return long_fights_of(pairing, kind, seed, limits, budget)


def long_fights_of(
    pairing: Pairing, kind: PolicyKind, seed: int, limits: Limits, budget: Budget
) -> LongFights:
    heals = heals_again(pairing)
    if kind is PolicyKind.SCRIPTED:
        return LongFights(partial(sample_scripted, pairing, seed, budget), heals, limits)
    limits = limits.for_slowness(slowness_in(pairing))
    return LongFights(partial(sample_policies, pairing, kind, seed), heals, limits)


def _play_to_horizon(
    pairings: Sequence[Pairing],
    kinds: Sequence[PolicyKind],
    fights: Ints | int,
    seeds: Sequence[int],
    budget: Budget,
) -> Ints:
    counts = np.broadcast_to(fights, len(pairings)).tolist()
    scripted = [
        count * (kind is PolicyKind.SCRIPTED) for count, kind in zip(counts, kinds, strict=True)
    ]
    tallies = play_scripted(pairings, scripted, seeds, budget)
    with progress(tr("Simulating"), sum(counts) - sum(scripted)) as advance:
        for i in np.flatnonzero(np.logical_and(kinds, counts)).tolist():
            horizon = cut_off([pairings[i]], budget)
            dice = derive_seed(seeds[i], 0)
            [tallies[i]] = play_policies([pairings[i]], kinds[i], dice, counts[i], horizon)
            advance(counts[i])
    return tallies


def _play_alone(
    pairing: Pairing, kind: PolicyKind, seed: int, budget: Budget, fights: int, horizon: int
) -> Ints:
    limited = budget.but(max_turns=horizon)
    return np.asarray(_play_to_horizon([pairing], [kind], fights, [seed], limited)[0])


def play_together(pairings: Sequence[Pairing], fights: int, seed: int, budget: Budget) -> Ints:
    """A tally for each of many pairings, with a policy asked about all in one batch."""
    kinds = kinds_of(pairings)
    if (kind := max(kinds)) in (PolicyKind.SCRIPTED, PolicyKind.NONDETERMINISTIC):
        seeds = [derive_seed(seed, row) for row in range(len(pairings))]
        return play_out(pairings, fights, seeds, budget)
    warn_of_slow_fights(pairings, fights * len(pairings), budget)
    return play_policies(pairings, kind, derive_seed(seed), fights, cut_off(pairings, budget))
