"""A batch of skirmishes: the core of the single, vector and multi-agent environments."""

from functools import partial
from typing import Any, Self

import numpy as np

from duel_env.base.arena import BaseArena, Step
from duel_env.base.policy import ask, is_recurrent
from duel_env.common.arrays import Bools, Ints, Observations
from duel_env.common.splitting import split_rows
from duel_env.skirmish.engine import step as kernels
from duel_env.skirmish.engine.actions import ACTION_COUNT, CHARACTERS, SLOTS
from duel_env.skirmish.engine.observations import OBSERVATION_NAMES
from duel_env.skirmish.engine.simulator import SECOND_SIDE
from duel_env.skirmish.engine.state import EVENT, UNIT
from duel_env.skirmish.initial_state import InitialState
from duel_env.skirmish.narration import describe, describe_units
from duel_env.skirmish.teams import Teams


def events_to_keep(render_mode: str | None) -> int:
    return 0 if render_mode is None else 1_024


class SkirmishArena(BaseArena):
    """Chains play `scripted_sides`, and the caller or a seated policy plays the rest.

    Each step keeps up to `events` events for narration.
    """

    action_count = ACTION_COUNT
    context_name = "actor"
    before_first_step = dict.fromkeys(["illegal"], False)
    fight_arrays = ("units", "battles", "logs", "_is_fresh")

    def __init__(
        self,
        teams: Teams,
        size: int = 1,
        scripted_sides: int = SECOND_SIDE,
        events: int = 0,
        horizon: int | None = None,
    ) -> None:
        super().__init__(size, OBSERVATION_NAMES)
        self.teams = teams
        setup = InitialState(teams, horizon)
        self.units = np.zeros((self.size, 2 * SLOTS), UNIT)
        self.battles = np.repeat(setup.battle, self.size)
        self.logs = np.zeros((self.size, events), EVENT)
        self._spirits = setup.spirits
        self._policy: Any = None
        self._is_fresh = np.ones(self.size, np.bool_)  # Where the policy has not yet acted.
        self.gather()
        self._script = setup.sheets, setup.chains, scripted_sides

    @property
    def game(self) -> object:
        return self.teams, self.logs.shape

    def copy(self, fights_of: BaseArena | None = None) -> Self:
        twin = super().copy(fights_of)
        twin.gather()
        return twin

    def keep(self, chosen: Ints) -> None:
        super().keep(chosen)
        self.gather()

    def seat(self, policy: Any, generator: np.random.Generator) -> None:
        """Let a policy choose for the first side. `generator` draws from its probabilities."""
        self._policy = policy
        self._generator = generator

    @property
    def can_drop_fights(self) -> bool:
        return not is_recurrent(self._policy)

    def choices(self) -> Ints:
        asked = self.observe(), ACTION_COUNT, self.masks(), self.memories.get(0), self._is_fresh
        probabilities, self.memories[0] = ask(self._policy, *asked)
        totals = probabilities.cumsum(axis=1)
        draws = (1 - self._generator.random((self.size, 1))) * totals[:, -1:]
        return np.asarray((totals >= draws).argmax(axis=1))

    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        step = self.step(choices, restart_at_once)
        self._is_fresh = (step.terminated | step.truncated) if restart_at_once else ~step.played
        return step

    def gather(self) -> None:
        """Put the arrays together once, as the kernels take them."""
        self._fights = self.units, self.battles, self._spirits, self.dice, self.logs

    def results(self) -> Ints:
        return self.battles["result"]

    def ages(self) -> Ints:
        return self.battles["round"]

    def lives(self) -> Ints:
        by_side = self.units["life"].reshape(self.size, 2, SLOTS)
        return np.asarray(by_side[..., :CHARACTERS].sum(axis=2))

    def restart(self, chosen: Ints) -> None:
        kernels.restart_fights(self._fights, self._script, chosen)
        self._is_fresh[chosen] = True

    def observe(self, side: int = 0) -> Observations:
        out = np.empty((self.size, len(OBSERVATION_NAMES)), np.float32)
        kernels.observe_fights(self._fights, side, out)
        return out

    def masks(self) -> Bools:
        masks = np.empty((self.size, ACTION_COUNT), np.bool_)
        kernels.write_masks(self._fights, masks)
        return masks

    def context(self) -> Ints:
        return self.battles["actor"].astype(np.int64) % SLOTS

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        observations = np.empty((self.size, len(OBSERVATION_NAMES)), np.float32)
        final = np.zeros(observations.shape, np.float32) if restart_at_once else observations
        rewards = np.zeros(self.size)
        flags = np.zeros((4, self.size), np.bool_)
        actors = np.empty(self.size, np.int64)
        chosen = np.ascontiguousarray(actions, np.int64)
        outputs: Any = observations, final, rewards, flags, actors
        inputs = self._fights, self._script, chosen, restart_at_once
        split_rows(partial(kernels.step_fights, *inputs, *outputs), self.size, self.num_threads)
        report: dict[str, Ints | Bools] = {"actor": actors, "illegal": flags[3]}
        return Step(observations, rewards, flags[0], flags[1], final, flags[2], report)

    def events(self, index: int = 0) -> list[str]:
        """What happened in the last step."""
        battle = self.battles[index]
        return describe(self.teams, self.logs[index, : battle["events"]], int(battle["result"]))

    def standing(self, index: int = 0) -> list[str]:
        return describe_units(self.teams, self.units[index], self.battles[index])

    def narrate(self, index: int) -> str:
        return "\n".join([*self.events(index), "", *self.standing(index)])
