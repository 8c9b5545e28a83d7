"""The skirmish as a PettingZoo AEC environment, in which the agents act one at a time."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from duel_env.base.env import FIGHT_OVER, METADATA
from duel_env.base.single import AEC_PROGRESS, SingleEnvMixin, SpacesByAgent
from duel_env.common.arrays import Observations
from duel_env.common.errors import InputError
from duel_env.skirmish.arena import SkirmishArena, events_to_keep
from duel_env.skirmish.engine.actions import ACTION_COUNT, CHARACTERS, SLOTS
from duel_env.skirmish.engine.simulator import NO_SIDE
from duel_env.skirmish.engine.state import NOBODY
from duel_env.skirmish.initial_state import characters_by_index
from duel_env.skirmish.settings import SkirmishSettings
from duel_env.skirmish.team_files import choose_teams
from duel_env.skirmish.teams import TeamsLike


class SkirmishAECEnv(
    SingleEnvMixin[SkirmishArena],
    SkirmishSettings,
    SpacesByAgent,
    AECEnv[str, Observations, int | None],
):
    """Each character, `ally_0` to `enemy_3`, is an agent, which also plays its pet.

    Actions and observations are those of `Skirmish-v0`, and each agent sees its own side first.
    Each info has an int8 `action_mask`; out of turn it allows only waiting, and `actor` is -1.
    A fallen character stays an agent to the end, when it gets its side's reward.

    Args:
        scenario: "patrol" (the default), "battle", "boss" or "ambush".
        teams: A `Teams`, or a mapping as in a team file, in place of a scenario.
        render_mode: "ansi", "human", "rgb_array" or None.
        max_cycles: PettingZoo's name for `max_rounds`.
        **rules: `max_rounds`, `no_escape` or `escape_value`, in place of the teams' own.

    Raises:
        InputError: An argument is unknown or invalid, or both `scenario` and `teams` are given.
    """

    metadata = METADATA | {"name": "skirmish_v0", "is_parallelizable": False}
    _PROGRESS = AEC_PROGRESS

    def __init__(
        self,
        scenario: TeamsLike = None,
        teams: TeamsLike = None,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        **rules: Any,
    ) -> None:
        if max_cycles is not None and rules.setdefault("max_rounds", max_cycles) != max_cycles:
            raise InputError("max_cycles is another name for max_rounds: give only one")
        self.teams = choose_teams(scenario, teams, **rules)
        arena = SkirmishArena(
            self.teams, size=1, scripted_sides=NO_SIDE, events=events_to_keep(render_mode)
        )
        self._hold(arena, render_mode)
        # Each agent's name, by the index of its character in the arena.
        self._names = {
            index: f"{'enemy' if index >= SLOTS else 'ally'}_{index % SLOTS}"
            for index, _ in characters_by_index(self.teams)
        }
        self._seat_agents(list(self._names.values()), self.arena, len(self.observation_names))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new fight, and select the agent that acts first."""
        self._restart(seed, options)
        self.agents = list(self.possible_agents)
        self._open_accounts()
        self._select_actor()

    def observe(self, agent: str) -> Observations:
        """The fight as the agent's side sees it, with that side first."""
        self._require_start()
        side = 1 if agent.startswith("enemy") else 0
        return np.asarray(self.arena.observe(side)[0])

    def state(self) -> Observations:
        """The allies' observation, which holds all that changes in a fight."""
        return self.observe("ally_0")

    def step(self, action: int | None) -> None:
        """Play the selected agent's action, which must be None once the fight is over."""
        if not self.agents:
            raise ResetNeeded(FIGHT_OVER)
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        step = self.arena.step(np.array([self.arena.check_action(action)]))
        reward = step.rewards.item()
        enemy_reward = 0.0 - reward  # `-reward` would give -0.0.
        self.rewards = {
            name: enemy_reward if name.startswith("enemy") else reward for name in self.agents
        }
        self.terminations = dict.fromkeys(self.agents, step.terminated.item())
        self.truncations = dict.fromkeys(self.agents, step.truncated.item())
        self._accumulate_rewards()
        self._select_actor()
        self.infos[agent]["illegal"] = step.report["illegal"].item()

    def _select_actor(self) -> None:
        """Select the agent whose character or pet is to choose, and make every agent's info."""
        side, slot = divmod(self.arena.battles["actor"].item(), SLOTS)
        self.agent_selection = self._names[side * SLOTS + slot % CHARACTERS]
        # Out of turn, only action 0 is legal: waiting.
        self.infos = {
            agent: {"action_mask": np.eye(1, ACTION_COUNT, dtype=np.int8)[0], "actor": NOBODY}
            | self.arena.before_first_step
            for agent in self.agents
        }
        mask = self.arena.masks()[0].astype(np.int8)
        self.infos[self.agent_selection] |= {"action_mask": mask, "actor": slot}
        self._show()
