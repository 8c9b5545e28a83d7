"""How a fight of either game ends, and counting fights by that."""

# How a fight stands, for the first seat or side.
ONGOING, WIN, DRAW, LOSS, CUT_OFF = range(5)
RESULT_NAMES = ("ongoing", "win", "draw", "loss", "cut off")

# A tally counts fights by result. No fight is left ONGOING, so that place counts the turns.
TURNS = ONGOING
TALLY_SIZE = CUT_OFF + 1

DEFAULT_MAX_TURNS = 500
MOST_TURNS = 2**31 - 1
