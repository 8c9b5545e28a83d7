import copy
import subprocess
import sys
import time
import warnings
from dataclasses import replace
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

from duel_agents import (
    Budget,
    best_chain,
    distill,
    evaluate,
    evaluate_exploitability,
    explain,
    generalist,
    minimax,
)
from duel_agents.solver.lookahead import Lookahead
from duel_agents.solver.minimax import WEIGHTS
from duel_agents.solver.shapley import discounted_strategies
from duel_agents.solver.space import state_space
from duel_env import InputError, Matchup, Move, Power, load_heroes
from duel_env.duel.decode import recall_fighters
from duel_env.duel.envs.arena import Arena
from duel_training import train
from support import QUICK, ROOT, SMALL, hero, level_numbers, small

STATE = ["hp", "attack", "damage", "armour", "max_mana", "mana_speed", "life", "mana", "powers"]
STATE += ["spent", "stun_points", "stunned", "taunt_role", "rises"]


def mid_fight(source, size=64, turns=6):
    arena = Arena(source, size, "full")
    arena.start(0)
    for _ in range(turns):
        arena.play(arena.choices(), restart_at_once=True)
    return arena


def nothing(fighters):
    return np.zeros(len(fighters))


def test_a_deep_search_finds_the_values_of_the_solver():
    pairings = [
        *Matchup.of(**SMALL).pairings,
        *Matchup.of(small("die_hard", "pistol", hp=4), small("hypnotist", "taunt", hp=5)).pairings,
    ]
    fighters, exact = [], []
    for pairing in pairings:
        space = state_space(pairing, Budget())
        values, slots = np.zeros((space.slots, 1)), np.flatnonzero(space.live)[::7]
        discounted_strategies(space, pairing, 0.5, values, time.monotonic() + 1e6, Budget())
        fighters.append(space.fighters(slots))
        exact.append(values[slots, 0] / 0.5)  # The solver discounts the first turn too.
    both = np.concatenate(fighters, dtype=fighters[0].dtype)
    found, mixes = Lookahead(nothing, 14, 8, 0.5).solve(both)
    assert found == pytest.approx(np.concatenate(exact), abs=2e-3)
    assert mixes.sum(axis=2) == pytest.approx(1)


@pytest.mark.parametrize(("speed", "faces"), [(8, 4), (7, 3), (999, 3), (3, 8)])
def test_a_few_faces_stand_for_a_large_die_and_keep_its_mean(speed, faces):
    mage, met = hero(max_mana=1_000, mana_speed=speed, hp=999), set()

    def mana(fighters):
        met.update(fighters["mana"][:, 0].tolist())
        return fighters["mana"][:, 0] / 1_000

    start = mid_fight(Matchup.of(mage, mage), 1, 0).fighters
    [value], _ = Lookahead(mana, 1, faces, 1.0).solve(start)
    assert value * 1_000 == pytest.approx((speed + 1) / 2)
    assert len(met - {0}) == min(speed, faces)


def test_a_full_observation_gives_back_the_state():
    heroes = [hero(power, name=str(power), hp=9 + n, damage=n % 5) for n, power in enumerate(Power)]
    arena = mid_fight(Matchup.of(heroes, heroes), 2_000)
    for seat in (0, 1):
        recalled = recall_fighters(arena.observe(seat))
        assert np.array_equal(recalled[STATE], np.roll(arena.fighters, seat, axis=1)[STATE])


@pytest.mark.slow
def test_it_is_far_less_exploitable_than_the_generalist():
    levels = level_numbers("easy", small=True)[:2]
    ours, theirs = (evaluate_exploitability(a, levels=levels) for a in (minimax(), generalist()))
    assert ours.mean_exploitability < min(0.1, theirs.mean_exploitability / 2)


