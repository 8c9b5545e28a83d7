"""An agent's likeliest move for each pair of manas, for the pictures of a run's report.

A map is a slice of the policy: a grid of the hero's mana against the opponent's, at fixed lives. An
`Arena`, which is a batch of fights, is set to one state for each cell. The agent's real fights are
also watched, to mark the cells that it meets. A seat is one of the two sides of a fight.
"""

from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.simulation.visits import watch
from duel_env import Matchup, Policy
from duel_env.common.arrays import Bools, Ints, Records
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.arena import Arena
from duel_training.runs.maps import MoveMap

_MOST_MANAS = 21  # Along each axis.
_LOW_LIFE = 0.3  # As a share of `hp`.
_LIFE_STEPS = 10  # Lives within this part of `hp` count as the same.
_WATCHED_TURNS = 100_000  # To tell which states the agent really meets.
_HERO = 0  # The two seats.
_OPPONENT = 1


def move_maps(matchup: Matchup, agent: Policy, seed: int, budget: Budget) -> list[MoveMap]:
    """Three maps against the first opponent: at full life, and with each side's life low."""
    pairing = replace(matchup.pairings[0], weight=1.0)
    duel = Matchup((pairing,))
    manas = _mana_axis(pairing.hero.max_mana)
    opponent_manas = _mana_axis(pairing.opponent.max_mana)
    turns = budget.scaled(_WATCHED_TURNS)
    visits = watch(duel.played_by(agent), turns, derive_seed(seed, "move maps"), budget)

    arena = Arena(duel, len(manas) * len(opponent_manas))  # A fight for each cell.
    maps = []
    for low_seat in (None, _HERO, _OPPONENT):
        arena.restart(arena.everyone)
        fighters = arena.fighters
        fighters["mana"] = np.stack(np.meshgrid(manas, opponent_manas), axis=-1).reshape(-1, 2)
        if low_seat is not None:
            fighters["life"] = _usual_lives(visits.fighters, low_seat, start=fighters[0])
        lives = fighters["life"][0].copy()
        met = _cells_met(visits.fighters, lives, manas, opponent_manas)
        # The turn is played, since the rules may turn the chosen move into another.
        choices = arena.choices(arena.probabilities(agent).argmax(axis=1))
        moves = arena.play(choices).report["move"].astype(int).reshape(met.shape)
        move_map = MoveMap(
            title=f"life {lives[_HERO]} against {lives[_OPPONENT]}",
            manas=manas.tolist(),
            opponent_manas=opponent_manas.tolist(),
            moves=moves.tolist(),
            met=met.tolist(),
            fights=visits.fights,
        )
        maps.append(move_map)
    return maps


def _mana_axis(max_mana: int) -> Ints:
    """Evenly spaced whole manas, from 0 to `max_mana`."""
    return np.unique(np.linspace(0, max_mana, _MOST_MANAS).round().astype(np.int64))


def _usual_lives(seen: Records, low_seat: int, start: Records) -> Ints:
    """Both lives, with that seat low, and the other at its median in such states."""
    other_seat = 1 - low_seat
    lives = start["life"].copy()
    lives[low_seat] = np.ceil(_LOW_LIFE * start["hp"][low_seat])
    is_low = _is_near(seen, lives)[:, low_seat]
    if is_low.any():
        lives[other_seat] = np.median(seen["life"][is_low, other_seat])
    return np.asarray(lives)


def _cells_met(seen: Records, lives: Ints, manas: Ints, opponent_manas: Ints) -> Bools:
    """`[opponent's mana, mana]`: whether such a state was seen, at about these lives."""
    is_near = _is_near(seen, lives).all(axis=1)
    rows = _nearest(opponent_manas, seen["mana"][is_near, _OPPONENT])
    columns = _nearest(manas, seen["mana"][is_near, _HERO])
    met = np.zeros((len(opponent_manas), len(manas)), np.bool_)
    met[rows, columns] = True
    return met


def _is_near(seen: Records, lives: Ints) -> Bools:
    """`[state, seat]`: whether that fighter had about that life."""
    return np.asarray(np.abs(seen["life"] - lives) <= seen["hp"] // _LIFE_STEPS)


def _nearest(axis: Ints, manas: Ints) -> Ints:
    """For each mana, the index of the closest one on the axis."""
    midpoints = (axis[1:] + axis[:-1]) / 2
    return np.searchsorted(midpoints, manas)
