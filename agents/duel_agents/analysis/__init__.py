"""A player's questions about heroes: their best chains, changes, balance and rules."""
