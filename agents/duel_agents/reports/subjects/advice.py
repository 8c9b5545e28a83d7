"""Advice to a person who plays a fight: a hint for a move, and the review at the end.

A move's score is what the person can expect after it, from 0 to 1, and is shown as "wins". The
`Basis` of a hint says where the scores come from:

- `EXACT`: the solver's best response to the opponent.
- `GRID`: the same, estimated on a coarse grid of lives and manas.
- `EQUILIBRIUM`: the equilibrium on such a grid, if the opponent has memory or is too slow to ask.
- `GENERALIST`: the trained network that comes with the package. It gives a move, and no scores.
"""

import numpy as np

from duel_agents.evaluation.hints import Basis, Hint
from duel_agents.evaluation.interactive import Review
from duel_agents.reports.blocks import Block, Table, Text, aside
from duel_agents.reports.words import share
from duel_env.common.language import numeral, tr
from duel_env.duel.moves import MOVE_NAMES

# A review with no single mistake still tells the score that all the moves lost, if it is above
# this. In a long fight, moves that each cost little can add up to it.
_LARGE_TOTAL = 0.05


def hint_line(hint: Hint) -> str:
    """The score of each move, on one line."""
    if hint.scores is None:
        move = tr(MOVE_NAMES[hint.move])
        return tr(
            "Only a suggestion: the generalist, a trained agent, would play {move} here.", move=move
        )
    digits = ".3f" if hint.basis is Basis.EXACT else ".2f"
    moves = [
        f"{tr(MOVE_NAMES[move])} {numeral(score, digits)}" for move, score in enumerate(hint.scores)
    ]
    if np.ptp(hint.scores):  # No move is marked if all score the same.
        moves[hint.move] += tr(" (best)") if hint.is_clear else tr(" (best, but too close to call)")
    scores = ", ".join(moves)
    if hint.basis is Basis.EXACT:
        return tr("Exact scores: {scores}", scores=scores)
    if hint.basis is Basis.GRID:
        return tr("Estimated scores: {scores}", scores=scores)
    return tr("Estimated scores, against a strong opponent: {scores}", scores=scores)


def hint_terms(hint: Hint) -> str:
    """A sentence on whether a hint's scores are exact, and what play they assume afterwards."""
    if hint.basis is Basis.EXACT:
        return tr(
            "Each move's chance to win is exact, and assumes that you play perfectly afterwards."
        )
    if hint.basis is Basis.GRID:
        return tr(
            "Each move's chance to win is an estimate, and assumes that you play well afterwards."
        )
    if hint.basis is Basis.EQUILIBRIUM:
        return tr(
            "Each move's chance to win is an estimate, and assumes that both sides play well."
        )
    return hint_line(hint)


def review_blocks(review: Review) -> list[Block]:
    """A table of the costliest moves beside the best ones, or a sentence if there are none."""
    if not review.mistakes:
        return [Text(_on_no_mistake(review))]
    header = [tr("turn"), tr("you chose"), tr("wins"), tr("the best was"), tr("wins")]
    rows = [
        [
            turn,
            tr(MOVE_NAMES[move]),
            share(hint.scores[move], digits=1),
            tr(MOVE_NAMES[hint.move]),
            share(hint.scores[hint.move], digits=1),
        ]
        for turn, move, hint in review.mistakes
        if hint.scores is not None
    ]
    return [
        Text(tr("Your costliest move:") if len(rows) == 1 else tr("Your costliest moves:")),
        Table(header, rows, words=(1, 3)),
        aside(hint_terms(review.mistakes[0].hint)),
    ]


def _on_no_mistake(review: Review) -> str:
    """The sentence for a review that lists no mistake."""
    if review.basis is Basis.GENERALIST:
        return tr("These heroes have too many powers for a review of your moves.")
    if review.total_cost > _LARGE_TOTAL:
        return tr(
            "No single move cost much, but together they lowered your chance to win by about"
            " {share}.",
            share=share(review.total_cost),
        )
    if review.basis is Basis.EXACT:
        return tr("None of your moves lowered your chance to win by as much as 0.1%.")
    return tr("None of your moves was clearly a mistake.")
