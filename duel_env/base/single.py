"""The base classes of the environments that hold one fight, for Gymnasium and for PettingZoo.

Each keeps its fight in an "arena" of size 1. That is the same batch of fights that a vector
environment uses, so that the two play alike from the same seed.
"""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Space
from gymnasium.utils import seeding

from duel_env.base.arena import BaseArena
from duel_env.base.env import ASSIGNED, METADATA, B, BaseEnv, warn_of_options
from duel_env.common.arrays import Bools, Observations
from duel_env.common.errors import require_whole

# What changes in a fight, among the attributes that PettingZoo gives an AEC environment.
AEC_PROGRESS = (
    "agents",
    "agent_selection",
    "_skip_agent_selection",
    "infos",
    "rewards",
    "_cumulative_rewards",
    "terminations",
    "truncations",
)


class SingleEnvMixin(BaseEnv[B]):
    """Seeding, restarting and rendering for a batch of one."""

    def _restart(
        self, seed: int | None, options: dict[str, Any] | None
    ) -> tuple[Observations, int]:
        """Begin a fight. Returns its first observation and its context, which goes in `info`."""
        if options:
            restart = self.arena.restarter(options)
            warn_of_options(options, *self.arena.reset_options)
        if seed is not None:
            seed = require_whole("seed", seed, low=0)
            self._np_random, self._np_random_seed = seeding.np_random(seed)
        # In any other case, the dice roll on from the last fight.
        if self._np_random_seed == ASSIGNED:
            self.arena.draw_dice(self.np_random, self.arena.everyone)
        elif seed is not None or not self._started:
            self.arena.seed(0, self.np_random_seed)
        self._started = True
        if not options:
            return self.arena.restart_alone()
        restart(self.arena.everyone)
        return self.arena.observe()[0], self.arena.context().item()

    def render(self) -> Any:
        """Show the fight in the environment's `render_mode`.

        Returns:
            Text for "ansi", and a `[height, width, 3]` array for "rgb_array". "human" prints the
            text and returns None. With no mode, it warns and returns None.

        Raises:
            ResetNeeded: Before the first `reset`.
        """
        if self.render_mode is None:
            gymnasium.logger.warn("render() does nothing: the environment has no render_mode")
            return None
        self._require_start()
        frame = self.arena.render(0, self.render_mode)
        if self.render_mode == "human":
            print(frame, end="\n\n")
            return None
        return frame

    def close(self) -> None:
        """Do nothing, since the environment holds nothing to release."""


class ArenaEnv(SingleEnvMixin[B], gymnasium.Env[Observations, np.int64 | int]):
    """Gymnasium's API over one fight. Each game adds its own `step`."""

    metadata = METADATA.copy()
    _PROGRESS: ClassVar[tuple[str, ...]] = ("_over", "_context")

    def __init__(self, arena: B, render_mode: str | None) -> None:
        self._hold(arena, render_mode)
        self.observation_space = arena.observation_space()
        self.action_space = arena.action_space()
        self._over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Begin a new fight.

        Args:
            seed: Seeds the random generator. Without one, it goes on from the last fight.
            options: The game's own options. An unknown one is ignored, with a warning.

        Returns:
            The first observation, and an `info` with the same keys as a step's.
        """
        observation, self._context = self._restart(seed, options)
        self._over = False
        self._show()
        info = {**self.arena.before_first_step, self.arena.context_name: self._context}
        return observation, info

    def action_masks(self) -> Bools:
        """Tell which actions the rules would play as they are, as `MaskablePPO` asks.

        Returns:
            `[action]` booleans. They are all true when the move is forced.

        Raises:
            ResetNeeded: Before the first `reset`.
        """
        self._require_start()
        return np.asarray(self.arena.masks()[0])


class SpacesByAgent:
    """PettingZoo wants each agent to have spaces of its own, and to get the same ones each time."""

    def _seat_agents(self, agents: list[str], arena: BaseArena, state_size: int) -> None:
        """Set PettingZoo's lists of agents, and make the spaces of each."""
        self.possible_agents = agents
        self.agents: list[str] = []
        self.state_space = Box(0.0, 1.0, (state_size,), np.float32)
        self.observation_spaces = {agent: arena.observation_space() for agent in agents}
        self.action_spaces = {agent: arena.action_space() for agent in agents}

    def _open_accounts(self) -> None:
        """Reset an AEC environment's rewards and flags, at the start of a fight."""
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._skip_agent_selection: Any = None

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]
