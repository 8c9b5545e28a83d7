"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.envs.vector import DuelVectorEnv, LevelsVectorEnv

__all__ = ["DuelVectorEnv", "LevelsVectorEnv"]
