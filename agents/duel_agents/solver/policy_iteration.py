"""The best move in every state against a known opponent, by policy iteration.

States are solved a slab at a time, and each has a row of transitions for each move (see
`transitions`). A net value is P(win) - P(loss).

An undiscounted fight may never end, which counts as a draw, and a greedy choice among equal values
could circle for ever. Three rules prevent that. Every value is that of the moves kept, which
therefore reach it. Where the hero can stall for ever it starts by doing so, at a value of 0. And a
move changes only for a strictly better one. So a draw is never missed, and no cycle of equally
valued moves is ever closed.
"""

import itertools

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.outcomes import N_MOVES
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
_SWEEPS_BETWEEN_SETTLINGS = 6  # The most sweeps of improvement before a full policy evaluation.
_MOST_ROUGH_ROUNDS = 12  # With rough values, the moves may never stop changing.


def best_moves(
    space: StateSpace,
    pairing: Pairing,
    budget: Budget,
    discount: float = 1.0,
    scores: Observations | None = None,
    opponent_play: Floats | None = None,
) -> tuple[Ints, Floats]:
    """Find the first seat's best move in every state.

    Args:
        space: The states to solve.
        pairing: The heroes, and who plays the opponent.
        budget: The solver's limits.
        discount: The reward of turn `t` counts `discount ** (t - 1)`. A coarse grid needs one
            below 1.
        scores: Without a discount, it gets the score of each `[slot, plain choice]`.
        opponent_play: It gets the `[slot, move]` probabilities of the opponent's policy.

    Returns:
        The `[slot]` moves, and their `[slot, 1]` net values.
    """
    moves = np.zeros(space.slots, np.uint8)
    values = np.zeros((space.slots, 1))

    def solve_slab(slab: Slab) -> None:
        own_slots = slice(slab.slots.start, slab.slots.stop)
        if discount < 1:
            discount_rows(slab.rows, discount)
        _iterate_policy(slab, moves[own_slots], space.is_exact)
        if opponent_play is not None:
            opponent_play[own_slots] = slab.opponent_play
        if scores is not None:
            _score_moves(slab.rows, slab.values, scores[own_slots])

    expander = Expander(space, pairing, open_seats=1, values=values)
    expander.solve_backwards("Finding the best moves", solve_slab, budget)
    values /= discount  # `discount_rows` discounts the first turn too.
    return moves, values


def _iterate_policy(slab: Slab, picks: Ints, is_exact: bool) -> None:
    """Improve and evaluate in turn, until no move changes. `picks` gets each state's move."""
    evaluate = settle if is_exact else settle_roughly
    rounds = itertools.count() if is_exact else range(_MOST_ROUGH_ROUNDS)
    _start_from_floor(slab.rows, picks, slab.values)
    _improve(slab.rows, picks, slab.values)
    for _ in rounds:
        for _ in range(_SWEEPS_BETWEEN_SETTLINGS):
            slab.spend(int(slab.rows.first_edge[-1]))
            if not _improve(slab.rows, picks, slab.values):
                break
        evaluate(slab, picks)
        if not _improve(slab.rows, picks, slab.values):
            break


def best_of_exits(rows: Rows) -> tuple[Ints, Floats]:
    """Each state's best move and its net value, from rows that have no edges."""
    moves = np.zeros(len(rows.stay) // rows.width, np.uint8)
    values = np.zeros((len(moves), 1))
    _improve(rows, moves, values)
    return moves, values[:, NET]


@kernel
def _start_from_floor(rows: Rows, picks: Ints, values: Floats) -> None:
    """Start from lower bounds: 0 and a stalling move where the hero can stall for ever, else -1.

    Every state is first assumed to stall. Those with no move that keeps within that set are then
    removed, until none is.
    """
    for state in range(len(picks)):
        values[state, NET] = 0
    shrinking = True
    while shrinking:
        shrinking = False
        for state in range(len(picks)):
            if values[state, NET] < 0:
                continue
            move = 0
            while move < N_MOVES and not _stalls(rows, N_MOVES * state + move, values):
                move += 1
            picks[state] = move % N_MOVES
            if move == N_MOVES:
                values[state, NET] = -1
                shrinking = True


@inlined
def _stalls(rows: Rows, row: int, values: Floats) -> bool:
    """Whether a row surely leads to states of the slab that are still thought to stall."""
    if rows.exit_chance[row] > 0 or not is_played(rows, row):
        return False
    edge = rows.first_edge[row]
    while edge < rows.first_edge[row + 1] and values[rows.targets[edge], NET] == 0:
        edge += 1
    return bool(edge == rows.first_edge[row + 1])


@kernel
def _improve(rows: Rows, picks: Ints, values: Floats) -> int:
    """One Gauss-Seidel sweep of policy improvement. Returns how many moves changed."""
    changed = 0
    for state in range(len(picks)):
        kept = picks[state]
        best = _if_repeated(rows, N_MOVES * state + kept, values)
        for move in range(N_MOVES):
            if move != kept and is_played(rows, N_MOVES * state + move):
                value = _if_repeated(rows, N_MOVES * state + move, values)
                if value > best + _MARGIN:
                    best = value
                    picks[state] = move
        values[state, NET] = best
        changed += picks[state] != kept
    return changed


@kernel
def _score_moves(rows: Rows, values: Floats, scores: Observations) -> None:
    """Write the `[state, plain choice]` action values, as scores from 0 to 1."""
    for state in range(len(scores)):
        for move in range(N_MOVES):
            row = N_MOVES * state + move
            net = value_ahead(rows, row, values) + rows.stay[row] * values[state, NET]
            scores[state, move] = min(1.0, max(0.0, (1 + net) / 2))


@inlined
def _if_repeated(rows: Rows, row: int, values: Floats) -> float:
    """The value of playing a row until the state changes, which may be never."""
    outflow: float = rows.outflow[row]
    return value_ahead(rows, row, values) / outflow if outflow > 0 else 0.0
