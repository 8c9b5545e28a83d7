"""Gymnasium's vector API over an "arena", which is a batch of fights of either game.

Each sub-environment is a "row" of the arena. A fight has one row, or two adjacent ones when the
caller plays both of its sides, or "seats". A fight's "dice" are its own random generator.
"""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from duel_env.base.arena import BaseArena, Step
from duel_env.base.env import ASSIGNED, METADATA, BaseEnv, Fixed, warn_of_options
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError, require_whole
from duel_env.common.threads import MOST_THREADS
from duel_env.parsing.fields import Vocabulary

_MODES = Vocabulary("autoreset mode", {mode.value: mode for mode in AutoresetMode})


class ArenaVectorEnv(BaseEnv[BaseArena], VectorEnv[Observations, Any, Any]):
    """A vector environment. Fight `i` plays as a single one that is seeded with `seed + i`."""

    _PROGRESS = ("_waiting",)
    autoreset_mode = Fixed()

    def __init__(
        self,
        arena: BaseArena,
        autoreset_mode: AutoresetMode | str,
        render_mode: str | None,
        num_threads: int,
    ) -> None:
        mode = _MODES.read(getattr(autoreset_mode, "value", autoreset_mode))
        self.autoreset_mode = mode
        self._hold(arena, render_mode)
        self.num_envs = arena.rows
        self.num_threads = num_threads
        self.metadata = METADATA | {"autoreset_mode": mode}
        self.single_observation_space = arena.observation_space()
        self.single_action_space = arena.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._same_step = mode is AutoresetMode.SAME_STEP
        # With autoreset disabled, the rows whose fights have ended and need a reset.
        self._waiting = np.zeros(arena.rows, np.bool_)
        self._all_rows = np.ones(arena.rows, np.bool_)
        self._manual = mode is AutoresetMode.DISABLED
        arena.seed_all(secrets.randbits(64))

    @property
    def num_threads(self) -> int:
        """The threads that share a step. Any number gives the same results."""
        return self.arena.num_threads

    @num_threads.setter
    def num_threads(self, count: int) -> None:
        self.arena.num_threads = require_whole("num_threads", count, low=1, high=MOST_THREADS)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        """Begin new fights.

        Args:
            seed: An integer gives fight `i` the seed `seed + i`. A list has a seed or None for each
                sub-environment. A fight that gets no seed keeps its random generator.
            options: `reset_mask`, an array of `num_envs` booleans, resets only the fights where it
                is true. A game may add options, and an unknown one is ignored with a warning.

        Returns:
            The `[num_envs, feature]` observations, and an `info` with the keys of a step's.

        Raises:
            InputError: If a seed or an option is not valid.
            ResetNeeded: If the first reset leaves a fight out.
        """
        seeds = self._seeds(seed)
        rows = self._rows_to_reset(options)
        chosen = self.arena.by_fight("reset_mask", rows)
        if not self._started and not chosen.all():
            raise ResetNeeded("the first reset() must reset every fight")
        restart = self.arena.restarter(options) if options else self.arena.restart
        warn_of_options(options, "reset_mask", *self.arena.reset_options)
        if not self._started and self._np_random_seed != ASSIGNED and set(seeds) == {None}:
            seeds = self._seeds(self.np_random_seed)  # So that this seed replays the run.
        super().reset(seed=seeds[0])
        self._seed_fights(chosen, seeds)
        restart(np.flatnonzero(chosen))
        self._started = True
        self._waiting = self._waiting & ~rows
        self._show()
        return self.arena.observe(), _masked(self.arena.opening_info(), rows)

    def step(self, actions: Any) -> tuple[Observations, Floats, Bools, Bools, dict[str, Any]]:
        """Play one action in every sub-environment.

        Args:
            actions: `[num_envs]` integers.

        Returns:
            Gymnasium's observations, rewards, terminations, truncations and `info`. With same-step
            autoreset, `info` also has `final_obs` and `final_info` whenever a fight has ended.

        Raises:
            InputError: If the actions have the wrong shape or type, or one is out of range.
            ResetNeeded: Before the first `reset`, or if a fight is over and autoreset is disabled.
        """
        step = self.play(actions)
        info = self._info(step)
        return step.observations, step.rewards, step.terminated, step.truncated, info

    def play(self, actions: Any) -> Step:
        """`step` without the making of `info`, for adapters to other APIs."""
        self._require_start()
        if self._manual and self._waiting.any():
            over = int(self._waiting.argmax()) // self.arena.seats
            raise ResetNeeded(f"fight {over} is over: reset it, with the option reset_mask")
        step = self.arena.step(self.arena.check_actions(actions), self._same_step)
        if self._manual:
            self._waiting = step.terminated | step.truncated
        self._show()
        return step

    def action_masks(self) -> Bools:
        """Tell which actions the rules would play as they are.

        Returns:
            `[num_envs, action]` booleans. Each row is as the single environment's.
        """
        self._require_start()
        return self.arena.masks()

    def render(self) -> tuple[Any, ...] | None:
        """Show every fight in the environment's `render_mode`.

        Returns:
            A frame for each sub-environment: text for "ansi", and an array for "rgb_array". It is
            None with no mode, and for "human", which prints.
        """
        if self.render_mode is None:
            return None
        self._require_start()
        frames = tuple(self.arena.render(i, self.render_mode) for i in range(self.arena.size))
        if self.render_mode == "human":
            print(*frames, sep="\n\n", end="\n\n")
            return None
        return tuple(frame for frame in frames for _ in range(self.arena.seats))

    def _info(self, step: Step) -> dict[str, Any]:
        """A step's `info`. A fight that restarted within it reports its last step as final."""
        everyone = self._all_rows
        if not self._same_step:
            return _masked(step.report, everyone)
        ended = step.terminated | step.truncated
        if not ended.any():
            return _masked(step.report, everyone)
        current = {
            name: np.where(ended, opening, step.report[name])
            for name, opening in self.arena.opening_info().items()
        }
        final = {"final_obs": step.final_observations, "final_info": _masked(step.report, ended)}
        return _masked(current, everyone) | _masked(final, ended)

    def _rows_to_reset(self, options: dict[str, Any] | None) -> Bools:
        """`[num_envs]`: the option `reset_mask`, which is all true by default."""
        rows = np.array((options or {}).get("reset_mask", self._all_rows))
        if rows.shape != (self.num_envs,) or rows.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        return rows

    def _seed_fights(self, chosen: Bools, seeds: list[int | None]) -> None:
        """Set the dice of the `chosen` fights: from their seeds, or from an assigned generator."""
        if self._np_random_seed == ASSIGNED:
            self.arena.draw_dice(self.np_random, np.flatnonzero(chosen))
        seeded = chosen & [each is not None for each in seeds]
        if seeded.any():
            # An array of objects, since a seed may have more than 64 bits.
            given = np.array(seeds, dtype=object)[seeded].tolist()
            self.arena.seed_each(np.flatnonzero(seeded), given)

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """Each fight's seed, which in a list is that of its first row. `[None]` stands for all."""
        if seed is None:
            return [None]
        if not isinstance(seed, Sequence | np.ndarray):
            first = require_whole("seed", seed, low=0)
            return list(range(first, first + self.arena.size))
        if len(seed) != self.num_envs:
            raise InputError(f"there are {len(seed)} seeds for {self.num_envs} environments")
        firsts = seed[:: self.arena.seats]
        return [None if each is None else require_whole("seed", each, low=0) for each in firsts]


def _masked(values: dict[str, Any], mask: Bools) -> dict[str, Any]:
    """Add Gymnasium's `_key` beside each key of a vector `info`: the rows that have that value."""
    return values | {f"_{key}": mask.copy() for key in values}


def step_limit(max_episode_steps: int | None) -> int | None:
    """The checked limit, or None for none but the game's own, which Gymnasium also writes as -1."""
    if max_episode_steps is None or max_episode_steps == -1:
        return None
    return require_whole("max_episode_steps", max_episode_steps, low=1)
