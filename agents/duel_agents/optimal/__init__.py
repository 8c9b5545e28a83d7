"""Perfect play in the duel, as agents and as arrays."""
