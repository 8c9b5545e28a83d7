"""Playbooks: a few rules on life and mana, each with the move that it plays."""
