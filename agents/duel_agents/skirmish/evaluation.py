"""Scoring a skirmish by simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.jobs import Simulator, run_simulators
from duel_agents.scores import Score
from duel_agents.skirmish.players import SkirmishPolicy, as_policy, choose_actions
from duel_env.common.arrays import Ints
from duel_env.common.errors import require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.jit.dice import RANDOM_DICE
from duel_env.jit.tally import TALLY_SIZE, TURNS
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.engine.simulator import simulate_fights
from duel_env.skirmish.engine.state import EVENT
from duel_env.skirmish.initial_state import InitialState
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_ACTIONS_A_CALL = 500_000
_FIGHTS_AT_ONCE = 1_024


def evaluate(
    teams: TeamsLike = None,
    agent: Any = None,
    *,
    fights: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Score:
    """The allies' score, on their chains or played by a SkirmishPolicy or a MaskablePPO model.

    `teams` is a scenario's name, a `Teams` or a mapping. `mean_turns` counts every unit's
    actions for chains, and the agent's own for an agent.
    """
    chosen, budget = find_teams(teams), budget.but(fights=fights, workers=workers)
    fights = require_whole("fights", budget.fights, 1, MOST_FIGHTS)
    if agent is None:
        return Score.from_tallies(play_out([chosen], fights, derive_seed(seed), budget))
    tally = _play_policy(chosen, as_policy(agent), fights, derive_seed(seed))
    return Score.from_tallies(tally[None])


def play_out(lineups: Sequence[Teams], fights: int, seed: int, budget: Budget) -> Ints:
    """A tally for each line-up, all on the same dice."""
    setups = [InitialState(teams) for teams in lineups]

    def simulator(i: int) -> Simulator:
        start, dice = setups[i], np.empty(1, RANDOM_DICE)
        script = start.sheets, start.spirits, start.chains, seed
        room = start.sheets.copy(), start.battle.copy(), dice, np.empty(0, EVENT)
        return lambda first, last, tally: simulate_fights(
            *script, first, last, _ACTIONS_A_CALL, *room, tally
        )

    return run_simulators(simulator, [fights] * len(lineups), budget.workers)


def _play_policy(teams: Teams, policy: SkirmishPolicy, fights: int, seed: int) -> Ints:
    """Each place in the batch plays a set number of fights, so that short ones are not favoured."""
    arena = SkirmishArena(teams, min(fights, _FIGHTS_AT_ONCE))
    left = (fights + arena.everyone) // arena.size
    generator, tally = np.random.default_rng([seed, 1]), np.zeros(TALLY_SIZE, np.int64)
    arena.start(seed)
    observations = arena.observe()
    with progress("Simulating", fights) as advance:
        while left.any():
            step = arena.step(choose_actions(policy, observations, arena.masks(), generator))
            ended = (step.terminated | step.truncated) & (left > 0)
            tally += np.bincount(arena.battles["result"][ended], minlength=TALLY_SIZE)
            tally[TURNS] += np.count_nonzero(step.played & (left > 0))
            left -= ended
            observations = step.observations
            advance(int(ended.sum()))
    return tally
