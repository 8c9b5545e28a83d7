"""A data set of states from levels, each labelled with the solver's optimal action values.

A level is a duel between two generated heroes, small enough to solve. The action values are called
move scores, and go from 0, a sure loss, to 1, a sure win.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.levels.sets import LevelSet, LevelsLike, Name, choose_levels
from duel_agents.policies.kinds import require_solvable
from duel_agents.solver.move_scores import ScoreTables
from duel_env import InputError, Move
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.progress import check_stop, progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import counted, quote
from duel_env.duel.difficulty import DifficultyLike
from duel_env.duel.engine.observations import OBSERVATION_NAMES
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.text import prompts_of, require_scripts
from duel_env.duel.rules import RulesLike

_MOST_ROWS = 20_000_000
_MOST_FIGHTS = 1_024  # At once.
_MOST_TURNS = 512_000  # That the fights of one batch could take, since all their states are held.
_LEAST_YIELD = 0.02  # A level is given up if under this share of its states have `min_spread`.


@dataclass(frozen=True, eq=False)
class LevelLabels:
    """A data set of states with their optimal action values. Its rows are in a random order.

    Attributes:
        observations: `[row, feature]` observations, or a list of prompts if they are "text".
        move_scores: `[row, move]`: the optimal action values. Each is the exact score of a move,
            with perfect play after it and no turn limit. A move that the rules turn into another
            has that other's score.
        best_moves: `[row]`: the best response's move. Learn from this, and not from an argmax of
            the scores, which may wait for ever among ties.
        levels: `[row]`: the number of the state's level. If any level is a `Matchup`, these are
            all texts, and a matchup has its name.
    """

    observations: Any
    move_scores: Floats
    best_moves: Ints
    levels: Any

    def __len__(self) -> int:
        return len(self.best_moves)

    def __repr__(self) -> str:
        levels = counted(len(set(self.levels.tolist())), "level")
        return f"<{counted(len(self), 'labelled state')} of {levels}>"


class _Visits(NamedTuple):
    """States that fights have visited, as the arena's records of them, with their labels."""

    fighters: Records
    fights: Records
    move_scores: Floats
    best_moves: Ints

    def take(self, rows: Ints) -> "_Visits":
        """A copy of those rows."""
        parts: list[Any] = [part.take(rows, axis=0) for part in self]
        return _Visits(*parts)


