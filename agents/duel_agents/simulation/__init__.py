"""Scoring by playing many fights."""
