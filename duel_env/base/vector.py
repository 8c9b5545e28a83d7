"""Gymnasium's vector API over a batch of fights, for both games."""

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
        self.autoreset_mode = mode = _MODES.read(getattr(autoreset_mode, "value", autoreset_mode))
        self._hold(arena, render_mode)
        self.num_envs = arena.rows
        self.num_threads = num_threads
        self.metadata = METADATA | {"autoreset_mode": mode}
        self.single_observation_space = arena.observation_space()
        self.single_action_space = arena.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._same_step = mode is AutoresetMode.SAME_STEP
        self._waiting = np.zeros(arena.rows, np.bool_)  # For a reset, when none is automatic.
        self._manual = mode is AutoresetMode.DISABLED
        arena.seed_all(secrets.randbits(64))

    @property
    def num_threads(self) -> int:
        """The threads that share a step. Any number gives the same results."""
        return self.arena.num_threads

    @num_threads.setter
    def num_threads(self, count: int) -> None:
        self.arena.num_threads = require_whole("num_threads", count, 1, MOST_THREADS)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        seeds = self._seeds(seed)
        rows = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if rows.shape != (self.num_envs,) or rows.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        chosen = self.arena.by_fight("reset_mask", rows)
        if not self._started and not chosen.all():
            raise ResetNeeded("the first reset() must reset every fight")
        restart = self.arena.restarter(options) if options else self.arena.restart
        warn_of_options(options, "reset_mask", *self.arena.reset_options)
        if not self._started and self._np_random_seed != ASSIGNED and set(seeds) == {None}:
            seeds = self._seeds(self.np_random_seed)
        super().reset(seed=seeds[0])
        if self._np_random_seed == ASSIGNED:
            self.arena.draw_dice(self.np_random, np.flatnonzero(chosen))
        if (seeded := chosen & [each is not None for each in seeds]).any():
            self.arena.seed_each(np.flatnonzero(seeded), np.array(seeds, object)[seeded].tolist())
        restart(np.flatnonzero(chosen))
        self._started = True
        self._waiting = self._waiting & ~rows
        self._show()
        return self.arena.observe(), _masked(self.arena.opening_info(), rows)

    def step(self, actions: Any) -> tuple[Observations, Floats, Bools, Bools, dict[str, Any]]:
        step = self.play(actions)
        everyone = np.ones(self.num_envs, np.bool_)
        if self._same_step and (ended := step.terminated | step.truncated).any():
            opening = self.arena.opening_info().items()
            told = {name: np.where(ended, fresh, step.report[name]) for name, fresh in opening}
            final = {
                "final_obs": step.final_observations,
                "final_info": _masked(step.report, ended),
            }
            info = _masked(told, everyone) | _masked(final, ended)
        else:
            info = _masked(step.report, everyone)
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
        """`[num_envs, actions]`, as the single environment's."""
        self._require_start()
        return self.arena.masks()

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        self._require_start()
        frames = tuple(self.arena.render(i, self.render_mode) for i in range(self.arena.size))
        if self.render_mode == "human":
            print(*frames, sep="\n\n", end="\n\n")
            return None
        return tuple(frame for frame in frames for _ in range(self.arena.seats))

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """Each fight's seed. In a list, that is the one of its first row."""
        if seed is None:
            return [None]
        if not isinstance(seed, Sequence | np.ndarray):
            first = require_whole("seed", seed, 0)
            return list(range(first, first + self.arena.size))
        if len(seed) != self.num_envs:
            raise InputError(f"there are {len(seed)} seeds for {self.num_envs} environments")
        firsts = seed[:: self.arena.seats]
        return [None if each is None else require_whole("seed", each, 0) for each in firsts]


def _masked(values: dict[str, Any], mask: Bools) -> dict[str, Any]:
    return values | {f"_{key}": mask.copy() for key in values}


def step_limit(max_episode_steps: int | None) -> int | None:
    """Gymnasium's -1 asks for no limit beside the game's own."""
    if max_episode_steps is None or max_episode_steps == -1:
        return None
    return require_whole("max_episode_steps", max_episode_steps, 1)
