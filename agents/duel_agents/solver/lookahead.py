"""A search of a few turns: Shapley's backup, down to states that a value function rates.

Each state's matrix game is solved exactly. A state's key is its status, its lives with the number
of its matchup above them, and its cell.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from duel_agents.solver.indexing import MATCHUP_SHIFT, cell_of, key_of, load_state
from duel_agents.solver.matrix_games import Game, new_game, solve_game
from duel_agents.solver.outcomes import Workspace, list_outcomes, new_workspace, plain_choice
from duel_agents.solver.transpositions import (
    Transpositions,
    entry_of,
    new_transpositions,
    with_room,
)
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.hero import STATS
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.tally import LOSS, ONGOING, WIN

_STATES_AT_ONCE = 1_024
_OUTCOMES_A_STATE = 128  # The room that is tried first.
_ROOTS_AT_ONCE = 64  # Between two looks at the memory in use.
_MOST_KEPT = 1_500_000  # States, at about 80 bytes each.


class Turns(NamedTuple):
    """The outcomes of a turn from several states, with a row for each pair of choices."""

    rewards: Floats  # [row]: NaN where another pair of choices stands for this one.
    first_edge: Ints
    targets: Ints  # Entries of the table below.
    chances: Floats


class Lookahead:
    """Searches `depth` turns ahead, with `most_faces` of each die.

    `value` rates `[n, seat]` fighters for the first seat. What is found is kept for later calls,
    so one thread at a time may use it.
    """

    def __init__(
        self, value: Callable[[Records], Floats], depth: int, most_faces: int, discount: float
    ) -> None:
        self._value = value
        self._depth = depth
        self._discount = discount
        self._workspace = new_workspace(np.zeros(2, FIGHTER), most_faces)
        self._game = new_game(), np.zeros((2, 4), np.int64)
        self._forget()

    def solve(self, fighters: Records) -> tuple[Floats, Floats]:
        """The value of each state for the first seat, and `[state, seat, move]` probabilities."""
        values = np.empty(len(fighters))
        mixes = np.empty((len(fighters), 2, 4))
        first = 0
        size = _ROOTS_AT_ONCE
        try:
            while first < len(fighters):
                if (kept := self._kept()) > _MOST_KEPT:
                    self._forget()
                part = slice(first, first + size)
                values[part], mixes[part] = self._solve(self._keys_of(fighters[part]), self._depth)
                # Roots that share their futures cost little, and go faster in larger parts.
                is_cheap = 0 <= self._kept() - kept < _MOST_KEPT // 16
                first = part.stop
                size = min(2 * size, _STATES_AT_ONCE) if is_cheap else _ROOTS_AT_ONCE
        except BaseException:  # A table may now hold states without their values.
            self._forget()
            raise
        return values, mixes

    def _forget(self) -> None:
        self._met = [new_transpositions() for _ in range(self._depth)]  # By turns looked ahead.
        self._numbers: dict[bytes, int] = {}
        self._matchups = np.empty((0, 2), FIGHTER)

    def _kept(self) -> int:
        return sum(int(met.used[0]) for met in self._met)

    def _keys_of(self, fighters: Records) -> Ints:
        stats = np.concatenate([fighters[stat] for stat in STATS], axis=1)
        sheets = stats.view(f"V{stats.shape[1] * stats.itemsize}").ravel().tolist()
        known = len(self._numbers)
        numbers = np.array([self._numbers.setdefault(each, len(self._numbers)) for each in sheets])
        if len(self._numbers) > known:
            found, rows = np.unique(numbers, return_index=True)
            new = fighters.take(rows[found >= known], axis=0)
            self._matchups = np.concatenate([self._matchups, new], dtype=FIGHTER)
        keys = np.empty((len(fighters), 3), np.int64)
        _write_keys(fighters, numbers, keys)
        return keys

    def _solve(self, keys: Ints, depth: int) -> tuple[Floats, Floats]:
        values = np.empty(len(keys))
        mixes = np.zeros((len(keys), 2, 4))
        first = 0
        room = _OUTCOMES_A_STATE
        while first < len(keys):
            states = keys[first : first + _STATES_AT_ONCE]
            turns = _new_turns(len(states), room * len(states))
            met = self._met[depth - 1] = with_room(self._met[depth - 1], len(turns.targets))
            known = int(met.used[0])
            listed = _list_turns(self._workspace, self._matchups, states, met, turns)
            new = slice(known, int(met.used[0]))
            met.values[new] = self._rate(met.keys[new], depth - 1)
            part = slice(first, first + listed)
            _solve_games(turns, met.values, self._discount, *self._game, values[part], mixes[part])
            first = part.stop
            room = room if listed else 2 * room
        return values, mixes

    def _rate(self, keys: Ints, depth: int) -> Floats:
        if depth or not len(keys):
            return self._solve(keys, depth)[0]
        fighters = np.empty((len(keys), 2), FIGHTER)
        _read_keys(self._matchups, keys, fighters)
        return self._value(fighters)


def _new_turns(states: int, edges: int) -> Turns:
    first_edge = np.zeros(16 * states + 1, np.int64)
    return Turns(np.empty(16 * states), first_edge, np.empty(edges, np.int32), np.empty(edges))


@kernel
def _write_keys(fighters: Records, numbers: Ints, keys: Ints) -> None:
    for i in range(len(fighters)):
        status, lives = key_of(fighters[i, 0], fighters[i, 1])
        keys[i, 0] = status
        keys[i, 1] = numbers[i] << MATCHUP_SHIFT | lives
        keys[i, 2] = cell_of(fighters[i, 0], fighters[i, 1])


@kernel
def _read_keys(matchups: Records, keys: Ints, fighters: Records) -> None:
    for i in range(len(keys)):
        _read_key(matchups, keys[i], fighters[i])


@inlined
def _read_key(matchups: Records, key: Ints, pair: Records) -> None:
    number = key[1] >> MATCHUP_SHIFT
    lives = key[1] & (1 << MATCHUP_SHIFT) - 1
    pair[0] = matchups[number, 0]
    pair[1] = matchups[number, 1]
    load_state(key[0], lives, key[2], pair[0], pair[1])


@kernel
def _list_turns(
    workspace: Workspace, matchups: Records, keys: Ints, met: Transpositions, turns: Turns
) -> int:
    """Fill in `turns`, and enter their outcomes. Returns for how many states there was room."""
    a = workspace.before[0]
    b = workspace.before[1]
    edge = 0
    for state in range(len(keys)):
        _read_key(matchups, keys[state], workspace.before)
        matchup = keys[state, 1] >> MATCHUP_SHIFT << MATCHUP_SHIFT
        for pair in range(16):
            row = 16 * state + pair
            choice_a = pair >> 2
            choice_b = pair & 3
            turns.rewards[row] = np.nan
            if plain_choice(a, choice_a) == choice_a and plain_choice(b, choice_b) == choice_b:
                count = list_outcomes(workspace, choice_a, choice_b)
                turns.rewards[row] = 0
                if edge + count > len(turns.targets):
                    return state
                for outcome in workspace.outcomes[:count]:
                    reward = int(outcome.result == WIN) - int(outcome.result == LOSS)
                    turns.rewards[row] += outcome.probability * reward
                    if outcome.result == ONGOING:
                        lives = matchup | outcome.lives
                        turns.targets[edge] = entry_of(met, outcome.status, lives, outcome.cell)
                        turns.chances[edge] = outcome.probability
                        edge += 1
            turns.first_edge[row + 1] = edge
    return len(keys)


@kernel
def _solve_games(
    turns: Turns,
    ahead: Floats,
    discount: float,
    game: Game,
    choices: Ints,
    values: Floats,
    mixes: Floats,
) -> None:
    for state in range(len(values)):
        height = width = 0
        for choice in range(4):  # Attack is always open, so it pairs with every open choice.
            choices[0, height] = choice
            choices[1, width] = choice
            height += not np.isnan(turns.rewards[16 * state + 4 * choice])
            width += not np.isnan(turns.rewards[16 * state + choice])
        for i in range(height):
            for j in range(width):
                row = 16 * state + 4 * choices[0, i] + choices[1, j]
                later = 0.0
                for edge in range(turns.first_edge[row], turns.first_edge[row + 1]):
                    later += turns.chances[edge] * ahead[turns.targets[edge]]
                game.payoff[i, j] = turns.rewards[row] + discount * later
        solve_game(game, height, width)
        values[state] = 0
        for i in range(height):
            mixes[state, 0, choices[0, i]] = game.mixes[0, i]
            for j in range(width):
                mixes[state, 1, choices[1, j]] = game.mixes[1, j]
                values[state] += game.mixes[0, i] * game.mixes[1, j] * game.payoff[i, j]
