"""The data behind a report's pictures."""

from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import cut_off_share, fights_in, tally_scores
from duel_agents.simulation.duel import affordable, play_out
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup, Policy
from duel_env.common.arrays import Bools, Ints, Records
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.arena import Arena
from duel_training.runs.results import Landscape, MoveMap

_MOST_MANAS = 21
_LOW_LIFE = 0.3
_LIFE_STEPS = 10  # Lives within this part of `hp` count as the same.
_WATCHED_TURNS = 100_000
_LANDSCAPE_STEPS = 15
_LANDSCAPE_FIGHTS = 3_000


def move_maps(matchup: Matchup, agent: Policy, seed: int, budget: Budget) -> list[MoveMap]:
    """Against the first opponent: at the start, with the hero low, and with the opponent low."""
    pairing = replace(matchup.pairings[0], weight=1.0)
    own, theirs = (_manas(hero.max_mana) for hero in (pairing.hero, pairing.opponent))
    arena = Arena(alone := Matchup((pairing,)), len(own) * len(theirs))
    turns, dice = budget.scaled(_WATCHED_TURNS), derive_seed(seed, "move maps")
    visits = watch(alone.played_by(agent), turns, dice, budget)
    seen, maps = visits.fighters, []
    for low_seat in (None, 0, 1):
        arena.restart(arena.everyone)
        fighters = arena.fighters
        fighters["mana"] = np.stack(np.meshgrid(own, theirs), axis=-1).reshape(-1, 2)
        if low_seat is not None:
            fighters["life"] = _usual_lives(seen, low_seat, fighters[0])
        lives = fighters["life"][0].copy()
        near = _is_near(seen, lives).all(axis=1)
        met = np.zeros((len(theirs), len(own)), np.bool_)
        met[_nearest(theirs, seen["mana"][near, 1]), _nearest(own, seen["mana"][near, 0])] = True
        choices = arena.choices(arena.probabilities(agent).argmax(axis=1))
        moves = arena.play(choices).report["move"].astype(int).reshape(met.shape)
        maps.append(
            MoveMap(
                title="life {} against {}".format(*lives),
                manas=own.tolist(),
                opponent_manas=theirs.tolist(),
                moves=moves.tolist(),
                met=met.tolist(),
                fights=visits.fights,
            )
        )
    return maps


def _usual_lives(seen: Records, seat: int, start: Records) -> Ints:
    """Both lives, with that seat low and the other at its median then."""
    lives = start["life"].copy()
    lives[seat] = np.ceil(_LOW_LIFE * start["hp"][seat])
    if len(others := seen["life"][_is_near(seen, lives)[:, seat], 1 - seat]):
        lives[1 - seat] = np.median(others)
    return np.asarray(lives)


def _is_near(seen: Records, lives: Ints) -> Bools:
    return np.asarray(np.abs(seen["life"] - lives) <= seen["hp"] // _LIFE_STEPS)


def _nearest(cells: Ints, manas: Ints) -> Ints:
    return np.searchsorted((cells[1:] + cells[:-1]) / 2, manas)


def landscape(matchup: Matchup, chain: Chain, seed: int, budget: Budget) -> Landscape:
    """The second and third likeliest moves vary, the likeliest makes up, the last one stays."""
    centre = np.array(chain.distribution)
    rest, x, y, kept = np.argsort(-centre, kind="stable").tolist()
    shares = np.linspace(0, 1 - centre[kept], _LANDSCAPE_STEPS + 1)
    cells = [(j, i) for j in range(len(shares)) for i in range(len(shares) - j)]
    points = np.tile(centre, (len(cells), 1))
    points[:, [y, x]] = shares[cells]
    points[:, rest] = np.maximum(shares[-1] - points[:, x] - points[:, y], 0)
    chains = map(Chain.from_distribution, points)
    pairings = [pairing.played_by(each) for each in chains for pairing in matchup.pairings]
    fights = budget.scaled(_LANDSCAPE_FIGHTS) // (1 if matchup.compiled else 10)
    each_pairing = max(1, affordable(pairings, max(1, fights), budget) // len(matchup.pairings))
    seeds = [derive_seed(seed, "landscape")] * len(pairings)
    tallies = play_out(pairings, each_pairing, seeds, replace(budget, fights=None))
    means = tally_scores(tallies).reshape(len(cells), -1) @ [p.weight for p in matchup.pairings]
    by_cell = dict(zip(cells, means.round(4).tolist(), strict=True))
    return Landscape(
        moves=(x, y),
        rest=rest,
        shares=shares.tolist(),
        scores=[[by_cell.get((j, i)) for i in range(len(shares))] for j in range(len(shares))],
        fights=int(fights_in(tallies).reshape(len(cells), -1).sum(axis=1).min()),
        cut_off=float(cut_off_share(tallies).max()),
    )


def _manas(most: int) -> Ints:
    return np.unique(np.linspace(0, most, _MOST_MANAS).round().astype(np.int64))
