"""A fight in which a person chooses the hero's moves, and a review of those moves afterwards.

A hint gives each move its optimal action value, from 0 to 1. A move's cost is how far it falls
short of the best one.
"""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.evaluation.hints import Basis, Coach, Hint
from duel_agents.simulation.horizon import cut_off
from duel_env import Matchup, Move
from duel_env.duel.envs.arena import Arena
from duel_env.duel.rendering.narration import Scene

_SEEDS = 1_000_000  # Few enough to type.
_COSTLIEST = 3  # The mistakes that a review lists.


class Choice(NamedTuple):
    """A move that was chosen, and the fight as it stood."""

    fight: Arena
    move: Move


class Mistake(NamedTuple):
    """A move that was played, with the hint for its turn."""

    turn: int
    move: Move
    hint: Hint

    @property
    def cost(self) -> float:
        """The best move's score minus this one's. It is 0 if the hint has no scores."""
        scores = self.hint.scores
        return 0.0 if scores is None else float(scores.max() - scores[self.move])


class Review(NamedTuple):
    """What a person's moves cost.

    Attributes:
        mistakes: The few moves that clearly lost most, the costliest first.
        basis: Where the scores come from.
        total_cost: What all the moves lost together against the advised ones, up to 1.
    """

    mistakes: list[Mistake]
    basis: Basis
    total_cost: float


def fresh_seed() -> int:
    """A random seed that is short enough to type again."""
    return secrets.randbelow(_SEEDS)


class Bout:
    """One fight, played move by move.

    Args:
        matchup: The hero, and the opponents from which one is drawn.
        seed: Decides the fight's dice.
        budget: The turn limit, and the solver's limits.
        patient: Whether to wait for exact hints. Otherwise they are exact only if that is quick.
    """

    def __init__(self, matchup: Matchup, seed: int, budget: Budget, patient: bool = False) -> None:
        self._arena = Arena(matchup, max_turns=cut_off(matchup.pairings, budget))
        self._arena.seed(0, seed)
        self._arena.restart(self._arena.everyone)
        self._budget = budget
        self._patient = patient
        self._choices: list[Choice] = []
        self._known_coach: Coach | None = None

    @property
    def scene(self) -> Scene:
        return self._arena.scene()

    @property
    def is_over(self) -> bool:
        return not self._arena.ongoing()[0]

    @property
    def is_forced(self) -> bool:
        """Whether the next move will be ignored."""
        return bool(self._arena.forced()[0])

    def play(self, move: int) -> None:
        """Play a turn, and keep it for the review if the hero had a choice."""
        move = self._arena.check_action(move)
        if not self.is_forced:
            self._choices.append(Choice(self._arena.copy(), Move(move)))
        self._arena.step(np.array([move]))

    def hint(self) -> Hint:
        return self._coach.hint(self._arena)

    def review(self) -> Review:
        return review(self._choices, self._coach)

    @property
    def _coach(self) -> Coach:
        """The coach for the opponent that was drawn. It is solved when it is first needed."""
        if self._known_coach is None:
            drawn = Matchup((replace(self._arena.pairing(0), weight=1.0),))
            self._known_coach = Coach(drawn, self._budget, self._patient)
        return self._known_coach


def review(choices: Sequence[Choice], coach: Coach) -> Review:
    """Judge each choice by the coach's hint for its state."""
    judged = [Mistake(int(fight.ages()[0]) + 1, move, coach.hint(fight)) for fight, move in choices]
    clear = [each for each in judged if each.cost > coach.basis.least_gap]
    clear.sort(key=lambda each: -each.cost)
    total_cost = sum(
        float(hint.scores[hint.move] - hint.scores[move])
        for _, move, hint in judged
        if hint.scores is not None
    )
    return Review(clear[:_COSTLIEST], coach.basis, min(1.0, total_cost))
