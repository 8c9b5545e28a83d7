"""The codes for how a fight of either game stands, and the layout of a tally.

A "tally" is an array of `TALLY_SIZE` integers that counts fights by their result, so `tally[WIN]`
is the number of wins. `tally[TURNS]` is the total of the turns that they took.
"""

# How a fight stands, from the view of its first side.
ONGOING = 0
WIN = 1
DRAW = 2
LOSS = 3
CUT_OFF = 4  # Truncated by the limit on its turns.
RESULT_NAMES = ("ongoing", "win", "draw", "loss", "cut off")

# No fight in a tally is ONGOING, so that place is free to count the turns.
TURNS = ONGOING
TALLY_SIZE = CUT_OFF + 1

DEFAULT_MAX_TURNS = 500
MOST_TURNS = 2**31 - 1
