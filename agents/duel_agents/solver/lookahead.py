"""Depth-limited search for a game of simultaneous moves and dice.

Each state is a zero-sum matrix game, whose payoffs are the expected values of the states one turn
later. That game is solved exactly, which is Shapley's backup. At the depth limit, a value function
rates the states instead. States are searched in batches, and a transposition table for each depth
keeps those that were met.

A state's key is three integers (see `indexing`): its status, its lives with the number of its
matchup in the bits above them, and its cell, which is its pair of manas.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from duel_agents.solver.indexing import MATCHUP_SHIFT, cell_of, key_of, load_state
from duel_agents.solver.matrix_games import Game, new_game, solve_game
from duel_agents.solver.outcomes import (
    N_MOVES,
    N_PAIRS,
    Workspace,
    choices_of,
    list_outcomes,
    new_workspace,
    plain_choice,
)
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

_STATUS, _LIVES, _CELL = range(3)  # The parts of a key.

_STATES_AT_ONCE = 1_024  # The largest batch.
_OUTCOMES_A_STATE = 128  # The room that is tried first.
_ROOTS_AT_ONCE = 64  # Between two looks at the memory in use.
_MOST_KEPT = 1_500_000  # States, at about 80 bytes each. Past that, the tables are emptied.


class Turns(NamedTuple):
    """The outcomes of a turn from several states, with a row for each pair of choices in each.

    Attributes:
        rewards: `[row]`: the expected reward, or NaN where another pair stands for this one.
        first_edge: `[row + 1]`: where each row's edges start, as in a CSR matrix.
        targets: `[edge]`: the next state, as an entry of the next depth's transposition table.
        chances: `[edge]`: its probability.
    """

    rewards: Floats
    first_edge: Ints
    targets: Ints
    chances: Floats


class Lookahead:
    """A search that keeps what it finds for later calls, so one thread at a time may use it.

    Args:
        value: Rates `[n, seat]` fighters for the first seat, from -1 to 1.
        depth: The turns to look ahead.
        most_faces: That many evenly spread faces stand for a larger die.
        discount: What a value is multiplied by for each turn that it lies ahead.
    """

    def __init__(
        self, value: Callable[[Records], Floats], depth: int, most_faces: int, discount: float
    ) -> None:
        self._value = value
        self._depth = depth
        self._discount = discount
        self._workspace = new_workspace(np.zeros(2, FIGHTER), most_faces)
        self._game = new_game()
        self._choices = np.zeros((2, N_MOVES), np.int64)
        self._forget()

    def solve(self, fighters: Records) -> tuple[Floats, Floats]:
        """The value of each state for the first seat, and `[state, seat, move]` probabilities."""
        values = np.empty(len(fighters))
        mixes = np.empty((len(fighters), 2, N_MOVES))
        first = 0
        size = _ROOTS_AT_ONCE
        try:
            while first < len(fighters):
                kept = self._kept()
                if kept > _MOST_KEPT:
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
        # By the turns that are still searched from their states.
        self._met = [new_transpositions() for _ in range(self._depth)]
        self._numbers: dict[bytes, int] = {}  # Of the matchups, by the bytes of their stats.
        self._matchups = np.empty((0, 2), FIGHTER)  # [number, seat]

    def _kept(self) -> int:
        return sum(int(met.used[0]) for met in self._met)

    def _keys_of(self, fighters: Records) -> Ints:
        """The `[state, 3]` keys of `[state, seat]` fighters. A new matchup gets the next number."""
        stats = np.concatenate([fighters[stat] for stat in STATS], axis=1)
        row_as_bytes = f"V{stats.shape[1] * stats.itemsize}"
        sheets = stats.view(row_as_bytes).ravel().tolist()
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
        """As `solve`, from keys, and `depth` turns ahead."""
        values = np.empty(len(keys))
        mixes = np.zeros((len(keys), 2, N_MOVES))
        first = 0
        room = _OUTCOMES_A_STATE
        while first < len(keys):
            states = keys[first : first + _STATES_AT_ONCE]
            turns = _new_turns(len(states), room * len(states))
            met = with_room(self._met[depth - 1], len(turns.targets))
            self._met[depth - 1] = met
            known = int(met.used[0])
            listed = _list_turns(self._workspace, self._matchups, states, met, turns)
            new = slice(known, int(met.used[0]))
            met.values[new] = self._rate(met.keys[new], depth - 1)
            part = slice(first, first + listed)
            _solve_games(
                turns,
                met.values,
                self._discount,
                self._game,
                self._choices,
                values[part],
                mixes[part],
            )
            first = part.stop
            if listed == 0:
                room *= 2
        return values, mixes

    def _rate(self, keys: Ints, depth: int) -> Floats:
        """The values of states: by a search of `depth` turns, or by the value function at 0."""
        if depth > 0 or len(keys) == 0:
            values, _ = self._solve(keys, depth)
            return values
        fighters = np.empty((len(keys), 2), FIGHTER)
        _read_keys(self._matchups, keys, fighters)
        return self._value(fighters)


def _new_turns(states: int, edges: int) -> Turns:
    return Turns(
        rewards=np.empty(N_PAIRS * states),
        first_edge=np.zeros(N_PAIRS * states + 1, np.int64),
        targets=np.empty(edges, np.int32),
        chances=np.empty(edges),
    )


@kernel
def _write_keys(fighters: Records, numbers: Ints, keys: Ints) -> None:
    for i in range(len(fighters)):
        status, lives = key_of(fighters[i, 0], fighters[i, 1])
        keys[i, _STATUS] = status
        keys[i, _LIVES] = numbers[i] << MATCHUP_SHIFT | lives
        keys[i, _CELL] = cell_of(fighters[i, 0], fighters[i, 1])


@kernel
def _read_keys(matchups: Records, keys: Ints, fighters: Records) -> None:
    for i in range(len(keys)):
        _read_key(matchups, keys[i], fighters[i])


@inlined
def _read_key(matchups: Records, key: Ints, pair: Records) -> None:
    """Write the two fighters that a key stands for in `pair`."""
    number = key[_LIVES] >> MATCHUP_SHIFT
    lives = key[_LIVES] & ((1 << MATCHUP_SHIFT) - 1)
    pair[0] = matchups[number, 0]
    pair[1] = matchups[number, 1]
    load_state(key[_STATUS], lives, key[_CELL], pair[0], pair[1])


@kernel
def _list_turns(
    workspace: Workspace, matchups: Records, keys: Ints, met: Transpositions, turns: Turns
) -> int:
    """Fill in `turns`, and enter the next states in `met`. Returns how many states had room."""
    a = workspace.before[0]
    b = workspace.before[1]
    edge = 0
    for state in range(len(keys)):
        _read_key(matchups, keys[state], workspace.before)
        matchup = (keys[state, _LIVES] >> MATCHUP_SHIFT) << MATCHUP_SHIFT
        for pair in range(N_PAIRS):
            row = N_PAIRS * state + pair
            choice_a, choice_b = choices_of(pair)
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
    """Solve each state's matrix game into `values` and `mixes`. `ahead` values the next states.

    `game` is scratch space, as is `choices`, for the choice that each row and column stands for.
    """
    for state in range(len(values)):
        height = width = 0
        # Attack, choice 0, is always open. So a choice is open if its pair with Attack has a
        # reward. The next choice overwrites one that is not.
        for choice in range(N_MOVES):
            choices[0, height] = choice
            choices[1, width] = choice
            height += not np.isnan(turns.rewards[N_PAIRS * state + N_MOVES * choice])
            width += not np.isnan(turns.rewards[N_PAIRS * state + choice])
        for i in range(height):
            for j in range(width):
                row = N_PAIRS * state + N_MOVES * choices[0, i] + choices[1, j]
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
