"""Scoring a skirmish by simulation."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.jobs import Simulator, fights_within, one_by_one, run_jobs, tally_steps, timed_cost
from duel_agents.scores import Score
from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.players import Commander, Function, as_policy
from duel_env.base.chances import remembers
from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole
from duel_env.common.seeds import derive_seed
from duel_env.jit.dice import RANDOM_DICE
from duel_env.jit.tally import TALLY_SIZE, TURNS
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.engine.simulator import LONG_TALLY_SIZE, count_tolls, simulate_fights
from duel_env.skirmish.engine.state import EVENT
from duel_env.skirmish.initial_state import InitialState
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_ACTIONS_A_CALL = 500_000
_FIGHTS_AT_ONCE = 1_024
_PILOT_FIGHTS = 8


def evaluate(
    teams: TeamsLike = None,
    agent: Any = None,
    *,
    fights: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    greedy: bool | None = None,
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Score:
    """The allies' score, on their chains or played by a policy, an SB3 model or a function.

    `teams` is a scenario's name, a `Teams` or a mapping. `mean_turns` counts every unit's
    actions for chains, and the agent's own for an agent.
    """
    budget = budget.but(fights=fights, workers=workers)
    how: dict[str, Any] = {"seed": seed, "greedy": greedy, "vec_normalize": vec_normalize}
    return assess(teams, agent, budget=budget, **how).result


def assess(
    teams: TeamsLike = None,
    agent: Any = None,
    *,
    seed: int = 0,
    greedy: bool | None = None,
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Assessment:
    """As `evaluate`, with each character's risk of death and the rounds, from the same fights."""
    chosen, policy = find_teams(teams), as_policy(agent, greedy, vec_normalize)
    if budget.fights is None:
        fights = _affordable(chosen, policy, DEFAULT_FIGHTS, budget)
    else:
        fights = require_whole("fights", budget.fights, 1, MOST_FIGHTS)
    return Assessment.of(chosen, _play(chosen, policy, fights, derive_seed(seed), budget))


def estimate(teams: Teams, policy: Any, fights: int, seed: int, budget: Budget) -> Score:
    """On `fights` fights, or on fewer if a few played for the purpose prove long."""
    fights = _affordable(teams, policy, fights, budget)
    return Assessment.of(teams, _play(teams, policy, fights, derive_seed(seed), budget)).result


def _affordable(teams: Teams, policy: Any, fights: int, budget: Budget) -> int:
    if isinstance(policy, Function):
        _play(teams, policy, 1, 0, budget)  # Loads the compiled code, off the clock.
    started = time.perf_counter()
    cost = (
        _play(teams, policy, _PILOT_FIGHTS, 0, budget)[TURNS] / _PILOT_FIGHTS / _allowance(policy)
    )
    if isinstance(policy, Function):
        cost = max(cost, timed_cost(started, _PILOT_FIGHTS))
    return fights_within(fights, cost / budget.patience)


def play_out(lineups: Sequence[Teams], fights: int, seed: int, budget: Budget) -> Ints:
    """A tally for each line-up, all on the same dice."""
    return _long_tallies(lineups, fights, seed, budget)[:, :TALLY_SIZE]


def _long_tallies(lineups: Sequence[Teams], fights: int, seed: int, budget: Budget) -> Ints:
    setups = [InitialState(teams) for teams in lineups]

    def simulator(i: int) -> Simulator:
        start, dice = setups[i], np.empty(1, RANDOM_DICE)
        script = start.sheets, start.spirits, start.chains, seed
        room = start.sheets.copy(), start.battle.copy(), dice, np.empty(0, EVENT)
        return lambda first, last, tally: simulate_fights(
            *script, first, last, _ACTIONS_A_CALL, *room, tally
        )

    return run_jobs(
        one_by_one(simulator), [fights] * len(lineups), budget.workers, size=LONG_TALLY_SIZE
    )


def _allowance(policy: Any) -> float:
    """The actions allowed for each fight that is wanted."""
    if policy is None or isinstance(policy, Function):
        return 150 if policy is None else 0.5
    return 2 if remembers(policy) else 50


def _play(teams: Teams, policy: Any, fights: int, seed: int, budget: Budget) -> Ints:
    if policy is None:
        return np.asarray(_long_tallies([teams], fights, seed, budget)[0])
    # A function may keep notes, so it gets the turns in their order.
    arena = SkirmishArena(
        teams, 1 if isinstance(policy, Function) else min(fights, _FIGHTS_AT_ONCE)
    )
    arena.start(seed)
    commander = Commander(policy, arena, np.random.default_rng([seed, 1]))
    tally = np.zeros(LONG_TALLY_SIZE, np.int64)
    tally[:TALLY_SIZE] = tally_steps(
        arena,
        fights,
        commander.step,
        lambda ended: count_tolls(arena.units, arena.battles, ended, tally),
    )
    return tally
