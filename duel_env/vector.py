"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.envs.level_envs import LevelsVectorEnv
from duel_env.duel.envs.vector import DuelVectorEnv

__all__ = ["DuelVectorEnv", "LevelsVectorEnv"]
