"""What an agent is measured against. None of it needs the agent, or any learning.

That is the best chain (fixed move probabilities) that a search finds, the solver's best response
and equilibria, and the optimal scores of the held-out levels.
"""
