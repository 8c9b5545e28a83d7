"""Training the value of `minimax`. Run as a module, it replaces the one in the package.

This is fitted Shapley iteration: along fights that it plays against itself, the network learns the
value of each state's matrix game, whose payoffs come from the network one turn later.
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
from duel_env import Hero, Matchup, show_progress
from duel_env.common.arrays import Floats, Observations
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
_SHARES = (EASY, 0.55), (HARD, 0.2), (VARIED, 0.25)
_FIGHTS, _LARGE_FIGHTS, _LARGE_PAIRINGS = 896, 128, 5_000
_TURNS, _MAX_TURNS = 16, 200  # Of each fight, for one update and in all.
_FACES = 5
_EXPLORATION, _TRACE = 0.3, 0.8
_REPLAYED, _BATCHES, _BATCH_SIZE, _LEARNING_RATE = 8, 128, 512, 1.5e-3


def train_minimax(updates: int = UPDATES, seed: int = 0) -> Network:
    """Train on levels below the test set, and on larger heroes made from them."""
    generator = np.random.default_rng(seed)
    arenas = _arenas(generator)
    inputs = survey_inputs(arenas[0], sparse=True)
    for number, arena in enumerate(arenas):
        arena.start(2 * seed + number)
    with isolated(), progress("Training minimax", updates) as advance:
        seed_globals(seed)
        trunk = Trunk(arenas[0].observation_space(), inputs, 0, _LAYERS)  # type: ignore[arg-type]
        model = nn.Sequential(trunk, head := nn.Linear(_LAYERS[-1], 1))
        optimiser = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, updates)
        replay: deque[tuple[Observations, Floats]] = deque(maxlen=_REPLAYED)
        for _ in range(updates):
            replay.append(_play(trunk.as_network(head), arenas, generator))
            _fit(model, optimiser, *map(np.concatenate, zip(*replay, strict=True)))
            schedule.step()
            advance(1)
    return trunk.as_network(head)


def _arenas(generator: np.random.Generator) -> list[Arena]:
    def enlarged(hero: Hero, factor: int) -> Hero:
        stats = ("hp", "attack", "damage", "max_mana", "mana_speed")
        sizes = {stat: factor * getattr(hero, stat) + generator.integers(factor) for stat in stats}
        return replace(hero, **{stat: int(size) for stat, size in sizes.items()})  # type: ignore[arg-type]

    large = []
    for number, factor in enumerate(generator.integers(2, 25, _LARGE_PAIRINGS).tolist()):
        small = level_pairing(drawn_sheets(VARIED, number), number)
        large.append(Pairing(enlarged(small.hero, factor), enlarged(small.opponent, factor)))
    levels = Arena(LevelSource(Levels()), _FIGHTS, "relative", _MAX_TURNS, seats=2)
    mix_tiers(levels, _SHARES)
    return [levels, Arena(Matchup(tuple(large)), _LARGE_FIGHTS, "basic", _MAX_TURNS, seats=2)]


def _play(
    network: Network, arenas: Sequence[Arena], generator: np.random.Generator
) -> tuple[Observations, Floats]:
    """Both views of each state of some turns of self-play, and the value to learn there."""
    search = Lookahead(partial(rate, network), 1, _FACES, DISCOUNT)
    views, values, errors, goes_on = [], [], [], []
    for _ in range(_TURNS):
        fighters = np.concatenate([arena.fighters for arena in arenas], dtype=FIGHTER)
        solved, mixes = search.solve(fighters)
        views.append(both_views(fighters))
        values.append(rate(network, fighters))
        errors.append(solved - values[-1])
        odds = (1 - _EXPLORATION) * mixes.reshape(-1, 4) + _EXPLORATION / 4
        moves = (odds.cumsum(axis=1)[:, :-1] < generator.random((len(odds), 1))).sum(axis=1)
        shared = zip(arenas, np.split(moves, [arenas[0].rows]), strict=True)
        steps = [arena.step(own, restart_at_once=True) for arena, own in shared]
        goes_on.append(~np.concatenate([step.terminated | step.truncated for step in steps])[::2])
    for turn in reversed(range(_TURNS - 1)):
        errors[turn] += _TRACE * DISCOUNT * goes_on[turn] * errors[turn + 1]
    return np.concatenate(views), np.concatenate(values) + np.concatenate(errors)


def _fit(
    model: nn.Module, optimiser: torch.optim.Optimizer, views: Observations, targets: Floats
) -> None:
    seen, wanted = torch.from_numpy(views), torch.from_numpy(targets).float()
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
