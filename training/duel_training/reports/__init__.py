"""The third step of a run: its results in words, tables and pictures."""
