"""A batch of skirmishes: the core of the single, vector and multi-agent environments.

The arena owns the fights' arrays, and the compiled kernels of `engine/step.py` play the rules on
them. A *unit* is a character or its pet. Each side has 8 *slots*: 0 to 3 for its characters, and 4
to 7 for their pets. The *actor* is the unit whose choice it is.
"""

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

_TERMINATED, _TRUNCATED, _PLAYED, _ILLEGAL = range(4)  # The rows of `step_fights`'s `flags`.
_EVENTS_A_STEP = 1_024  # The size of a fight's log. A step's further events are not narrated.


def events_to_keep(render_mode: str | None) -> int:
    """The size of a fight's log, which is empty if nothing will be rendered."""
    return 0 if render_mode is None else _EVENTS_A_STEP


class SkirmishArena(BaseArena):
    """Fights between the same teams, which advance together.

    A step plays one action in each fight, and then the scripted units' turns up to the next choice.

    Args:
        teams: The two sides. The allies are the first.
        size: The number of fights.
        scripted_sides: A bit for each side that its chains play. The caller, or a policy given to
            `seat`, plays the rest.
        events: How many events of a step each fight keeps, for narration.
        horizon: The round at which a fight is truncated. Default: the teams' own.

    Attributes:
        units: `[fight, side * SLOTS + slot]`, the state of each unit.
        battles: `[fight]`, the rest of a fight's state: the round, the turn order and the result.
        logs: `[fight, event]`, what happened in the last step.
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
        """`[fight]`: an action for each actor, sampled from the seated policy."""
        probabilities, self.memories[0] = ask(
            self._policy,
            self.observe(),
            ACTION_COUNT,
            masks=self.masks(),
            state=self.memories.get(0),
            starts=self._is_fresh,
        )
        # Inverse transform sampling. A draw is above 0, so an action of weight 0 is never taken.
        totals = probabilities.cumsum(axis=1)
        draws = (1 - self._generator.random((self.size, 1))) * totals[:, -1:]
        return np.asarray((totals >= draws).argmax(axis=1))

    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        """`step`, which also notes the fights that have restarted, for a recurrent policy."""
        step = self.step(choices, restart_at_once)
        self._is_fresh = (step.terminated | step.truncated) if restart_at_once else ~step.played
        return step

    def gather(self) -> None:
        """Put the arrays in the tuple that the kernels take. Call it after replacing one."""
        self._fights = self.units, self.battles, self._spirits, self.dice, self.logs

    def results(self) -> Ints:
        return self.battles["result"]

    def ages(self) -> Ints:
        """`[fight]`: the round that each fight has reached."""
        return self.battles["round"]

    def lives(self) -> Ints:
        """`[fight, side]`: the life that the characters have left, in half-points, without pets."""
        by_side = self.units["life"].reshape(self.size, 2, SLOTS)
        return np.asarray(by_side[..., :CHARACTERS].sum(axis=2))

    def restart(self, chosen: Ints) -> None:
        kernels.restart_fights(self._fights, self._script, chosen)
        self._is_fresh[chosen] = True

    def observe(self, side: int = 0) -> Observations:
        """`[fight, feature]`: the observations of a side, 0 for the first or 1 for the second."""
        out = np.empty((self.size, len(OBSERVATION_NAMES)), np.float32)
        kernels.observe_fights(self._fights, side, out)
        return out

    def masks(self) -> Bools:
        """`[fight, action]`: which actions are legal for the actor."""
        masks = np.empty((self.size, ACTION_COUNT), np.bool_)
        kernels.write_masks(self._fights, masks)
        return masks

    def context(self) -> Ints:
        """`[fight]`: the actor's slot."""
        return self.battles["actor"].astype(np.int64) % SLOTS

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        """Play an action in each fight. A fight that was over restarts instead.

        Args:
            actions: `[fight]`, already checked to be in range. An illegal one makes the actor wait.
            restart_at_once: Whether a fight that ends restarts in this same step.
        """
        observations = np.empty((self.size, len(OBSERVATION_NAMES)), np.float32)
        final = np.zeros(observations.shape, np.float32) if restart_at_once else observations
        rewards = np.zeros(self.size)
        flags = np.zeros((4, self.size), np.bool_)
        actors = np.empty(self.size, np.int64)
        chosen = np.ascontiguousarray(actions, np.int64)
        step_rows = partial(
            kernels.step_fights,
            self._fights,
            self._script,
            chosen,
            restart_at_once,
            observations,
            final,
            rewards,
            flags,
            actors,
        )
        split_rows(step_rows, self.size, self.num_threads)
        terminated = flags[_TERMINATED]
        truncated = flags[_TRUNCATED]
        report: dict[str, Ints | Bools] = {"actor": actors, "illegal": flags[_ILLEGAL]}
        return Step(observations, rewards, terminated, truncated, final, flags[_PLAYED], report)

    def events(self, index: int = 0) -> list[str]:
        """What happened in a fight's last step, as lines of text."""
        battle = self.battles[index]
        return describe(self.teams, self.logs[index, : battle["events"]], int(battle["result"]))

    def standing(self, index: int = 0) -> list[str]:
        """The state of each unit of a fight, as lines of text."""
        return describe_units(self.teams, self.units[index], self.battles[index])

    def narrate(self, index: int) -> str:
        return "\n".join([*self.events(index), "", *self.standing(index)])
