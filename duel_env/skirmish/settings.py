"""The arguments of the skirmish's environments, as their attributes."""

from duel_env.base.env import Fixed
from duel_env.skirmish.engine.actions import ACTION_NAMES


class SkirmishSettings:
    """The arguments, which are all fixed: the observation itself rests on `max_rounds`."""

    action_names = ACTION_NAMES
    teams = Fixed()
    side = Fixed()
    no_escape = Fixed()
    escape_value = Fixed()
    max_rounds = Fixed()
    max_turns = Fixed()
    max_cycles = Fixed()
