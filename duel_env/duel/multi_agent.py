"""The PettingZoo environments of the duel."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from duel_env.base.holder import FIGHT_OVER, METADATA
from duel_env.base.single import SingleEnvMixin, SpacesByAgent
from duel_env.common.arrays import Observations
from duel_env.common.errors import InputError
from duel_env.duel.arena import Arena
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.engine.observations import FULL_SIZE
from duel_env.duel.engine.step import NO_MOVE
from duel_env.duel.matchup import Matchup
from duel_env.duel.settings import DuelSettings
from duel_env.jit.tally import DEFAULT_MAX_TURNS

_AGENTS = ("player_0", "player_1")
_Infos = dict[str, dict[str, Any]]


class DuelParallelEnv(
    SingleEnvMixin[Arena], DuelSettings, SpacesByAgent, ParallelEnv[str, Observations, Any]
):
    """The duel with an agent in each seat: `player_0` is `hero`, and `player_1` is `opponent`.

    Actions, observations and rewards are those of `Duel-v0`, and each seat sees itself first.
    Each info has an int8 `action_mask`, and the last `move` and `opponent_move`.
    """

    metadata = METADATA | {"name": "duel_v0", "is_parallelizable": True}
    _PROGRESS = ("agents",)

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
        if max_cycles is not None:
            if max_turns not in (DEFAULT_MAX_TURNS, max_cycles):
                raise InputError("max_cycles is another name for max_turns: give only one")
            max_turns = max_cycles
        self._hold(Arena(self.matchup, 1, observation, max_turns), render_mode)
        self._seat_agents(list(_AGENTS), self.arena, FULL_SIZE)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observations], _Infos]:
        self._restart(seed, options)
        self.agents = list(_AGENTS)
        self._show()
        return self._observations(), self._infos([NO_MOVE, NO_MOVE])

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Observations], dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        if not self.agents:
            raise ResetNeeded(FIGHT_OVER)
        if set(actions) != set(_AGENTS):
            raise InputError(f"step() takes one action for each of {' and '.join(_AGENTS)}")
        choices = np.array([[self.arena.check_action(actions[agent])] for agent in _AGENTS])
        step = self.arena.play(choices)
        reward = float(step.rewards[0])
        infos = self._infos([int(step.report[key][0]) for key in ("move", "opponent_move")])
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
        """`player_0`'s `full` observation: nothing in the duel is hidden."""
        self._require_start()
        return np.asarray(self.arena.observe(0, "full")[0])

    def _observations(self) -> dict[str, Observations]:
        return {agent: self.arena.observe(seat)[0] for seat, agent in enumerate(_AGENTS)}

    def _infos(self, moves: list[int]) -> _Infos:
        return {
            agent: {
                "action_mask": self.arena.masks(seat)[0].astype(np.int8),
                "move": moves[seat],
                "opponent_move": moves[1 - seat],
            }
            for seat, agent in enumerate(_AGENTS)
        }


def _forwarded(name: str) -> property:
    return property(
        lambda aec: getattr(aec.env, name), lambda aec, new: setattr(aec.env, name, new)
    )


class DuelAECEnv(parallel_to_aec_wrapper[str, Observations, Any]):
    """The same duel, one seat after the other. The second does not see the first's move."""

    max_turns, max_cycles, np_random = map(_forwarded, ("max_turns", "max_cycles", "np_random"))
    matchup, observation_names = map(_forwarded, ("matchup", "observation_names"))
    np_random_seed, arena = map(_forwarded, ("np_random_seed", "arena"))

    @property
    def unwrapped(self) -> "DuelAECEnv":
        """PettingZoo's wrappers reach for an AEC environment here."""
        return self

    def step(self, action: int | None) -> None:
        if not getattr(self, "agents", None):
            raise ResetNeeded(FIGHT_OVER)
        agent = self.agent_selection
        # The wrapper would only find a bad action one call later, after it had moved on.
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
        else:
            super().step(self.arena.check_action(action))
