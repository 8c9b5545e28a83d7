"""The best move in every state against a known opponent, by policy iteration.

Every value is that of the moves kept, which therefore reach it. Where the hero can stall for ever
it starts by doing so, at a value of 0, and a move changes only for a strictly better one. So a
draw is never missed, and no cycle of equally valued moves is ever closed.
"""

import itertools

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.policy_evaluation import TOLERANCE, settle
from duel_agents.solver.rough_evaluation import settle_roughly
from duel_agents.solver.space import StateSpace
from duel_agents.solver.transitions import (
    NET,
    Expander,
    Rows,
    Slab,
    discount_rows,
    is_played,
    value_ahead,
)
from duel_env.common.arrays import Floats, Ints, Observations
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import inlined, kernel

_MARGIN = 10 * TOLERANCE  # A gain that rounding cannot explain.
_SWEEPS_BETWEEN_SETTLINGS = 6
_MOST_ROUGH_ROUNDS = 12  # With rough values, the moves may never stop changing.


def best_moves(
    space: StateSpace,
    pairing: Pairing,
    budget: Budget,
    discount: float = 1.0,
    scores: Observations | None = None,
    opponent_play: Floats | None = None,
) -> tuple[Ints, Floats]:
    """For each slot, the first seat's best move and its net value, `[slot, NET]`.

    Args:
        space: The states to solve.
        pairing: The heroes, and who plays the opponent.
        budget: The solver's limits.
        discount: The reward of turn `t` counts `discount ** (t - 1)`. A coarse grid needs one
            below 1.
        scores: Without a discount, it gets the score of each `[slot, plain choice]`.
        opponent_play: It gets the `[slot, move]` probabilities of the opponent's policy.
    """
    moves = np.zeros(space.slots, np.uint8)
    values = np.zeros((space.slots, 1))
    evaluate = settle if space.is_exact else settle_roughly

    def decide(slab: Slab) -> None:
        picks = moves[slab.slots.start : slab.slots.stop]
        if discount < 1:
            discount_rows(slab.rows, discount)
        _start_from_floor(slab.rows, picks, slab.values)
        _improve(slab.rows, picks, slab.values)
        for _ in itertools.count() if space.is_exact else range(_MOST_ROUGH_ROUNDS):
            for _ in range(_SWEEPS_BETWEEN_SETTLINGS):
                slab.spend(int(slab.rows.first_edge[-1]))
                if not _improve(slab.rows, picks, slab.values):
                    break
            evaluate(slab, picks)
            if not _improve(slab.rows, picks, slab.values):
                break
        if opponent_play is not None:
            opponent_play[slab.slots.start : slab.slots.stop] = slab.opponent_play
        if scores is not None:
            _score_moves(slab.rows, slab.values, scores[slab.slots.start : slab.slots.stop])

    Expander(space, pairing, 1, values).solve_backwards("Finding the best moves", decide, budget)
    values /= discount
    return moves, values


def best_of_exits(rows: Rows) -> tuple[Ints, Floats]:
    """Each state's best move and its net value, from rows that have no edges."""
    moves = np.zeros(len(rows.stay) // rows.width, np.uint8)
    values = np.zeros((len(moves), 1))
    _improve(rows, moves, values)
    return moves, values[:, NET]


@kernel
def _start_from_floor(rows: Rows, picks: Ints, values: Floats) -> None:
    """0 and a stalling move wherever the hero can stay in the slab for ever, else -1."""
    for state in range(len(picks)):
        values[state, NET] = 0
    shrinking = True
    while shrinking:
        shrinking = False
        for state in range(len(picks)):
            if values[state, NET] < 0:
                continue
            move = 0
            while move < 4 and not _stalls(rows, 4 * state + move, values):
                move += 1
            picks[state] = move % 4
            if move == 4:
                values[state, NET] = -1
                shrinking = True


@inlined
def _stalls(rows: Rows, row: int, values: Floats) -> bool:
    if rows.exit_chance[row] > 0 or not is_played(rows, row):
        return False
    edge = rows.first_edge[row]
    while edge < rows.first_edge[row + 1] and values[rows.targets[edge], NET] == 0:
        edge += 1
    return bool(edge == rows.first_edge[row + 1])


@kernel
def _improve(rows: Rows, picks: Ints, values: Floats) -> int:
    """One Gauss-Seidel sweep of better moves. Returns how many changed."""
    changed = 0
    for state in range(len(picks)):
        kept = picks[state]
        best = _if_repeated(rows, 4 * state + kept, values)
        for move in range(4):
            if move != kept and is_played(rows, 4 * state + move):
                value = _if_repeated(rows, 4 * state + move, values)
                if value > best + _MARGIN:
                    best = value
                    picks[state] = move
        values[state, NET] = best
        changed += picks[state] != kept
    return changed


@kernel
def _score_moves(rows: Rows, values: Floats, scores: Observations) -> None:
    for row in range(4 * len(scores)):
        net = value_ahead(rows, row, values) + rows.stay[row] * values[row >> 2, NET]
        scores[row >> 2, row & 3] = min(1.0, max(0.0, (1 + net) / 2))


@inlined
def _if_repeated(rows: Rows, row: int, values: Floats) -> float:
    """The value of playing a row until the state changes, which may be never."""
    outflow: float = rows.outflow[row]
    return value_ahead(rows, row, values) / outflow if outflow > 0 else 0.0
