"""Keeps `Input` importable from here, since saved SB3 models name this module."""

from duel_training.runs.description import Input

__all__ = ["Input"]
