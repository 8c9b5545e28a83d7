"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.level_envs import LevelsEnv
from duel_env.duel.single import DuelEnv

__all__ = ["DuelEnv", "LevelsEnv"]
