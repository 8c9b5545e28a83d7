"""Playing many skirmishes, on chains or with a policy for the allies. Tallies are long ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import fights_in
from duel_agents.simulation.jobs import Simulator, one_by_one, run_jobs
from duel_agents.simulation.long_fights import Limits, LongFights, warn_of_trend
from duel_agents.simulation.rollout import rollout
from duel_agents.simulation.samples import Sample, sample_rollout, sample_twice
from duel_agents.skirmish.players import Function
from duel_env.common.arrays import Ints
from duel_env.jit.dice import RANDOM_DICE
from duel_env.jit.tally import LOSS, TALLY_SIZE, WIN
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.classes import CLASSES
from duel_env.skirmish.engine.actions import CHARACTERS
from duel_env.skirmish.engine.simulator import DEATHS, LONG_TALLY_SIZE, count_tolls, simulate_fights
from duel_env.skirmish.engine.state import EVENT
from duel_env.skirmish.initial_state import InitialState
from duel_env.skirmish.teams import MOST_ROUNDS, Teams

SCRIPTED_LIMITS = Limits(16, 6_400, MOST_ROUNDS, 8_000_000)

_POLICY_LIMITS, _FUNCTION_LIMITS = Limits(64, 400, 12_800), Limits(4, 400, 6_400)
_ACTIONS_A_CALL = 500_000
_FIGHTS_AT_ONCE = 1_024
_NO_LIVES = np.empty((0, 2), np.int64)


@dataclass(frozen=True)
class Simulation:
    """The fights of some teams on the dice of one seed. Without a `policy`, all play chains."""

    teams: Teams
    policy: Any
    seed: int
    budget: Budget

    def play_out(self, fights: int, keep_count: bool) -> Ints:
        """A tally of fights played to their end, unless the teams have a `max_rounds`."""
        tally = self.play(fights, self.teams.horizon)
        if self.teams.max_rounds is not None:
            return tally
        limits = _FUNCTION_LIMITS if isinstance(self.policy, Function) else _POLICY_LIMITS
        long_fights = self.long_fights(SCRIPTED_LIMITS if self.policy is None else limits)
        tally, _, awarded = long_fights.finish(tally, self.teams.horizon, self.play, keep_count)
        if awarded is not None:
            warn_of_trend()
            deaths = tally[DEATHS:].reshape(2, CHARACTERS)  # The losers would have died.
            deaths[:] = np.minimum(deaths + awarded[[LOSS, WIN], None], fights_in(tally))
        return tally

    def play(self, fights: int, horizon: int, lives_left: Ints = _NO_LIVES) -> Ints:
        if self.policy is None:
            how = fights, horizon, self.seed, self.budget, lives_left
            return np.asarray(play_chains([self.teams], *how)[0])
        tally = np.zeros(LONG_TALLY_SIZE, np.int64)
        arena, count = self._start(fights, horizon, tally)
        [tally[:TALLY_SIZE]] = rollout(arena, fights, on_end=count)
        return tally

    def long_fights(self, limits: Limits) -> LongFights:
        characters = self.teams.allies + self.teams.enemies
        heals = any(CLASSES[each.class_name].heal_cooldown is not None for each in characters)
        return LongFights(self._sample, heals, limits)

    def _sample(self, fights: int, horizon: int) -> Sample:
        if self.policy is None:
            return sample_twice(lambda at, lives: self.play(fights, at, lives), fights, horizon)
        tally = np.zeros(LONG_TALLY_SIZE, np.int64)
        arena, count = self._start(fights, horizon, tally)
        sample = sample_rollout(arena, fights, horizon, count)
        tally[:TALLY_SIZE] = sample.tally
        return sample._replace(tally=tally)

    def _start(
        self, fights: int, horizon: int, tally: Ints
    ) -> tuple[SkirmishArena, Callable[[Ints, Ints], None]]:
        """An arena that has started, and what adds the toll of fights that end to `tally`."""
        # A function may keep notes, so it gets the turns in their order.
        size = 1 if isinstance(self.policy, Function) else min(fights, _FIGHTS_AT_ONCE)
        arena = SkirmishArena(self.teams, size, horizon=horizon)
        arena.start(self.seed)
        arena.seat(self.policy, np.random.default_rng([self.seed, 1]))
        return arena, lambda places, _: count_tolls(arena.units, arena.battles, places, tally)


def play_chains(
    lineups: Sequence[Teams],
    fights: int,
    horizon: int,
    seed: int,
    budget: Budget,
    lives_left: Ints = _NO_LIVES,
) -> Ints:
    """A tally for each line-up, all on the same dice."""
    setups = [InitialState(teams, horizon) for teams in lineups]

    def simulator(i: int) -> Simulator:
        start, dice = setups[i], np.empty(1, RANDOM_DICE)
        script = start.sheets, start.spirits, start.chains, seed
        workspace = start.sheets.copy(), start.battle.copy(), dice, np.empty(0, EVENT)
        return lambda first, last, tally: simulate_fights(
            *script, first, last, _ACTIONS_A_CALL, *workspace, lives_left, tally
        )

    return run_jobs(
        one_by_one(simulator), [fights] * len(lineups), budget.workers, size=LONG_TALLY_SIZE
    )
