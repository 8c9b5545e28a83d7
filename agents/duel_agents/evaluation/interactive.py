"""A fight in which a person chooses the hero's moves."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.evaluation.hints import Hint, coach
from duel_agents.simulation.horizon import cut_off
from duel_env import Matchup
from duel_env.duel.envs.arena import Arena
from duel_env.duel.rendering.narration import Scene


class Prompt(NamedTuple):
    scene: Scene
    forced: bool  # The move will be ignored.
    hint: Hint | None


def play(
    matchup: Matchup,
    choose: Callable[[Prompt], int | None],
    hints: bool,
    seed: int | None,
    budget: Budget,
) -> Scene | None:
    """The fight's last scene, or None if `choose` left it by answering None."""
    arena = Arena(matchup, max_turns=cut_off(matchup.pairings, budget))
    arena.seed(0, secrets.randbits(64) if seed is None else seed)
    arena.restart(arena.everyone)
    drawn = Matchup((replace(arena.pairing(0), weight=1.0),))
    advise = coach(drawn, budget) if hints else None
    while arena.ongoing()[0]:
        forced = bool(arena.forced()[0])
        hint = None if advise is None or forced else advise(arena)
        if (move := choose(Prompt(arena.scene(), forced, hint))) is None:
            return None
        arena.step(np.array([arena.check_action(move)]))
    return arena.scene()
