"""Playing many skirmishes, on chains or with a policy for the allies, the first team.

A chain is a unit's scripted policy. A fight is truncated, or "cut off", at a horizon, which is in
rounds. Unless the teams set that limit, `LongFights` then plays such fights on. Those that are too
long even for that are awarded to the side that was winning.

A tally is an array that counts the actions played, and the wins, draws, losses and cut-off fights.
A skirmish's tally is a long one: it goes on with the tolls, the rounds and each character's deaths.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import fights_in
from duel_agents.simulation.jobs import Simulator, one_by_one, run_jobs
from duel_agents.simulation.limits import Limits
from duel_agents.simulation.long_fights import LongFights, warn_of_trend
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

# How far long fights are followed. The slower an action is to play, the sooner it gives up.
SCRIPTED_LIMITS = Limits(
    fights=16, stalemate_horizon=6_400, longest_horizon=MOST_ROUNDS, replay_turns=8_000_000
)
_POLICY_LIMITS = Limits(fights=64, stalemate_horizon=400, longest_horizon=12_800)
_FUNCTION_LIMITS = Limits(fights=4, stalemate_horizon=400, longest_horizon=6_400)

_ACTIONS_A_CALL = 500_000  # Compiled code returns this often, to let Ctrl-C in.
_FIGHTS_AT_ONCE = 1_024  # In a policy's batch.
_NO_LIVES = np.empty((0, 2), np.int64)  # For a caller that wants no lives written.


@dataclass(frozen=True)
class Simulation:
    """The fights of some teams.

    Args:
        teams: Who fights.
        policy: Plays the allies. If None, they play their chains, as the enemies always do.
        seed: Seeds the fights, alike in every call.
        budget: Has the number of threads.
    """

    teams: Teams
    policy: Any
    seed: int
    budget: Budget

    def play_out(self, fights: int, keep_count: bool) -> Ints:
        """Play fights to their end, or to the teams' `max_rounds`.

        Args:
            fights: How many.
            keep_count: Whether to play them all, even if they prove very long.

        Returns:
            Their tally.
        """
        horizon = self.teams.horizon
        tally = self.play(fights, horizon)
        if self.teams.max_rounds is not None:
            return tally
        long_fights = self.long_fights(self._limits())
        followed = long_fights.finish(tally, horizon, self.play, keep_count=keep_count)
        if followed.awarded is not None:
            warn_of_trend()
            _add_losers_deaths(followed.tally, followed.awarded)
        return followed.tally

    def play(self, fights: int, horizon: int) -> Ints:
        """The tally of that many fights, which are cut off at `horizon`."""
        if self.policy is None:
            return self._play_chains(fights, horizon)
        tally = np.zeros(LONG_TALLY_SIZE, np.int64)
        arena = self._started_arena(fights, horizon)
        [results] = rollout(arena, fights, on_end=_toll_counter(arena, tally))
        tally[:TALLY_SIZE] = results
        return tally

    def long_fights(self, limits: Limits) -> LongFights:
        """What plays on these teams' cut-off fights, within `limits`."""
        characters = self.teams.allies + self.teams.enemies
        heals = any(CLASSES[each.class_name].heal_cooldown is not None for each in characters)
        return LongFights(self._sample, heals, limits)

    def _limits(self) -> Limits:
        """How far long fights are followed, with this kind of policy."""
        if self.policy is None:
            return SCRIPTED_LIMITS
        return _FUNCTION_LIMITS if isinstance(self.policy, Function) else _POLICY_LIMITS

    def _play_chains(self, fights: int, horizon: int, lives_left: Ints = _NO_LIVES) -> Ints:
        tallies = play_chains(
            [self.teams],
            fights=fights,
            horizon=horizon,
            seed=self.seed,
            budget=self.budget,
            lives_left=lives_left,
        )
        return np.asarray(tallies[0])

    def _sample(self, fights: int, horizon: int) -> Sample:
        """Play fights, and note how much life each side was still losing in those cut off."""
        if self.policy is None:
            return sample_twice(partial(self._play_chains, fights), fights, horizon)
        tally = np.zeros(LONG_TALLY_SIZE, np.int64)
        arena = self._started_arena(fights, horizon)
        sample = sample_rollout(arena, fights, horizon, on_end=_toll_counter(arena, tally))
        tally[:TALLY_SIZE] = sample.tally
        return sample._replace(tally=tally)

    def _started_arena(self, fights: int, horizon: int) -> SkirmishArena:
        """A batch of new fights, with the policy playing the allies."""
        # A function may keep notes, so it gets the turns in their order.
        size = 1 if isinstance(self.policy, Function) else min(fights, _FIGHTS_AT_ONCE)
        arena = SkirmishArena(self.teams, size, horizon=horizon)
        arena.start(self.seed)
        arena.seat(self.policy, np.random.default_rng([self.seed, 1]))
        return arena


def _toll_counter(arena: SkirmishArena, tally: Ints) -> Callable[[Ints, Ints], None]:
    """A rollout's `on_end`, which adds the rounds and the deaths of each fight to `tally`."""
    return lambda places, _numbers: count_tolls(arena.units, arena.battles, places, tally)


def _add_losers_deaths(tally: Ints, awarded: Ints) -> None:
    """Count a death for each character on the losing side of every fight that was awarded."""
    allies, enemies = tally[DEATHS:].reshape(2, CHARACTERS)
    allies[:] = np.minimum(allies + awarded[LOSS], fights_in(tally))
    enemies[:] = np.minimum(enemies + awarded[WIN], fights_in(tally))


def play_chains(
    lineups: Sequence[Teams],
    *,
    fights: int,
    horizon: int,
    seed: int,
    budget: Budget,
    lives_left: Ints = _NO_LIVES,
) -> Ints:
    """Play several versions of the teams on their chains, on common random numbers.

    Args:
        lineups: The versions.
        fights: How many each plays.
        horizon: The rounds after which a fight is cut off.
        seed: Seeds the fights.
        budget: Has the number of threads.
        lives_left: If given, each fight that is cut off writes both sides' lives in its row.

    Returns:
        A tally for each version.
    """
    states = [InitialState(teams, horizon) for teams in lineups]

    def make_simulator(lineup: int) -> Simulator:
        state = states[lineup]
        units = state.sheets.copy()
        battles = state.battle.copy()
        dice = np.empty(1, RANDOM_DICE)
        no_log = np.empty(0, EVENT)

        def simulate(first: int, last: int, tally: Ints) -> int:
            return simulate_fights(
                sheets=state.sheets,
                spirits=state.spirits,
                chains=state.chains,
                seed=seed,
                first=first,
                last=last,
                action_budget=_ACTIONS_A_CALL,
                units=units,
                battles=battles,
                dice=dice,
                log=no_log,
                lives_left=lives_left,
                tally=tally,
            )

        return simulate

    counts = [fights] * len(lineups)
    return run_jobs(one_by_one(make_simulator), counts, budget.workers, tally_size=LONG_TALLY_SIZE)
