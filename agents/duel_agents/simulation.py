"""Scoring by playing many fights. A seed gives the same result on any number of threads."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.cut_off import cut_off
from duel_agents.jobs import fights_within, tally_steps, timed_cost
from duel_agents.players import FunctionAgent
from duel_agents.scores import Score
from duel_agents.scripted_fights import play_scripted
from duel_agents.steadiness import Pace, paces_of
from duel_env import Matchup
from duel_env.base.chances import checked_chances
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.arena import Arena
from duel_env.duel.engine.observations import BASIC, BASIC_SIZE
from duel_env.duel.engine.step import BY_CHAIN, step_first_fight
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move
from duel_env.jit.tally import ONGOING, TALLY_SIZE, TURNS

_FIGHTS_A_BATCH = 8_192  # With a policy: large enough for inference, small enough for the cache.
_REMEMBERED_AT_ONCE, _REMEMBERED_TOGETHER = 256, 1_024
_PILOT_FIGHTS = 16
# The turns allowed for each fight that is wanted, so that 200,000 take seconds.
ALLOWANCE = {Pace.SCRIPTED: 150, Pace.STEADY: 50, Pace.REMEMBERING: 4, Pace.ERRATIC: 3}


def simulate(matchup: Matchup, seed: int, budget: Budget) -> Score:
    """The matchup's score, with the fights shared among its pairings by weight."""
    if budget.fights is None:
        return estimate(matchup, DEFAULT_FIGHTS, seed, budget)
    fights = require_whole("fights", budget.fights, 1, MOST_FIGHTS)
    weights = np.array([pairing.weight for pairing in matchup.pairings])
    shares = np.diff(np.round(np.cumsum(weights) * fights), prepend=0).astype(np.int64)
    seeds = [derive_seed(seed, index) for index in range(len(weights))]
    tallies = play_out(matchup.pairings, np.maximum(shares, 1), seeds, budget)
    return Score.from_tallies(tallies, weights)


def estimate(matchup: Matchup, fights: int, seed: int, budget: Budget) -> Score:
    """`simulate` on `fights` fights, or on fewer if they are long."""
    return simulate(matchup, seed, budget.but(fights=affordable(matchup.pairings, fights, budget)))


def affordable(pairings: Sequence[Pairing], fights: int, budget: Budget) -> int:
    """`fights`, or fewer if a few played for the purpose, and not counted, prove long."""
    cost = np.average(fight_costs(pairings, budget), weights=[p.weight for p in pairings])
    return fights_within(fights, float(cost))


