"""A registered entry point. Stored environment specs name this module."""

from duel_env.duel.single import DuelEnv

__all__ = ["DuelEnv"]
