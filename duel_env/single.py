"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.envs.single import DuelEnv, LevelsEnv
from duel_env.duel.envs.text import TextEnv

__all__ = ["DuelEnv", "LevelsEnv", "TextEnv"]
