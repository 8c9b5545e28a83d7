"""Training a model, in either game."""
