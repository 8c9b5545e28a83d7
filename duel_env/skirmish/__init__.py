"""The second game: a d100 team skirmish. The names in `__all__` are the public interface."""

from typing import TYPE_CHECKING, Any

from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.character import Character
from duel_env.skirmish.team_files import load_teams, save_teams
from duel_env.skirmish.teams import Teams, scenarios

if TYPE_CHECKING:
    from duel_env.skirmish.multi_agent import SkirmishAECEnv

__all__ = ["Character", "SkirmishChain", "Teams", "env", "load_teams", "save_teams", "scenarios"]


def env(**arguments: Any) -> "SkirmishAECEnv":
    """The skirmish as a PettingZoo AEC env. Takes `Skirmish-v0`'s arguments but `side`."""
    from duel_env.skirmish.multi_agent import SkirmishAECEnv

    return SkirmishAECEnv(**arguments)
