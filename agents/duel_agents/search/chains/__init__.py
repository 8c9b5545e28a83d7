"""Finding the best chain, its counters, and the safest chain."""
