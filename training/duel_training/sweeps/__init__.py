"""The benchmark suite: scenarios × algorithms × seeds, on one machine or many."""
