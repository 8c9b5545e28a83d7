"""The skirmish's vector environment, which steps all its fights in compiled code."""

from gymnasium.vector import AutoresetMode

from duel_env.base.vector import ArenaVectorEnv, step_limit
from duel_env.common.errors import InputError
from duel_env.skirmish.arena import SkirmishArena, events_to_keep
from duel_env.skirmish.settings import SkirmishSettings
from duel_env.skirmish.single import seen_from
from duel_env.skirmish.team_files import choose_teams
from duel_env.skirmish.teams import TeamsLike


class SkirmishVectorEnv(ArenaVectorEnv, SkirmishSettings):
    """`num_envs` copies of `Skirmish-v0`. `gym.make_vec` builds this.

    Args:
        num_envs: The number of fights.
        scenario: "patrol" (the default), "battle", "boss" or "ambush".
        teams: A `Teams`, or a mapping as in a team file, in place of a scenario.
        side: The one that the agent plays, "allies" or "enemies".
        render_mode: As for `Skirmish-v0`.
        autoreset_mode: When a fight that has ended restarts, as Gymnasium defines it.
        max_episode_steps: A limit is refused: use `max_rounds`.
        max_rounds: The rounds after which a fight is truncated. Default: the teams' own.
        no_escape: Whether fleeing is forbidden. Default: the teams' own.
        escape_value: What fleeing saves, from 0 to 1, as in `Teams`. Default: the teams' own.
        num_threads: The threads that share a step. Their number changes no result.

    Raises:
        InputError: An argument is invalid, or both `scenario` and `teams` are given.
    """

    def __init__(
        self,
        num_envs: int = 1,
        scenario: TeamsLike = None,
        teams: TeamsLike = None,
        side: str = "allies",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        max_rounds: int | None = None,
        no_escape: bool | None = None,
        escape_value: float | None = None,
        num_threads: int = 1,
    ) -> None:
        if step_limit(max_episode_steps) is not None:
            raise InputError("a skirmish is limited in rounds, not steps: use max_rounds")
        chosen = choose_teams(
            scenario, teams, max_rounds=max_rounds, no_escape=no_escape, escape_value=escape_value
        )
        self.teams = seen_from(side, chosen)
        arena = SkirmishArena(self.teams, num_envs, events=events_to_keep(render_mode))
        super().__init__(arena, autoreset_mode, render_mode, num_threads)
