"""Training the value of `minimax`. Run as a module, it replaces the one in the package.

This is fitted Shapley iteration: along fights that it plays against itself, the network learns the
value of each state's matrix game, whose payoffs come from the network one turn later.

`minimax` is the package's agent that looks ahead, and rates the states that it reaches with this
network. Both sides move at once, so a turn is a matrix game, and a mix is a side's move
probabilities in its solution. A view is a state as one side sees it. An arena is a batch of fights.
Levels are generated duels, and a tier is one set of ranges for their heroes.
"""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import nn

from duel_agents.policies.global_state import isolated, seed_globals
from duel_agents.policies.network import Network
from duel_agents.solver.lookahead import Lookahead
from duel_agents.solver.minimax import DISCOUNT, WEIGHTS, both_views, rate
from duel_env import Hero, Matchup, Move, show_progress
from duel_env.common.arrays import Floats, Ints, Observations
from duel_env.common.progress import progress
from duel_env.duel.engine.fighter import FIGHTER
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.sources import LevelSource
from duel_env.duel.generated import EASY, HARD, VARIED, drawn_sheets
from duel_env.duel.levels import Levels, level_pairing
from duel_env.duel.matchup import Pairing
from duel_training.inputs import Trunk, survey_inputs
from duel_training.trainers.generalist import mix_tiers

UPDATES = 600

_LAYERS = (256, 128, 64)
_SHARES = (EASY, 0.55), (HARD, 0.2), (VARIED, 0.25)  # Of the levels, by the generator's tier.

# The self-play behind each update.
_FIGHTS = 896  # At once, on levels.
_LARGE_FIGHTS = 128  # At once, between enlarged heroes.
_LARGE_PAIRINGS = 5_000  # From which those are drawn.
_MOST_ENLARGED = 24  # Times the stats of a level's hero.
_TURNS = 16  # Of each fight, for one update.
_MAX_TURNS = 200  # Of each fight, in all.
_FACES = 5  # The most of each die that the lookahead tries.
_EXPLORATION = 0.3  # The uniform policy's share of the moves.
_TRACE = 0.8  # The lambda of TD(lambda).

# The fitting.
_REPLAYED = 8  # The latest updates, whose states are learned from.
_BATCHES = 128  # For each update.
_BATCH_SIZE = 512
_LEARNING_RATE = 1.5e-3


def train_minimax(updates: int = UPDATES, seed: int = 0) -> Network:
    """Train on levels below the test set, and on larger heroes made from them."""
    generator = np.random.default_rng(seed)
    arenas = _arenas(generator)
    inputs = survey_inputs(arenas[0], sparse=True)
    for number, arena in enumerate(arenas):
        arena.start(2 * seed + number)
    with isolated(), progress("Training minimax", updates) as advance:
        seed_globals(seed)
        space = arenas[0].observation_space()
        trunk = Trunk(space, inputs, ramps=0, layers=_LAYERS)  # type: ignore[arg-type]
        head = nn.Linear(_LAYERS[-1], 1)
        model = nn.Sequential(trunk, head)
        optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(
            optimiser, start_factor=1, end_factor=0, total_iters=updates
        )
        replay: deque[tuple[Observations, Floats]] = deque(maxlen=_REPLAYED)
        for _ in range(updates):
            replay.append(_play(trunk.as_network(head), arenas, generator))
            views, targets = map(np.concatenate, zip(*replay, strict=True))
            _fit(model, optimiser, views, targets)
            schedule.step()
            advance(1)
    return trunk.as_network(head)


def _arenas(generator: np.random.Generator) -> list[Arena]:
    """Two batches of self-play fights: on levels, and between heroes with multiplied stats."""

    def enlarged(hero: Hero, factor: int) -> Hero:
        stats = ("hp", "attack", "damage", "max_mana", "mana_speed")
        sizes = {stat: factor * getattr(hero, stat) + generator.integers(factor) for stat in stats}
        return replace(hero, **{stat: int(size) for stat, size in sizes.items()})  # type: ignore[arg-type]

    large = []
    factors = generator.integers(low=2, high=_MOST_ENLARGED + 1, size=_LARGE_PAIRINGS)
    for number, factor in enumerate(factors.tolist()):
        small = level_pairing(drawn_sheets(VARIED, number), number)
        large.append(Pairing(enlarged(small.hero, factor), enlarged(small.opponent, factor)))
    levels = Arena(LevelSource(Levels()), _FIGHTS, "relative", _MAX_TURNS, seats=2)
    mix_tiers(levels, _SHARES)
    return [levels, Arena(Matchup(tuple(large)), _LARGE_FIGHTS, "basic", _MAX_TURNS, seats=2)]


def _play(
    network: Network, arenas: Sequence[Arena], generator: np.random.Generator
) -> tuple[Observations, Floats]:
    """Both views of each state of some turns of self-play, and the value to learn there."""
    search = Lookahead(partial(rate, network), depth=1, most_faces=_FACES, discount=DISCOUNT)
    views = []
    values = []
    errors = []  # How far the matrix game's value is from the network's.
    goes_on = []
    for _ in range(_TURNS):
        fighters = np.concatenate([arena.fighters for arena in arenas], dtype=FIGHTER)
        solved, mixes = search.solve(fighters)
        views.append(both_views(fighters))
        values.append(rate(network, fighters))
        errors.append(solved - values[-1])
        moves = _explore(mixes.reshape(-1, len(Move)), generator)
        by_arena = zip(arenas, np.split(moves, [arenas[0].rows]), strict=True)
        steps = [arena.step(own, restart_at_once=True) for arena, own in by_arena]
        has_ended = np.concatenate([step.terminated | step.truncated for step in steps])
        goes_on.append(~has_ended[::2])  # Each fight has two rows.
    for turn in reversed(range(_TURNS - 1)):
        errors[turn] += _TRACE * DISCOUNT * goes_on[turn] * errors[turn + 1]
    return np.concatenate(views), np.concatenate(values) + np.concatenate(errors)


def _explore(mixes: Floats, generator: np.random.Generator) -> Ints:
    """A move for each row, drawn from its mix of moves or, now and then, uniformly."""
    odds = (1 - _EXPLORATION) * mixes + _EXPLORATION / len(Move)
    draws = generator.random((len(odds), 1))
    return np.asarray((odds.cumsum(axis=1)[:, :-1] < draws).sum(axis=1))


def _fit(
    model: nn.Module, optimiser: torch.optim.Optimizer, views: Observations, targets: Floats
) -> None:
    """A state's value is half the difference of its two views, which makes it zero-sum."""
    seen = torch.from_numpy(views)
    wanted = torch.from_numpy(targets).float()
    for rows in torch.randint(len(seen), (_BATCHES, _BATCH_SIZE)):
        both = model(seen[rows].flatten(0, 1)).view(-1, 2)
        loss = nn.functional.mse_loss((both[:, 0] - both[:, 1]) / 2, wanted[rows])
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()


if __name__ == "__main__":
    with show_progress():
        train_minimax().save(WEIGHTS)
    print(f"{UPDATES:,} updates in {time.process_time() / 60:.0f} CPU minutes: {WEIGHTS}")
