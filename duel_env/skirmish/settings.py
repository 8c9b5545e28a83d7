"""A mixin that keeps a skirmish environment's arguments from being changed once it is made."""

from duel_env.base.env import Fixed
from duel_env.skirmish.engine.actions import ACTION_NAMES


class SkirmishSettings:
    """Setting one of these attributes on a made environment raises, since it would do nothing.

    Even `max_rounds` is fixed, because the observation gives the round as a share of it.
    """

    action_names = ACTION_NAMES
    teams = Fixed()
    side = Fixed()
    no_escape = Fixed()
    escape_value = Fixed()
    max_rounds = Fixed()
    max_turns = Fixed()
    max_cycles = Fixed()
