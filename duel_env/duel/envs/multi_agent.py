"""The duel's PettingZoo environments, in which the caller plays both heroes.

A *seat* is one side of the fight: `player_0` is the hero, and `player_1` the opponent. Each of the
four public classes combines two halves:

- Where the fights come from: `_OnPool`, a weighted list of heroes and opponents, or `_OnLevels`,
  heroes generated from a level's number.
- PettingZoo's API: `_Parallel`, in which both agents act in one step, or `_AEC` (agent environment
  cycle), in which they take turns.

All are adapters over an `Arena`, a batch of fights, of size one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv, ParallelEnv

from duel_env.base.env import FIGHT_OVER, METADATA
from duel_env.base.single import AEC_PROGRESS, SingleEnvMixin, SpacesByAgent
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError, require_choice
from duel_env.common.text import quote
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.difficulty import DifficultyLike
from duel_env.duel.engine.fighter import NO_MOVE
from duel_env.duel.engine.observations import FULL_SIZE
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.settings import LevelSettings, PoolSettings
from duel_env.duel.envs.sources import LevelSource, Source
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import Matchup
from duel_env.duel.policy import Policy
from duel_env.duel.rules import RulesLike

_AGENTS = ("player_0", "player_1")
_Flags = dict[str, bool]
_Infos = dict[str, dict[str, Any]]


def _by_agent(by_seat: Floats | Bools) -> dict[str, Any]:
    return dict(zip(_AGENTS, by_seat.tolist(), strict=True))


class _BothSeats(SpacesByAgent, SingleEnvMixin[Arena]):
    """What all four environments share: one fight, with an agent in each seat."""

    metadata = METADATA | {"name": "duel_v0", "is_parallelizable": True}

    def _open(
        self,
        source: Source | Matchup,
        observation: str,
        max_turns: int | None,
        max_cycles: int | None,
        render_mode: str | None,
    ) -> None:
        """Build the arena and the agents' spaces. It is the shared part of `__init__`."""
        if max_cycles is not None:
            if max_turns not in (None, max_cycles):
                raise InputError("max_cycles is another name for max_turns: give only one")
            max_turns = max_cycles
        arena = Arena(source, size=1, observation=observation, max_turns=max_turns, seats=2)
        self._hold(arena, render_mode)
        self._seat_agents(list(_AGENTS), self.arena, FULL_SIZE)

    def observe(self, agent: str) -> Observations:
        """What an agent sees now, with its own hero first."""
        self._require_start()
        return np.asarray(self.arena.observe(_AGENTS.index(agent))[0])

    def state(self) -> Observations:
        """`player_0`'s `full` observation: nothing in the duel is hidden."""
        self._require_start()
        return np.asarray(self.arena.observe(seat=0, kind="full")[0])

    def probabilities(self, agent: str, policy: Policy) -> Floats:
        """What a policy would play now in an agent's seat, whichever observation it takes.

        Args:
            agent: "player_0" or "player_1".
            policy: A `Playbook` or another `Policy`.

        Returns:
            The probabilities of the four moves.

        Raises:
            InputError: If the agent is unknown, or `policy` is not a `Policy`.
            ResetNeeded: Before the first `reset`.
        """
        self._require_start()
        require_choice("agent", agent, _AGENTS)
        if not isinstance(policy, Policy):
            raise InputError(f"{quote(policy)} is neither a Playbook nor another Policy")
        return np.asarray(self.arena.probabilities(policy, _AGENTS.index(agent))[0])

    def _begin(self, seed: int | None, options: dict[str, Any] | None) -> _Infos:
        """Start a fight, and return each agent's first info."""
        self._restart(seed, options)
        self.agents = list(_AGENTS)
        self._show()
        return self._infos([NO_MOVE, NO_MOVE])

    def _play(self, moves: list[int]) -> tuple[dict[str, float], _Flags, _Flags, _Infos]:
        """Play a turn. Returns the rewards, terminations, truncations and infos, by agent."""
        step = self.arena.step(np.array(moves))
        self._show()
        rewards = _by_agent(step.rewards)
        terminations = _by_agent(step.terminated)
        truncations = _by_agent(step.truncated)
        return rewards, terminations, truncations, self._infos(step.report["move"].tolist())

    def _infos(self, moves: list[int]) -> _Infos:
        """Each agent's info, given the moves that the two seats really played."""
        level = {} if self.arena.levels is None else {"level": self.arena.context().item()}
        return {
            agent: {
                "action_mask": self.arena.masks(seat)[0].astype(np.int8),
                "move": moves[seat],
                "opponent_move": moves[1 - seat],
                **level,
            }
            for seat, agent in enumerate(_AGENTS)
        }


