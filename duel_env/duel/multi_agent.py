"""The PettingZoo environments of the duel."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from duel_env.base.arena import FIGHT_OVER, METADATA
from duel_env.base.single import SingleEnvMixin, SpacesByAgent
from duel_env.common.arrays import Observations
from duel_env.common.errors import InputError, require_whole
from duel_env.duel.arena import Arena
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.matchup import Matchup
from duel_env.jit.tally import DEFAULT_MAX_TURNS, MOST_TURNS

_AGENTS = ("player_0", "player_1")
_Infos = dict[str, dict[str, Any]]


class DuelParallelEnv(SingleEnvMixin[Arena], SpacesByAgent, ParallelEnv[str, Observations, Any]):
    """The duel with an agent in each seat: `player_0` is `hero`, and `player_1` is `opponent`.

    Actions, observations and rewards are those of `Duel-v0`, and each seat sees itself first.
    Each info has an int8 `action_mask` and, after a step, `move` and `opponent_move`.
    """

    metadata = METADATA | {"name": "duel_v0", "is_parallelizable": True}

    def __init__(
        self,
        hero: HeroLike | None = None,
        opponent: HeroLike | Sequence[HeroLike] | None = None,
        observation: str = "basic",
        max_turns: int = DEFAULT_MAX_TURNS,
        scenario: str | Matchup | None = None,
        render_mode: str | None = None,
        max_cycles: int | None = None,
    ) -> None:
        self.matchup = Matchup.of(hero, opponent, scenario=scenario)
        max_turns = max_turns if max_cycles is None else max_cycles
        self._hold(Arena(self.matchup, 1, observation, max_turns), render_mode)
        self._seat_agents(list(_AGENTS), self.arena)
        self.state_space = self.arena.observation_space()

    @property
    def max_cycles(self) -> int:
        """PettingZoo's name for `max_turns`."""
        return self.arena.max_turns

    @max_cycles.setter
    def max_cycles(self, turns: int) -> None:
        self.arena.max_turns = require_whole("max_cycles", turns, 1, MOST_TURNS)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observations], _Infos]:
        self._restart(seed)
        self.agents = list(_AGENTS)
        self._show()
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Observations], dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        if not self.agents:
            raise ResetNeeded(FIGHT_OVER)
        if set(actions) != set(_AGENTS):
            raise InputError(f"step() takes one action for each of {' and '.join(_AGENTS)}")
        choices = np.array([[self.arena.check_action(actions[agent])] for agent in _AGENTS])
        step = self.arena.play(choices)
        reward, infos = float(step.rewards[0]), self._infos()
        moves = [int(step.report[key][0]) for key in ("move", "opponent_move")]
        for seat, agent in enumerate(_AGENTS):
            infos[agent] |= {"move": moves[seat], "opponent_move": moves[1 - seat]}
        if step.terminated[0] or step.truncated[0]:
            self.agents = []
        self._show()
        return (
            self._observations(),
            dict(zip(_AGENTS, (reward, 0.0 - reward), strict=True)),
            dict.fromkeys(_AGENTS, bool(step.terminated[0])),
            dict.fromkeys(_AGENTS, bool(step.truncated[0])),
            infos,
        )

    def state(self) -> Observations:
        """`player_0`'s observation: nothing in the duel is hidden."""
        self._require_start()
        return np.asarray(self.arena.observe()[0])

    def _observations(self) -> dict[str, Observations]:
        return {agent: self.arena.observe(seat)[0] for seat, agent in enumerate(_AGENTS)}

    def _infos(self) -> _Infos:
        masks = (self.arena.masks(seat)[0].astype(np.int8) for seat in range(2))
        return {agent: {"action_mask": mask} for agent, mask in zip(_AGENTS, masks, strict=True)}


class DuelAECEnv(parallel_to_aec_wrapper[str, Observations, Any]):
    """The same duel, one seat after the other. The second does not see the first's move."""

    def step(self, action: int | None) -> None:
        # The wrapper would only find a bad action one call later, after it had moved on.
        if not self.env.agents and not getattr(self, "agents", None):
            raise ResetNeeded(FIGHT_OVER)
        if self.env.agents:
            action = self.unwrapped.arena.check_action(action)
        super().step(action)
