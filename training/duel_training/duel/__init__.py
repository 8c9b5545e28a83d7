"""Training on the duel."""
