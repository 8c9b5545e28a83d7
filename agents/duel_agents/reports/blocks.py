"""The blocks that a report is made of: text, tables and figures, as plain data.

A terminal, a forum post and an HTML page each draw them in their own way. Every string is plain
text, and may be a user's, so whatever draws it must escape markup and control characters.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from duel_agents.scores import Score
from duel_env.common.language import numeral, tr


@dataclass(frozen=True)
class Heading:
    """The title of the blocks that follow."""

    text: str


@dataclass(frozen=True)
class Text:
    """A sentence or a few. An aside is a side note, such as how a figure was measured."""

    text: str
    is_aside: bool = False


@dataclass(frozen=True)
class Script:
    """A scripted policy, a chain or a playbook, as text that is set apart for copying."""

    text: str


class Cell(NamedTuple):
    """A table's cell with a `detail`, such as an interval, for which only a page has room."""

    text: str
    detail: str


@dataclass(frozen=True)
class Table:
    """A table.

    Attributes:
        header: The name of each column.
        rows: The cells. A row of one cell heads the rows below it.
        words: The indices of the columns of text, aligned left. The others hold numbers.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    words: Sequence[int] = (0,)


@dataclass(frozen=True)
class Matrix:
    """Each row's score against each column, or None where the two do not meet."""

    rows: Sequence[str]
    columns: Sequence[str]
    scores: Sequence[Sequence[float | None]]


@dataclass(frozen=True)
class Picture:
    """A Matplotlib figure, which `draw` makes only when it is shown or saved."""

    draw: Callable[[], Any]
    description: str


@dataclass(frozen=True)
class Card:
    """A titled box of blocks, which only a page shows."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Panels:
    """Cards or pictures, side by side."""

    blocks: Sequence[Card | Picture]


@dataclass(frozen=True)
class Log:
    """Long text that keeps its spacing, which only a page shows."""

    text: str


@dataclass(frozen=True)
class Details:
    """Blocks that a page shows, and a terminal only when it is asked to."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class PageOnly:
    """Blocks that a page shows and a terminal leaves out, as it does all pictures and panels."""

    blocks: Sequence["Block"]


Block: TypeAlias = (
    Heading | Text | Script | Table | Matrix | Picture | Card | Panels | Log | Details | PageOnly
)


WHAT_A_SCORE_IS = "A score is the chance of a win plus half that of a draw"


def texts(*sentences: object) -> list[Block]:
    """A `Text` block for each sentence."""
    return [Text(str(each)) for each in sentences]


def aside(text: str) -> Text:
    """A side note, which explains the answer."""
    return Text(text, is_aside=True)


def score_header() -> list[str]:
    """The names of the columns of `score_cells`."""
    return [tr("win"), tr("draw"), tr("loss"), tr("score"), tr("95% confidence interval")]


def score_cells(score: Score) -> list[str]:
    """A row's cells under `score_header`."""
    return [
        *(numeral(x, ".3f") for x in (score.win, score.draw, score.loss, score.score)),
        score.interval,
    ]


def score_blocks(score: Score) -> list[Block]:
    """One score, in full."""
    shares = tr(
        "win {win:.4f}  draw {draw:.4f}  loss {loss:.4f}",
        win=score.win,
        draw=score.draw,
        loss=score.loss,
    )
    return texts(
        shares,
        tr("score {score}", score=score)
        if score.ci95 is None
        else tr("simulated score {score}", score=score),
    )


def against_each(scores: Mapping[str, Score], heading: str = "") -> list[Block]:
    """A table of the scores against each opponent, the hardest first."""
    if not scores:
        return []
    hardest_first = sorted(scores.items(), key=lambda entry: entry[1].score)
    rows = [[name, *score_cells(score)] for name, score in hardest_first]
    blocks: list[Block] = [Table([heading or tr("against"), *score_header()], rows)]
    if counts := [each.fights for each in scores.values() if each.fights]:
        told = tr("Each simulated score comes from {count:,} fights or more.", count=min(counts))
        blocks.append(aside(told))
    return blocks
