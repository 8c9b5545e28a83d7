"""The grids in a run's results, which its report draws as pictures.

`export/move_maps.py` and `baselines/landscape.py` compute them. A chain is the game's own kind of
script: fixed probabilities for the four moves, whatever the state. Its "shares" are those four
probabilities.
"""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field, model_validator

from duel_training.runs.fields import Count, MoveNumber, Share


class MoveMap(BaseModel, frozen=True):
    """The agent's likeliest move for each pair of manas, at one pair of lives.

    Attributes:
        title: It names those lives.
        manas: The hero's, one for each column.
        opponent_manas: The opponent's, one for each row.
        moves: By `[row][column]`.
        met: Likewise, whether that state came up when the agent played.
        fights: How many it played to tell.
    """

    title: str
    manas: list[Count]
    opponent_manas: list[Count]
    moves: list[list[MoveNumber]]
    met: list[list[bool]] | None = None
    fights: Count | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        height = len(self.opponent_manas)
        width = len(self.manas)
        _require_grid(self.moves, height, width)
        if self.met is not None:
            _require_grid(self.met, height, width)
        return self


class Landscape(BaseModel, frozen=True):
    """The scores of the chains around one, as the shares of two of its moves vary.

    Attributes:
        moves: The move of the columns, and that of the rows.
        rest: The move that takes what share is left.
        shares: The share of each column, and equally of each row.
        scores: By `[row][column]`. None where the shares would add up to more than 1.
        fights: The fewest behind a score.
        cut_off: The largest share of a chain's fights that were truncated.
    """

    moves: tuple[MoveNumber, MoveNumber]
    rest: MoveNumber
    shares: list[Share]
    scores: list[list[Share | None]]
    fights: int = Field(ge=1, le=10**15)
    cut_off: Share = 0.0

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        _require_grid(self.scores, len(self.shares), len(self.shares))
        return self


def _require_grid(rows: Sequence[Sequence[object]], height: int, width: int) -> None:
    if not (height and width) or [len(row) for row in rows] != [width] * height:
        raise ValueError(f"the grid is not {height} by {width}")
