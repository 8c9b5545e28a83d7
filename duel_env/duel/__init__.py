"""The first game: a duel with four simultaneous moves."""
