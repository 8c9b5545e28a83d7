"""The rules of the duel, compiled. Nothing here checks its arguments: callers validate."""
