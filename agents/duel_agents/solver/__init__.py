"""The exact solver. It learns the rules only by playing the engine's turn on enumerating dice.

States are grouped in layers that a fight can leave but never come back to. The layers are solved
from the end of the fight backwards, a slab of them at a time: only that slab's edges are held,
and those that leave it are folded into constants.
"""
