"""Optimal action values for a batch of running fights: exact labels for a learner.

A move's score is what the hero can expect from it with best play afterwards, from 0 to 1. Each
pairing, which is a hero and one opponent, is solved when its first fight starts. Its table has a
row for each slot, or numbered state (see `indexing`). The tables of recent pairings are cached in
one array, so that a step of the whole batch costs a single compiled look-up.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.solver.indexing import (
    ABSENT,
    MATCHUP_SHIFT,
    Index,
    build_index,
    cell_of,
    key_of,
    place_of,
)
from duel_agents.solver.outcomes import N_MOVES, plain_choice
from duel_agents.solver.policy_iteration import best_moves
from duel_agents.solver.size import TooLargeError, require_memory
from duel_agents.solver.space import state_space
from duel_env import Matchup, Move
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import kernel
from duel_env.jit.tally import DRAW, LOSS, WIN

BYTES_A_SLOT = 4 * len(Move) + 1  # A float32 score for each move, and the best move.

_TABLE_NUMBERS = 1 << (63 - MATCHUP_SHIFT)  # As many as fit in a key, above the lives.


class Labels(NamedTuple):
    """A row for each fight. One that a death ended has its result as every score, and move 0.

    Attributes:
        move_scores: `[fight, move]`: the score of each move, with best play after it.
        best_move: `[fight]`: the best response's move. An argmax of the scores may wait for ever
            among ties.
    """

    move_scores: Floats
    best_move: Ints


@dataclass
class _Table:
    """Where one solved pairing's states are in the shared arrays."""

    pairing: Pairing  # Held, so that its key stays its own.
    keys: Ints  # Of its blocks of states.
    cells: int  # The states in a block.
    number: int  # Tells its blocks from those of other tables, in the joint index.
    first_row: int

    @property
    def slots(self) -> int:
        return len(self.keys) * self.cells


class ScoreTables:
    """Solves the pairing of each fight that it is shown, and keeps up to `most` of them.

    Past that, or past the budget's memory, it drops the ones that were used least lately, but
    never one whose fight is under way. All the scores are in one array, for one kernel to read.
    """

    def __init__(self, most: int, budget: Budget) -> None:
        self._most = most
        self._budget = budget
        self._count = 0
        self._tables: dict[Hashable, _Table] = {}  # The least lately used first.
        self._scores = np.empty((0, len(Move)), np.float32)
        self._moves = np.empty(0, np.uint8)
        self._arena: Arena | None = None
        self._index: tuple[Index, Ints] | None = None

    def __len__(self) -> int:
        return len(self._tables)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts empty, since a key means nothing beside other objects."""
        return ScoreTables, (self._most, self._budget)

    def follows(self, arena: Arena) -> bool:
        """Whether it was last shown this arena, and not one that `set_state` has replaced."""
        return arena is self._arena

    def labels(self, arena: Arena) -> Labels:
        """The labels of each fight's state. The arena must be shown at the start of every fight."""
        if self.follows(arena):
            started = np.flatnonzero(arena.ages() == 0)
        else:
            started = arena.everyone
            self._numbers = np.empty(arena.size, np.int64)  # [fight]: its table's number.
        # If a solve is refused, the next call must start afresh.
        self._arena = None
        self._numbers[started] = ABSENT
        for row, key in zip(started.tolist(), arena.pairing_keys(started), strict=True):
            table = self._tables.pop(key, None) or self._solve(arena, row)
            self._tables[key] = table  # Now the last, as the most lately used.
            self._numbers[row] = table.number
        self._index = self._index or self._joint_index()
        self._arena = arena
        labels = Labels(np.empty((arena.size, len(Move))), np.zeros(arena.size, np.int64))
        index, first_rows = self._index
        _look_up(
            index,
            first_rows,
            self._scores,
            self._moves,
            arena.fighters,
            arena.fights,
            self._numbers,
            labels.move_scores,
            labels.best_move,
        )
        return labels

    def _solve(self, arena: Arena, row: int) -> _Table:
        """Solve the pairing of one fight, and append its rows to the shared arrays."""
        pairing = arena.pairing(row)
        self._index = None
        require_memory(Matchup((pairing,)), self._budget, BYTES_A_SLOT)
        space = state_space(pairing, self._budget)
        first = self._make_room(space.slots)
        # In place, which spares a copy of all the other tables.
        self._scores.resize((first + space.slots, len(Move)), refcheck=False)
        self._moves.resize(first + space.slots, refcheck=False)
        solved = np.empty((space.slots, len(Move)), np.float32)
        moves, _ = best_moves(space, pairing, self._budget, scores=solved)
        self._scores[first:] = solved
        self._moves[first:] = moves
        self._count += 1
        number = self._count % _TABLE_NUMBERS
        return _Table(pairing, space.index.keys, space.grid.cells, number, first)

    def _make_room(self, slots: int) -> int:
        """Drop tables until a new one fits, and return the rows that the rest take."""
        most_slots = self._budget.memory_mb * 1e6 / BYTES_A_SLOT - slots
        used = sum(t.slots for t in self._tables.values())
        in_play = set(self._numbers.tolist())
        for key, table in list(self._tables.items()):
            if table.number not in in_play and (len(self) >= self._most or used > most_slots):
                used -= self._tables.pop(key).slots
        self._close_gaps()
        if used > most_slots:
            raise TooLargeError(
                f"the fights under way need more than {self._budget.memory_mb:,g} MB for their"
                " optimal action values: take fewer environments or levels, or raise `memory_mb=`"
            )
        return used

    def _close_gaps(self) -> None:
        """Move the tables up over the rows of those that were dropped."""
        first = 0
        for table in sorted(self._tables.values(), key=lambda each: each.first_row):
            if table.first_row != first:
                old = slice(table.first_row, table.first_row + table.slots)
                self._scores[first : first + table.slots] = self._scores[old]
                self._moves[first : first + table.slots] = self._moves[old]
                table.first_row = first
            first += table.slots

    def _joint_index(self) -> tuple[Index, Ints]:
        """One index of all the tables' blocks, and the first row of each block."""
        tables = self._tables.values()
        # A key is a status and lives. The table's number goes above the lives.
        keys = np.concatenate([t.keys | (0, t.number << MATCHUP_SHIFT) for t in tables])
        rows = np.concatenate([t.first_row + np.arange(0, t.slots, t.cells) for t in tables])
        return build_index(keys, len(keys)), rows


@kernel
def _look_up(
    index: Index,
    first_rows: Ints,
    scores: Observations,
    moves: Ints,
    fighters: Records,
    fights: Records,
    numbers: Ints,
    out: Floats,
    out_moves: Ints,
) -> None:
    """Write each fight's move scores in `out`, and its best move in `out_moves`."""
    for i in range(len(fights)):
        a = fighters[i, 0]
        b = fighters[i, 1]
        result = fights[i].result
        if result in (WIN, DRAW, LOSS):
            score = (result == WIN) + (result == DRAW) / 2
            for move in range(N_MOVES):
                out[i, move] = score
            continue
        status, lives = key_of(a, b)
        block = index.table[place_of(index, status, numbers[i] << MATCHUP_SHIFT | lives)]
        if block == ABSENT:
            raise RuntimeError("a fight is in a state that its heroes cannot reach")
        row = first_rows[block] + cell_of(a, b)
        out_moves[i] = moves[row]
        for move in range(N_MOVES):
            out[i, move] = scores[row, plain_choice(a, move)]