class _OnPool(PoolSettings, _BothSeats):
    """The constructor that takes the arguments of `Duel-v0`, except `opponent_policy`."""

    def __init__(
        self,
        hero: HeroLike | Sequence[HeroLike] | None = None,
        opponent: HeroLike | Sequence[HeroLike] | None = None,
        observation: str = "basic",
        max_turns: int | None = None,
        scenario: str | Matchup | None = None,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        weights: Sequence[float] | None = None,
        rules: RulesLike = None,
    ) -> None:
        matchup = self._name_pool(
            hero, opponent, opponent_policy=None, scenario=scenario, rules=rules
        )
        self._open(matchup, observation, max_turns, max_cycles, render_mode)
        if weights is not None:
            self.weights = weights


class _OnLevels(LevelSettings, _BothSeats):
    """The constructor that takes the arguments of `DuelLevels-v0`, except `opponent_policy`."""

    metadata = _BothSeats.metadata | {"name": "duel_levels_v0"}

    def __init__(
        self,
        difficulty: DifficultyLike = "hard",
        start_level: int = 0,
        num_levels: int = 0,
        observation: str = "relative",
        max_turns: int | None = None,
        levels: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        rules: RulesLike = None,
    ) -> None:
        drawn = Levels.of(difficulty, start_level, num_levels, rules)
        source = LevelSource(drawn, keeps_sheets=True)  # `state` is the `full` observation.
        self._open(source, observation, max_turns, max_cycles, render_mode)
        self.draw_from(drawn, levels, weights)


class _Parallel(_BothSeats, ParallelEnv[str, Observations, Any]):
    """The duel with an agent in each seat: `player_0` is `hero`, and `player_1` is `opponent`.

    Actions, observations and rewards are those of `Duel-v0`, and each seat sees itself first.
    Each info has an int8 `action_mask`, and the last `move` and `opponent_move`.
    """

    _PROGRESS = ("agents",)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observations], _Infos]:
        """Start a fight, and return the observations and the infos, by agent."""
        infos = self._begin(seed, options)
        return {agent: self.observe(agent) for agent in _AGENTS}, infos

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Observations], dict[str, float], _Flags, _Flags, _Infos]:
        """Play one turn with an action for each agent. `agents` is empty once the fight ends."""
        if not self.agents:
            raise ResetNeeded(FIGHT_OVER)
        if set(actions) != set(_AGENTS):
            raise InputError(f"step() takes one action for each of {' and '.join(_AGENTS)}")
        moves = [self.arena.check_action(actions[agent]) for agent in _AGENTS]
        rewards, terminations, truncations, infos = self._play(moves)
        if not self.arena.ongoing()[0]:
            self.agents = []
        observations = {agent: self.observe(agent) for agent in _AGENTS}
        return observations, rewards, terminations, truncations, infos


class _AEC(_BothSeats, AECEnv[str, Observations, Any]):
    """The same duel, one seat after the other. The second does not see the first's move.

    PettingZoo's own conversion won't do: its wrappers need `unwrapped` to be an AEC environment.
    """

    _PROGRESS = (*AEC_PROGRESS, "_first_move")

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a fight. `player_0` acts first."""
        self.infos = self._begin(seed, options)
        self._open_accounts()
        self.agent_selection = _AGENTS[0]
        self._first_move = 0

    def step(self, action: int | None) -> None:
        """Take the selected agent's action. The turn is played once both agents have acted."""
        if not self.agents:
            raise ResetNeeded(FIGHT_OVER)
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
        elif agent == _AGENTS[0]:
            self._first_move = self.arena.check_action(action)
            self.agent_selection = _AGENTS[1]
        else:
            played = self._play([self._first_move, self.arena.check_action(action)])
            self.rewards, self.terminations, self.truncations, self.infos = played
            self._cumulative_rewards = dict(self.rewards)
            self.agent_selection = _AGENTS[0]


class DuelParallelEnv(_OnPool, _Parallel):
    """`Duel-v0` as a Parallel environment."""


class LevelsParallelEnv(_OnLevels, _Parallel):
    """`DuelLevels-v0` as a Parallel environment."""


class DuelAECEnv(_OnPool, _AEC):
    """`Duel-v0` as an AEC environment."""


class LevelsAECEnv(_OnLevels, _AEC):
    """`DuelLevels-v0` as an AEC environment."""
