"""Scoring a skirmish by simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from duel_agents.jobs import Simulator, run_simulators
from duel_agents.scores import Score
from duel_agents.simulation import DEFAULT_FIGHTS, MOST_FIGHTS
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
    fights: int = DEFAULT_FIGHTS,
    seed: int = 0,
    workers: int | None = None,
) -> Score:
    """The allies' score, on their chains or played by a SkirmishPolicy or a MaskablePPO model.

    `teams` is a scenario's name, a `Teams` or a mapping. `mean_turns` counts every unit's
    actions for chains, and the agent's own for an agent.
    """
    chosen, fights = find_teams(teams), require_whole("fights", fights, 1, MOST_FIGHTS)
    if agent is None:
        return Score.from_tallies(play_out([chosen], fights, derive_seed(seed), workers))
    return Score.from_tallies(
        _play_policy(chosen, as_policy(agent), fights, derive_seed(seed))[None]
    )


def play_out(lineups: Sequence[Teams], fights: int, seed: int, workers: int | None = None) -> Ints:
    """A tally for each line-up, all on the same dice."""
    setups = [InitialState(teams) for teams in lineups]

    def simulator(i: int) -> Simulator:
        setup = setups[i]
        room = (
            setup.sheets.copy(),
            setup.battle.copy(),
            np.empty(1, RANDOM_DICE),
            np.empty(0, EVENT),
        )
        return lambda first, last, tally: simulate_fights(
            setup.sheets,
            setup.spirits,
            setup.chains,
            seed,
            first,
            last,
            _ACTIONS_A_CALL,
            *room,
            tally,
        )

    return run_simulators(simulator, [fights] * len(lineups), workers)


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