def label_levels(
    levels: LevelsLike,
    *,
    difficulty: DifficultyLike = "hard",
    observation: str = "relative",
    rows: int = 10_000,
    min_spread: float = 0.0,
    seed: int = 0,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> LevelLabels:
    """Draw states of some levels, and label each with its optimal action values.

    An optimal action value is the exact score of a move, with optimal play after it. The states
    come from fights that mix good and random play. Each fight has its own chance of a random move
    in place of the best one, which is drawn evenly from 0 to 1. Turns on which the hero has no
    choice are left out. A state that fights often reach can fill several rows.

    Args:
        levels: Level numbers, such as `range(100)`, or `Matchup`s. Each is solved once, in about a
            second, and they share the rows equally.
        difficulty: "easy", "hard", or ranges of your own.
        observation: "relative", "full", "basic" or "hidden"; or "text", for the prompts of
            `DuelText-v0`.
        rows: How many states to draw, up to 20 million.
        min_spread: Leave out the states in which the best move is less than this above the worst.
            A level that has too few others gives up its rows to the rest.
        seed: Seeds the fights.
        rules: House rules.
        budget: The solver's limits.

    Returns:
        The observations, the optimal action values, the best move and the level of each state.

    Raises:
        InputError: An argument is invalid, or hardly any state has `min_spread`.
        TooLargeError: A level needs more than the budget's memory to solve.

    Examples:
        >>> from duel_agents import label_levels
        >>> labels = label_levels(range(3), difficulty="easy", rows=1_000)
        >>> labels.move_scores.shape
        (1000, 4)
    """
    require_choice("observation", observation, [*OBSERVATION_NAMES, "text"])
    rows = require_whole("rows", rows, low=1, high=_MOST_ROWS)
    require_whole("seed", seed, low=0)
    if not (isinstance(min_spread, int | float) and 0 <= min_spread <= 1):
        raise InputError(f"min_spread is a score from 0 to 1, not {quote(min_spread)}")
    if levels is None:  # That would be the test set, which nothing should be trained on unawares.
        raise InputError("name the levels to label, as in range(100)")
    chosen = choose_levels(difficulty, levels, rules=rules)
    chosen.require_memory(budget)
    for game in chosen.games.values():
        for pairing in game.pairings:
            require_solvable(pairing.played_by(None))
        if observation == "text":
            require_scripts(game.pairings)

    labels = _empty_labels(chosen, observation, rows)
    generator = np.random.default_rng(derive_seed(seed, "labels"))
    places = generator.permutation(rows)
    filled = 0
    with progress("Labelling levels", rows) as advance:
        for name, visits in _draw_visits(chosen, rows, min_spread, generator, budget):
            own = places[filled : filled + len(visits.fights)]
            labels.observations[own] = _observe(chosen, name, visits, observation)
            labels.move_scores[own] = visits.move_scores
            labels.best_moves[own] = visits.best_moves
            labels.levels[own] = str(name) if labels.levels.dtype == object else name
            filled += len(own)
            advance(len(own))
    if observation == "text":
        return replace(labels, observations=labels.observations.tolist())
    return labels


def _empty_labels(chosen: LevelSet, observation: str, rows: int) -> LevelLabels:
    """The arrays of the result, which are filled in place so that no second copy is ever held."""
    observations: Any = np.empty(rows, object)
    if observation != "text":
        observations = np.empty((rows, len(OBSERVATION_NAMES[observation])), np.float32)
    are_numbers = all(isinstance(name, int) for name in chosen.games)
    return LevelLabels(
        observations=observations,
        move_scores=np.empty((rows, len(Move)), np.float32),
        best_moves=np.empty(rows, np.int64),
        levels=np.empty(rows, np.int64 if are_numbers else object),
    )


def _draw_visits(
    chosen: LevelSet, rows: int, min_spread: float, generator: np.random.Generator, budget: Budget
) -> Iterator[tuple[Name, _Visits]]:
    """Exactly `rows` states, in batches of one level each.

    The levels give their shares in turn. If some fall short, the others then give a share again.
    """
    count = len(chosen.games)
    queue = deque((name, (rows + place) // count) for place, name in enumerate(chosen.games))
    missing = rows
    while missing:
        if not queue:
            raise InputError(
                f"hardly any state of these levels has moves that are {min_spread:g} apart:"
                " lower `min_spread=`, or take harder levels"
            )
        name, share = queue.popleft()
        wanted = min(share, missing)
        for visits in _visits_of(chosen, name, wanted, min_spread, generator, budget):
            yield name, visits
            wanted -= len(visits.fights)
            missing -= len(visits.fights)
        if not wanted:
            queue.append((name, max(1, share)))


def _visits_of(
    chosen: LevelSet,
    name: Name,
    wanted: int,
    min_spread: float,
    generator: np.random.Generator,
    budget: Budget,
) -> Iterator[_Visits]:
    """Up to `wanted` states of one level, in batches."""
    game = chosen.games[name].played_by(None)
    tables = ScoreTables(len(game.pairings), budget)
    fights = max(1, min(_MOST_FIGHTS, _MOST_TURNS // chosen.max_turns))
    while wanted:
        arena = Arena(game, fights, max_turns=chosen.max_turns)
        visits = _play(arena, tables, generator)
        eligible = np.flatnonzero(np.ptp(visits.move_scores, axis=1) >= min_spread)
        kept = generator.permutation(eligible)[:wanted]
        if len(kept):
            yield visits.take(kept)
        wanted -= len(kept)
        if len(eligible) <= _LEAST_YIELD * len(visits.fights):
            return


def _play(arena: Arena, tables: ScoreTables, generator: np.random.Generator) -> _Visits:
    """Play each of the arena's fights to its end, and keep the states where the hero chooses."""
    arena.start(int(generator.integers(2**63)))
    random_chances = generator.random(arena.size)
    is_first_fight = np.ones(arena.size, np.bool_)  # The arena restarts a fight that has ended.
    turns = []
    while is_first_fight.any():
        check_stop()
        move_scores, best_moves = tables.labels(arena)
        present = _Visits(arena.fighters, arena.fights, move_scores, best_moves)
        turns.append(present.take(np.flatnonzero(is_first_fight & ~arena.forced())))
        plays_at_random = generator.random(arena.size) < random_chances
        random_moves = generator.integers(len(Move), size=arena.size)
        step = arena.step(np.where(plays_at_random, random_moves, best_moves))
        is_first_fight &= ~(step.terminated | step.truncated)
    parts = zip(*turns, strict=True)
    return _Visits(*(np.concatenate(part, dtype=part[0].dtype) for part in parts))


def _observe(chosen: LevelSet, name: Name, visits: _Visits, observation: str) -> Any:
    """What the hero sees in those states, by putting an arena back in them."""
    kind = "basic" if observation == "text" else observation
    game = chosen.games[name].played_by(None)
    arena = Arena(game, len(visits.fights), kind, chosen.max_turns)
    arena.fighters[:] = visits.fighters
    arena.fights[:] = visits.fights
    return prompts_of(arena) if observation == "text" else arena.observe()
