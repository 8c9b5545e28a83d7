"""The duel's batch of fights, and the environments over it."""
