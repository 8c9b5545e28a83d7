"""A result as blocks of text, tables and figures, which a terminal and a page both draw.

Every string is plain text, and may be a user's: whatever draws it must keep it from acting.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from duel_agents.scores import Score
from duel_env.common.language import numeral, tr


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    """A sentence or a few. An aside explains, where the rest answers."""

    text: str
    is_aside: bool = False


@dataclass(frozen=True)
class Script:
    """A chain or a playbook, set apart so that it is easy to copy."""

    text: str


class Cell(NamedTuple):
    """A table's cell with a `detail`, such as an interval, for which only a page has room."""

    text: str
    detail: str


@dataclass(frozen=True)
class Table:
    """Figures, but for the columns in `words`. A row of one cell heads the rows below it."""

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
    """A Matplotlib figure, which is made only if a page shows it."""

    draw: Callable[[], Any]
    description: str


@dataclass(frozen=True)
class Card:
    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Panels:
    """Cards or pictures, side by side."""

    blocks: Sequence[Card | Picture]


@dataclass(frozen=True)
class Log:
    """Long text that keeps its spacing."""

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
    return [Text(str(each)) for each in sentences]


def aside(text: str) -> Text:
    return Text(text, is_aside=True)


def score_header() -> list[str]:
    return [tr("win"), tr("draw"), tr("loss"), tr("score"), tr("95% interval")]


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
        blocks.append(
            aside(tr("Each simulated row has {count:,} fights or more.", count=min(counts)))
        )
    return blocks
