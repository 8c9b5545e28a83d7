"""What the environments that hold one fight share, whatever the game or the API."""

import secrets
from typing import Any, Generic, TypeVar

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Space

from duel_env.base.arena import FIGHT_OVER, BaseArena

B = TypeVar("B", bound=BaseArena)


class SingleEnvMixin(Generic[B]):
    """Seeding, restarting and rendering for a batch of one."""

    render_mode: str | None

    def _hold(self, arena: B, render_mode: str | None) -> None:
        self._arena = arena
        self._started = False
        self.render_mode = arena.check_render_mode(render_mode)
        self.observation_names = arena.observation_names

    def _restart(self, seed: int | None) -> None:
        if seed is not None or not self._started:
            self._arena.seed(0, secrets.randbits(64) if seed is None else seed)
        self._arena.restart(self._arena.everyone)
        self._started = True

    def _require_start(self) -> None:
        if not self._started:
            raise ResetNeeded(FIGHT_OVER)

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        if self.render_mode is None:
            gymnasium.logger.warn("render() does nothing: the environment has no render_mode")
            return None
        self._require_start()
        frame = self._arena.render(0, self.render_mode)
        if self.render_mode == "human":
            print(frame, end="\n\n")
            return None
        return frame

    def close(self) -> None:
        """There is nothing to release."""


class SpacesByAgent:
    """PettingZoo wants each agent to have spaces of its own, and to get the same ones each time."""

    def _seat_agents(self, agents: list[str], arena: BaseArena) -> None:
        self.possible_agents = agents
        self.agents: list[str] = []
        self.observation_spaces = {agent: arena.observation_space() for agent in agents}
        self.action_spaces = {agent: arena.action_space() for agent in agents}

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]