def fight_costs(pairings: Sequence[Pairing], budget: Budget) -> Floats:
    """For each pairing, how many times its allowance a fight takes."""
    each, paces = max(1, _PILOT_FIGHTS // len(pairings)), paces_of(pairings)
    if Pace.ERRATIC in paces:
        play_out(pairings[:1], 1, [0], budget, paces[:1])  # Loads the compiled code, off the clock.
    started = time.perf_counter()
    lengths = play_out(pairings, each, range(len(pairings)), budget, paces)[:, TURNS] / each
    costs = lengths / [ALLOWANCE[pace] for pace in paces]
    if (erratic := np.equal(paces, Pace.ERRATIC)).any():
        costs[erratic] = np.maximum(costs[erratic], timed_cost(started, each * len(pairings)))
    return np.asarray(costs / budget.patience)


def play_out(
    pairings: Sequence[Pairing],
    fights: Ints | int,
    seeds: Sequence[int],
    budget: Budget,
    paces: Sequence[Pace] | None = None,
) -> Ints:
    """A tally for each pairing. Pairings with the same seed get the same dice."""
    counts = np.broadcast_to(fights, len(pairings)).tolist()
    paces = paces or paces_of(pairings)
    scripted = [count * (pace is Pace.SCRIPTED) for count, pace in zip(counts, paces, strict=True)]
    tallies = play_scripted(pairings, scripted, seeds, budget)
    # A policy plays on the caller's thread: it may not be thread-safe.
    with progress("Simulating", sum(counts) - sum(scripted)) as advance:
        for i in np.flatnonzero(paces).tolist():
            alone = Matchup((pairings[i],))
            make_arena = partial(Arena, alone, max_turns=cut_off(alone.pairings, budget))
            play = (_play_at_once, _play_in_places, _play_one_by_one)[paces[i] - Pace.STEADY]
            for first in range(0, counts[i], _FIGHTS_A_BATCH):
                size = min(_FIGHTS_A_BATCH, counts[i] - first)
                tallies[i] += play(make_arena, size, derive_seed(seeds[i], first))
                advance(size)
    return tallies


def play_together(pairings: Sequence[Pairing], fights: int, seed: int, budget: Budget) -> Ints:
    """As `play_out`, for few fights of many pairings: a policy is asked about all in one batch."""
    paces = paces_of(pairings)
    if (pace := max(paces)) in (Pace.SCRIPTED, Pace.ERRATIC):
        seeds = [derive_seed(seed, row) for row in range(len(pairings))]
        return play_out(pairings, fights, seeds, budget, paces)
    total, tallies = len(pairings) * fights, np.zeros((len(pairings), TALLY_SIZE), np.int64)
    begun = min(total, _FIGHTS_A_BATCH if pace is Pace.STEADY else _REMEMBERED_TOGETHER)
    arena = Arena(Matchup(tuple(pairings)), begun, max_turns=cut_off(pairings, budget))
    arena.seed_all(derive_seed(seed))
    arena.restart_on(arena.everyone, arena.everyone % len(pairings))
    counted = arena.ongoing()
    with progress("Simulating", total) as advance:
        while counted.any():
            arena.play(arena.choices())
            over = np.flatnonzero(counted & ~arena.ongoing())
            rows = arena.fights["pairing"][over]
            np.add.at(tallies, (rows, arena.results()[over]), 1)
            np.add.at(tallies[:, TURNS], rows, arena.fights["turns"][over])
            advance(len(over))
            free, idle = np.split(over, [total - begun])
            arena.restart_on(free, (begun + np.arange(len(free))) % len(pairings))
            begun, counted[idle] = begun + len(free), False
            if pace is Pace.STEADY and len(idle):
                arena.keep(np.flatnonzero(counted))
                counted = arena.ongoing()
    return tallies


def _play_at_once(make_arena: Callable[[int], Arena], fights: int, seed: int) -> Ints:
    arena, tally = make_arena(fights), np.zeros(TALLY_SIZE, np.int64)
    arena.start(seed)
    while arena.size:
        arena.play(arena.choices())
        results = np.bincount(arena.results(), minlength=TALLY_SIZE)
        still_going, results[TURNS] = results[ONGOING], arena.size
        tally += results
        if still_going < arena.size:
            arena.keep(np.flatnonzero(arena.ongoing()))
    return tally


def _play_in_places(make_arena: Callable[[int], Arena], fights: int, seed: int) -> Ints:
    arena = make_arena(min(fights, _REMEMBERED_AT_ONCE))
    arena.start(seed)
    return tally_steps(arena, fights, lambda: arena.play(arena.choices()))


def _play_one_by_one(make_arena: Callable[[int], Arena], fights: int, seed: int) -> Ints:
    """As in a user's own loop, so that a player that keeps notes sees the turns in their order."""
    arena, tally = make_arena(1), [0] * TALLY_SIZE
    arena.seed(0, seed)
    policies, generator = arena.matchup.pairings[0].policies, np.random.default_rng(seed)
    seen = np.empty(BASIC_SIZE, np.float32)
    fight = arena.fighters, arena.fights, arena.dice, arena.chains, arena.sheets
    only_functions = all(each is None or isinstance(each, FunctionAgent) for each in policies)

    def move(seat: int, agent: Any) -> int:  # Spares a function the cost of a batch's checks.
        if agent is None:
            return BY_CHAIN
        given = agent.function(arena.observe(seat, agent.observation)[0])
        if not (isinstance(given, int | np.integer) and 0 <= given < len(Move)):
            [chances] = checked_chances([agent.chances_of(given)], (1, len(Move)))
            given = generator.choice(len(Move), p=chances)
        return int(given)

    for _ in range(fights):
        arena.restart(arena.everyone)
        result = ONGOING
        while result == ONGOING:
            if only_functions:
                choices = move(0, policies[0]), move(1, policies[1])
            else:
                choices = tuple(arena.choices()[:, 0].tolist())
            result = step_first_fight(*fight, choices[0], choices[1], arena.max_turns, BASIC, seen)[
                0
            ]
            tally[TURNS] += 1
        tally[result] += 1
    return np.array(tally)
