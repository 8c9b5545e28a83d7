"""What each move is worth in a fight that a person plays."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.generalist import generalist
from duel_agents.policies.kinds import NotSolvableError, PolicyKind, kinds_of
from duel_agents.scores import Score, fights_in
from duel_agents.simulation.rollout import rollout
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.size import TooLargeError
from duel_env import Matchup, Move
from duel_env.common.arrays import Floats, Ints
from duel_env.duel.envs.arena import Arena
from duel_env.jit.tally import TURNS

_TURNS = 200_000  # Played out for one hint: under a second.
_LONGEST = 1_000  # Turns ahead.
_PILOT, _MOST_FIGHTS = 2, 1_000  # For each move.


class Hint(NamedTuple):
    """An estimate has the `margin` of its 95% intervals, or, on long fights, only a `move`."""

    scores: Floats | None
    margin: float | None = None
    move: Move | None = None


def coach(matchup: Matchup, budget: Budget) -> Callable[[Arena], Hint]:
    """What gives hints in an arena of one: the solver where it can, else the generalist."""
    try:
        best = solve_best_response(matchup, budget)
    except (TooLargeError, NotSolvableError):
        can_copy = (
            max(kinds_of(matchup.pairings)) <= PolicyKind.STATELESS
        )  # An opponent's memory cannot be.
        return lambda arena: _estimate(arena, can_copy)
    return lambda arena: Hint(best.move_scores(arena.observe(0, "full")[0]))


def _estimate(arena: Arena, can_copy: bool) -> Hint:
    move = Move(int(arena.probabilities(generalist()).argmax()))
    if not can_copy or (pilot := _play_on(arena, _PILOT)) is None:
        return Hint(None, move=move)
    fights = min(_MOST_FIGHTS, _TURNS * _PILOT // int(pilot[:, TURNS].sum()))
    if (tallies := _play_on(arena, fights)) is None:
        return Hint(None, move=move)
    # A choice that the rules convert has the score of the move that it becomes.
    scores = [Score.from_tallies(tally[None]) for tally in tallies[arena.real_moves()[0]]]
    margin = max(abs(end - each.score) for each in scores for end in each.ci95 or ())
    return Hint(np.array([each.score for each in scores]), margin, move)


def _play_on(fight: Arena, fights: int) -> Ints | None:
    """A tally for each move, with the generalist after it. None if the fights are too long."""
    arena, first_turn = fight.copy(), int(fight.ages()[0])
    arena.keep(np.zeros(len(Move) * fights, np.int64))
    arena.seed_all(first_turn)  # Not the fight's own dice: they are its future.

    def choose(numbers: Ints) -> Ints:
        if arena.ages()[0] == first_turn:
            return arena.choices(numbers % len(Move))
        return arena.choices(arena.probabilities(generalist()).argmax(axis=1))

    tallies = rollout(arena, len(Move) * fights, groups=len(Move), steps=_LONGEST, choose=choose)
    return tallies if (fights_in(tallies) == fights).all() else None
