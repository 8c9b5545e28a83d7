"""A fight in which a person chooses the hero's moves, and a review of those."""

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
_COSTLIEST = 3


class Choice(NamedTuple):
    """A move that was chosen, and the fight as it stood."""

    fight: Arena
    move: Move


class Mistake(NamedTuple):
    """A move, by the hint of its turn."""

    turn: int
    move: Move
    hint: Hint

    @property
    def cost(self) -> float:
        scores = self.hint.scores
        return 0.0 if scores is None else float(scores.max() - scores[self.move])


class Review(NamedTuple):
    """The moves that clearly lost most, costliest first, and where their scores come from.

    `total_cost` is what all the moves lost together, beside those that the hints advised.
    """

    mistakes: list[Mistake]
    basis: Basis
    total_cost: float


def fresh_seed() -> int:
    return secrets.randbelow(_SEEDS)


class Bout:
    """The fight, move by move. Hints are exact if that is quick, or if the player is `patient`."""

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
        if self._known_coach is None:
            drawn = Matchup((replace(self._arena.pairing(0), weight=1.0),))
            self._known_coach = Coach(drawn, self._budget, self._patient)
        return self._known_coach


def review(choices: Sequence[Choice], coach: Coach) -> Review:
    judged = [Mistake(int(fight.ages()[0]) + 1, move, coach.hint(fight)) for fight, move in choices]
    clear = [each for each in judged if each.cost > coach.basis.least_gap]
    clear.sort(key=lambda each: -each.cost)
    total_cost = sum(
        float(hint.scores[hint.move] - hint.scores[move])
        for _, move, hint in judged
        if hint.scores is not None
    )
    return Review(clear[:_COSTLIEST], coach.basis, min(1.0, total_cost))
