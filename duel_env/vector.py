"""A registered entry point. Stored environment specs name this module."""

from duel_env.duel.vector import DuelVectorEnv

__all__ = ["DuelVectorEnv"]
