"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.envs.level_envs import LevelsEnv
from duel_env.duel.envs.single import DuelEnv

__all__ = ["DuelEnv", "LevelsEnv"]
