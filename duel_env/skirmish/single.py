"""The Gymnasium environment of the skirmish."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from duel_env.base.env import FIGHT_OVER
from duel_env.base.single import ArenaEnv
from duel_env.common.arrays import Observations
from duel_env.skirmish.arena import SkirmishArena, events_to_keep
from duel_env.skirmish.settings import SkirmishSettings
from duel_env.skirmish.team_files import choose_teams
from duel_env.skirmish.teams import SIDES, Teams, TeamsLike


class SkirmishEnv(ArenaEnv[SkirmishArena], SkirmishSettings):
    """`Skirmish-v0`: the agent plays a whole side of a team fight, against chains.

    Each step is one unit's choice among 76 actions, which `action_names` names. `info["actor"]` is
    that unit's slot, and `action_masks()` gives its legal actions. An illegal action makes the unit
    wait, and sets `info["illegal"]`.

    An observation is a vector of numbers from 0 to 1, which `observation_names` names. The reward
    is +1 for a win and -1 for a loss, scaled down by `escape_value` for those who fled. The episode
    terminates when a side has no character left, and `max_rounds` truncates it.
    docs/environments/skirmish.md has the details.

    Args:
        scenario: "patrol" (the default), "battle", "boss" or "ambush".
        teams: A `Teams`, or a mapping as in a team file, in place of a scenario.
        side: The one that the agent plays, "allies" or "enemies".
        max_rounds: The rounds after which a fight is truncated. Default: the teams' own.
        no_escape: Whether fleeing is forbidden. Default: the teams' own.
        escape_value: What fleeing saves, from 0 to 1, as in `Teams`. Default: the teams' own.
        render_mode: "ansi", "human", "rgb_array" or None.

    Raises:
        InputError: An argument is invalid, or both `scenario` and `teams` are given.
    """

    def __init__(
        self,
        scenario: TeamsLike = None,
        teams: TeamsLike = None,
        side: str = "allies",
        max_rounds: int | None = None,
        no_escape: bool | None = None,
        escape_value: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        chosen = choose_teams(
            scenario, teams, max_rounds=max_rounds, no_escape=no_escape, escape_value=escape_value
        )
        self.teams = seen_from(side, chosen)
        super().__init__(SkirmishArena(self.teams, events=events_to_keep(render_mode)), render_mode)

    def step(
        self, action: np.int64 | int
    ) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Play an action, and then the other side's turns up to the agent's next choice.

        Args:
            action: From 0 to 75, for the unit in the slot `info["actor"]`.

        Returns:
            The observation, the reward, `terminated`, `truncated`, and an info with `actor` and
            `illegal`.

        Raises:
            InputError: The action is not an integer from 0 to 75.
            ResetNeeded: No fight is under way.
        """
        if self._over:
            raise ResetNeeded(FIGHT_OVER)
        step = self.arena.step(np.array([self.arena.check_action(action)]))
        terminated = step.terminated.item()
        truncated = step.truncated.item()
        self._over = terminated or truncated
        self._show()
        info = {name: values.item() for name, values in step.report.items()}
        return step.observations[0], step.rewards.item(), terminated, truncated, info


def seen_from(side: str, teams: Teams) -> Teams:
    """The teams with `side` as the allies, since the arena's agent always plays the first side."""
    return teams if SIDES.read(side) == "allies" else teams.swapped()
