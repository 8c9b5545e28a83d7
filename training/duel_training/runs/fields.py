"""Types of the numbers in a run's results, with the ranges that are checked as they are read.

They are Pydantic annotations. A `Share` is a probability or a score, from 0 to 1.
"""

from typing import Annotated

from pydantic import AfterValidator, Field

from duel_agents.scores import Score
from duel_env import Move

_ROUNDING = 1e-6  # An exact probability may come out this far beyond 0 or 1.

Share = Annotated[float, Field(ge=-_ROUNDING, le=1 + _ROUNDING)]
Count = Annotated[int, Field(ge=0, le=10**15)]
MoveNumber = Annotated[int, Field(ge=0, lt=len(Move))]


def checked_score(score: Score) -> Score:
    """The score, unless it is one that no fights could give, which means a damaged file."""
    shares = [score.win, score.draw, score.loss, score.score, score.cut_off or 0]
    shares += score.ci95 or ()
    if not all(-_ROUNDING <= share <= 1 + _ROUNDING for share in shares):
        raise ValueError("a score's shares go from 0 to 1")
    if score.method == "simulate" and not (score.ci95 and score.fights):
        raise ValueError("a simulated score has its interval and its fights")
    return score


StoredScore = Annotated[Score, AfterValidator(checked_score)]
