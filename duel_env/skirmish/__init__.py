"""The second game: a turn-based fight between two teams of 1 to 4 characters, on d100 rolls.

A fight is a `Teams`, whose sides are made of `Character`s. A character that no agent plays follows
its `SkirmishChain`. The Gymnasium id is `Skirmish-v0`, and `env` makes the PettingZoo form.
The names in `__all__` are the public interface.
"""

from typing import TYPE_CHECKING, Any

from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.character import Character
from duel_env.skirmish.team_files import load_teams, save_teams
from duel_env.skirmish.teams import Teams, scenarios

if TYPE_CHECKING:
    from duel_env.skirmish.multi_agent import SkirmishAECEnv

__all__ = ["Character", "SkirmishChain", "Teams", "env", "load_teams", "save_teams", "scenarios"]


def env(**arguments: Any) -> "SkirmishAECEnv":
    """Make the skirmish as a PettingZoo AEC environment, with an agent for each character.

    Args:
        **arguments: Those of `Skirmish-v0` but `side`: `scenario` or `teams`, `max_rounds`,
            `no_escape`, `escape_value` and `render_mode`. `max_cycles` is another name for
            `max_rounds`.

    Returns:
        The environment, which must be reset before its first step.

    Raises:
        InputError: An argument is unknown or invalid, or both `scenario` and `teams` are given.
    """
    from duel_env.skirmish.multi_agent import SkirmishAECEnv

    return SkirmishAECEnv(**arguments)
