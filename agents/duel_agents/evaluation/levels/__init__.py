"""Scoring an agent on levels, against the exact optimum of each."""
