"""What each move is worth in a fight that a person plays."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.generalist import generalist
from duel_agents.policies.kinds import NotSolvableError, PolicyKind, kinds_of
from duel_agents.scores import Score, fights_in
from duel_agents.simulation.rollout import rollout
from duel_agents.solver.best_response import BestResponse, solve_best_response
from duel_agents.solver.size import TooLargeError
from duel_env import Matchup, Move
from duel_env.common.arrays import Floats, Ints
from duel_env.common.language import numeral, tr
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.arena import Arena
from duel_env.duel.moves import MOVE_NAMES
from duel_env.jit.tally import TURNS

HINT_TURNS = 200_000  # Played out for one hint: under a second.

_LONGEST = 1_000  # Turns ahead.
_PILOT, _MOST_FIGHTS = 2, 1_000  # For each move.


class Hint(NamedTuple):
    """An estimate has the `margin` of its 95% intervals. On long fights it has no `scores`.

    `move` is the best response's; else the best by the estimates; else the generalist's.
    """

    scores: Floats | None
    margin: float | None
    move: Move

    @property
    def is_clear(self) -> bool:
        """Whether `move` is ahead of the others by more than the noise."""
        if self.scores is None:
            return False
        if self.margin is None:
            return True
        best = self.scores[self.move]
        return bool(min((best - x for x in self.scores if x != best), default=1) > self.margin)

    @property
    def terms(self) -> str:
        """What the scores are, as wins."""
        if self.scores is None:
            return str(self)
        if self.margin is None:
            return tr("The wins after each move are exact, with perfect play afterwards.")
        return tr(
            "The wins after each move are estimates (±{margin:.0%}), if the generalist plays on.",
            margin=max(0.01, self.margin),
        )

    def __str__(self) -> str:
        if self.scores is None:
            return tr(
                "Only an estimate: the generalist's move here is {move}.",
                move=tr(MOVE_NAMES[self.move]),
            )
        spec = ".3f" if self.margin is None else ".2f"
        moves = [f"{tr(MOVE_NAMES[move])} {numeral(x, spec)}" for move, x in enumerate(self.scores)]
        if np.ptp(self.scores):
            moves[self.move] += (
                tr(" (best)") if self.is_clear else tr(" (best, but too close to call)")
            )
        scores = ", ".join(moves)
        if self.margin is None:
            return tr("Exact scores: {scores}", scores=scores)
        return tr(
            "Estimated scores (±{margin:.2f}), if the generalist plays on: {scores}",
            margin=self.margin,
            scores=scores,
        )


class Coach:
    """Gives hints in an arena of one: by the solver if it `solves` and can, else the generalist."""

    def __init__(self, matchup: Matchup, budget: Budget, solves: bool = True) -> None:
        self._best: BestResponse | None = None
        with suppress(TooLargeError, NotSolvableError):
            self._best = solve_best_response(matchup, budget) if solves else None
        # An opponent's memory cannot be copied.
        self._can_copy = max(kinds_of(matchup.pairings)) <= PolicyKind.STATELESS

    @property
    def is_exact(self) -> bool:
        return self._best is not None

    def hint(self, arena: Arena, turns: int = HINT_TURNS, look: int = 0) -> Hint:
        """An estimate plays about that many `turns`, on other dice for another `look`."""
        if self._best is not None:
            # Its own move, since an argmax of the scores may wait for ever among ties.
            choice = arena.probabilities(self._best).argmax()
            exact = self._best.move_scores(arena.observe(0, "full")[0])
            return Hint(exact, None, _real_move(arena, choice))
        if self._can_copy and (pilot := _play_on(arena, _PILOT, look)) is not None:
            fights = int(np.clip(turns * _PILOT // pilot[:, TURNS].sum(), _PILOT, _MOST_FIGHTS))
            if (tallies := _play_on(arena, fights, look)) is not None:
                # A choice that the rules convert has the score of the move that it becomes.
                scores = [Score.from_tallies(each[None]) for each in tallies[arena.real_moves()[0]]]
                margin = max(abs(end - each.score) for each in scores for end in each.ci95 or ())
                estimates = np.array([each.score for each in scores])
                return Hint(estimates, margin, _real_move(arena, estimates.argmax()))
        return Hint(None, None, Move(int(arena.probabilities(generalist()).argmax())))


def _real_move(arena: Arena, choice: np.intp) -> Move:
    return Move(int(arena.real_moves()[0, choice]))


def _play_on(fight: Arena, fights: int, look: int) -> Ints | None:
    """A tally for each move, with the generalist after it. None if the fights are too long."""
    arena, first_turn = fight.copy(), int(fight.ages()[0])
    arena.keep(np.zeros(len(Move) * fights, np.int64))
    arena.seed_all(derive_seed(first_turn, look))  # Not the fight's own dice: they are its future.

    def choose(numbers: Ints) -> Ints:
        if arena.ages()[0] == first_turn:
            return arena.choices(numbers % len(Move))
        return arena.choices(arena.probabilities(generalist()).argmax(axis=1))

    tallies = rollout(arena, len(Move) * fights, groups=len(Move), steps=_LONGEST, choose=choose)
    return tallies if (fights_in(tallies) == fights).all() else None
