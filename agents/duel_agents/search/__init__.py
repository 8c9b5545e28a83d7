"""Searching for the duel's best chains."""
