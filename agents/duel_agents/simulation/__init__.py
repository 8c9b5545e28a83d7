"""Scoring by playing many fights.

Results are counted in tallies: arrays of the turns played, and of the wins, draws, losses and
cut-off fights, indexed as in `duel_env.jit.tally`. A fight is cut off, or truncated, at its
horizon. `duel.py` is the entry point.
"""