def test_its_odds_depend_on_the_state_alone(monkeypatch):
    arena = mid_fight(Matchup.of(["Monk", hero(hp=900, max_mana=200)], ["Brawler", "@x"]), 24)
    seen = arena.observe()
    odds = copy.copy(minimax()).probabilities(seen)
    assert (odds[~arena.masks()] == 0).all() and odds.sum(axis=1) == pytest.approx(1)
    monkeypatch.setattr("duel_agents.solver.lookahead._MOST_KEPT", 100)
    alone = copy.copy(minimax())
    assert np.allclose([alone.probabilities(row[None])[0] for row in seen], odds, atol=1e-3)
    other_chains = seen.copy()
    other_chains[:, ["chain_" in name for name in arena.observation_names]] = 0.25
    assert np.allclose(alone.probabilities(other_chains), odds, atol=1e-3)


def test_it_takes_a_sure_win():
    pistol = hero("pistol", "always_ready", hp=900, max_mana=900, mana_speed=50)
    arena = mid_fight(Matchup.of(pistol, hero(hp=3, armour=1)), 1, 0)
    assert arena.probabilities(minimax())[0, Move.FIREBALL] == pytest.approx(1)


def test_it_plays_the_largest_heroes_with_every_power_in_the_second_seat():
    most = dict.fromkeys(("hp", "attack", "damage", "max_mana", "mana_speed"), 1_000_000)
    giant = hero(*Power, **most)
    env = gym.make("duel_env:Duel-v0", hero=giant, opponent=giant, opponent_policy=minimax())
    env.reset(seed=0)
    assert env.step(Move.CHARGE)[4]["opponent_move"] in list(Move)


def test_a_default_simulation_takes_fewer_of_its_fights():
    score = evaluate(minimax(), method="simulate", **SMALL)
    assert 100 < score.fights < 20_000
    assert score.ci95[0] - 0.02 < evaluate(minimax(), **SMALL).score < score.ci95[1] + 0.02


def test_bad_input_is_refused():
    for seen in (np.zeros((1, 8)), np.zeros((1, 116)), np.full((1, 116), np.nan), np.zeros(116)):
        with pytest.raises(InputError, match="minimax"):
            minimax().probabilities(seen)
    with pytest.raises(InputError, match="depth"):
        minimax(0)
    assert minimax().probabilities(np.zeros((0, 116))).shape == (0, 4)


def test_it_is_small_and_plays_without_torch():
    assert WEIGHTS.stat().st_size < 1_000_000
    code = "import duel_agents as a, sys; a.fight(a.minimax()); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


HEALERS = [load_heroes(ROOT / "examples" / "league.csv")[n] for n in ("Frère Orme", "Pendule")]


@pytest.fixture
def moves_asked(monkeypatch):
    """In place of its search, minimax attacks, and counts the moves that it is asked for."""
    counts = []

    def attack(_, observations):
        counts.append(len(observations))
        return np.eye(4)[[0] * len(observations)]

    monkeypatch.setattr(type(minimax()), "probabilities", attack)
    return counts


@pytest.mark.parametrize("job", [evaluate, explain, partial(distill, lines=2, budget=QUICK)])
@pytest.mark.parametrize("chain", ["att(100%)", "def(80%) charge(100%)"], ids=["ends", "stalls"])
def test_a_default_job_asks_minimax_for_few_moves_on_large_heroes(moves_asked, job, chain):
    wall = replace(HEALERS[1], armour=100).with_chain(chain)
    job(minimax(), hero=HEALERS[0], opponent=wall)
    assert 0 < sum(moves_asked) < 80_000  # A network is asked for 10,000,000.


@pytest.mark.parametrize(
    "job",
    [partial(evaluate, fights=100_000), partial(explain, fights=100_000), best_chain, train],
    ids=["evaluate", "explain", "best_chain", "train"],
)
def test_a_long_job_says_at_once_what_it_would_cost(moves_asked, job):
    with warnings.catch_warnings(action="error"), pytest.raises(Warning, match=r"\d+ minutes"):
        job(hero=HEALERS[0], opponent=HEALERS[1], opponent_policy=minimax())
    assert sum(moves_asked) < 3_000
