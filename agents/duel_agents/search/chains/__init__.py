"""Finding the best chain, its counters, and the safest chain.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A counter is the opponent's best chain against a known one, and the safest chain has the best
score against its counter. `best_chain.py` and `robust_chain.py` are the entry points.
"""
