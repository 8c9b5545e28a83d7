"""Hints for a person who plays a fight: what each move is worth, and which one to play.

A move's score is its optimal action value, from 0 to 1. For heroes that are too large to solve
exactly, it is estimated on a coarse grid of lives and manas.
"""

from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from duel_agents.budget import Budget
from duel_agents.evaluation.responses import respond, respond_quickly
from duel_agents.policies.generalist import generalist
from duel_agents.scores import ALIKE, NOTABLE
from duel_agents.solver.best_response import BestResponse
from duel_agents.solver.grid_solver import equilibria_on_grid
from duel_agents.solver.nash import duels_of
from duel_agents.solver.size import TooLargeError, is_quick
from duel_agents.solver.slow_players import has_searcher
from duel_agents.solver.table_agent import TableAgent
from duel_env import InputError, Matchup, Move
from duel_env.common.arrays import Floats
from duel_env.duel.envs.arena import Arena


class Basis(Enum):
    """Where a hint comes from. The first that can be had is used."""

    EXACT = auto()  # The best response to the opponent.
    GRID = auto()  # The same, on a grid.
    EQUILIBRIUM = auto()  # A grid's equilibrium, if the opponent has memory or is too slow to ask.
    GENERALIST = auto()  # A move and no scores, if the powers make too many states for any grid.

    @property
    def least_gap(self) -> float:
        """The least difference between two moves' scores that is worth telling."""
        return ALIKE if self is Basis.EXACT else NOTABLE


class Hint(NamedTuple):
    """The advice for one turn.

    Attributes:
        scores: The score of each move, of shape `[move]`. None if the generalist gave the hint.
        move: The move that the advising agent makes.
        basis: Where the hint comes from.
    """

    scores: Floats | None
    move: Move
    basis: Basis

    @property
    def is_clear(self) -> bool:
        """Whether `move` is ahead of the others by more than an estimate may be off."""
        if self.scores is None:
            return False
        if self.basis is Basis.EXACT:
            return True
        best = self.scores[self.move]
        return bool(all(best - each > NOTABLE for each in self.scores if each != best))


class Coach:
    """Gives hints in an arena of one fight.

    Args:
        matchup: The two heroes, and who plays the opponent.
        budget: The solver's limits.
        patient: Whether to wait for exact hints wherever the exact solver has room.
    """

    def __init__(self, matchup: Matchup, budget: Budget, patient: bool = False) -> None:
        self._agent, self.basis = _solve(matchup, budget, patient)

    def hint(self, arena: Arena) -> Hint:
        """The advice for the fight as it stands."""
        if self._agent is None:
            return Hint(None, _real_move(arena, arena.probabilities(generalist())), self.basis)
        scores = self._agent.move_scores(arena.observe(0, "full")[0])
        # Its own move, since an argmax of the scores may wait for ever among ties.
        return Hint(scores, _real_move(arena, arena.probabilities(self._agent)), self.basis)


def _solve(matchup: Matchup, budget: Budget, patient: bool) -> tuple[TableAgent | None, Basis]:
    """The agent of the first `Basis` that can be had. None stands for the generalist."""
    # A grid that has to ask an opponent who searches would be too coarse.
    if not has_searcher(matchup.pairings) or is_quick(matchup, budget):
        with suppress(InputError):
            best = respond(matchup, "auto", budget) if patient else respond_quickly(matchup, budget)
            return best, Basis.EXACT if isinstance(best, BestResponse) else Basis.GRID
    with suppress(TooLargeError):
        [(hero, _)] = equilibria_on_grid(duels_of(matchup), budget)
        return hero, Basis.EQUILIBRIUM
    return None, Basis.GENERALIST


def _real_move(arena: Arena, probabilities: Floats) -> Move:
    """The move that the likeliest choice becomes, or that choice where the hero has none."""
    choice = int(probabilities.argmax())
    return Move(choice if arena.forced()[0] else int(arena.real_moves()[0, choice]))
