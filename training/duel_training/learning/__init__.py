"""The first step of a run: all that trains a network, in either game."""
