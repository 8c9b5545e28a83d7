"""The rules of the skirmish, compiled, on the same dice as the duel."""
