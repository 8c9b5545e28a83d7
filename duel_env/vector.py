"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.level_envs import LevelsVectorEnv
from duel_env.duel.vector import DuelVectorEnv

__all__ = ["DuelVectorEnv", "LevelsVectorEnv"]
