"""A player's next questions about one matchup: what if, and under whose rules."""
