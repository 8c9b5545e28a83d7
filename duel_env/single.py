"""Registered entry points. Stored environment specs name this module."""

from duel_env.duel.envs.single import DuelEnv, LevelsEnv

__all__ = ["DuelEnv", "LevelsEnv"]
