"""What can be learned: a matchup, levels or a skirmish."""
