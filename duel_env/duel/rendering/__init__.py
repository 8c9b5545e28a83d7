"""A duel in words and in pictures."""
