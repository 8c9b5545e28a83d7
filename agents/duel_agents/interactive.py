"""A fight in which a person chooses the hero's moves."""

import secrets
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.cut_off import cut_off
from duel_agents.optimal.best_response import solve_best_response
from duel_env import Matchup
from duel_env.common.arrays import Floats
from duel_env.duel.arena import Arena
from duel_env.duel.narration import Scene


class Prompt(NamedTuple):
    scene: Scene
    forced: bool  # The move will be ignored.
    scores: Floats | None  # With hints: each move's exact score, with best play after it.


def play(
    matchup: Matchup,
    choose: Callable[[Prompt], int | None],
    hints: bool,
    seed: int | None,
    budget: Budget,
) -> Scene | None:
    """The fight's last scene, or None if `choose` left it by answering None."""
    coach = solve_best_response(matchup, budget) if hints else None
    arena = Arena(matchup, observation="full", max_turns=cut_off(matchup.pairings, budget))
    arena.seed(0, secrets.randbits(64) if seed is None else seed)
    arena.restart(arena.everyone)
    while arena.ongoing()[0]:
        scores = None if coach is None else coach.move_scores(arena.observe()[0])
        if (move := choose(Prompt(arena.scene(), bool(arena.forced()[0]), scores))) is None:
            return None
        arena.step(np.array([arena.check_action(move)]))
    return arena.scene()
