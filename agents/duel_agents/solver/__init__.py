"""The solver: dynamic programming over the states of a duel.

It has no copy of the rules. It finds a state's transitions by playing the engine's own turn with
dice that enumerate every roll.

States are grouped in layers, which a fight can leave but never come back to. The states of a layer
have the same two lives, the same powers held, and the same once-a-fight powers spent. A healer's
life can rise again, so a layer spans all its values.

The layers are solved by backward induction, from the end of a fight to its start, in batches that
we call slabs. Only the transitions of the slabs in hand are stored. Those that leave a slab lead to
states whose values are known, so they become constants.

Where to read on:

- The states are numbered in `indexing`, found in `reachability` and ordered in `space`.
- Their transitions are listed in `outcomes`, and built into slabs in `transitions`.
- The algorithms are `policy_evaluation`, `policy_iteration` and, for equilibria, `shapley`.
- The entry points are in `best_response`, `nash`, `mdp`, `grid_solver` and `minimax`.
"""
