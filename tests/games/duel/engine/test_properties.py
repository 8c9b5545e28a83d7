import numpy as np
import pytest
from hypothesis import given, settings

from duel_agents import evaluate, tabulate
from duel_env import Matchup, Power
from duel_env.duel.envs.arena import Arena
from support import any_hero, hero, reference, sampling_error, small


@pytest.mark.parametrize("row", reference("matchups"), ids=lambda row: row["label"])
def test_simulation_agrees_with_the_reference(row):
    fights = 200 if row["label"] == "endless" else 40_000
    score = evaluate(hero=row["hero"], opponent=row["opponent"], method="simulate", fights=fights)
    for result in ("win", "draw", "loss"):
        assert abs(getattr(score, result) - row[result]) <= sampling_error(row[result], fights)


def test_simulation_does_not_depend_on_the_threads():
    how = {"scenario": "gauntlet", "method": "simulate", "fights": 30_001}
    scores = [evaluate(**how, workers=workers) for workers in (1, 2, 5)]
    assert scores[0] == scores[1] == scores[2] != evaluate(**how, seed=1)
    assert scores[0].fights == 30_001


@settings(max_examples=40)
@given(any_hero(5), any_hero(5))
def test_swapping_the_seats_swaps_win_and_loss(a, b):
    one, other = (evaluate(hero=x, opponent=y, method="exact") for x, y in ((a, b), (b, a)))
    assert (one.win, one.draw) == pytest.approx((other.loss, other.draw), abs=1e-8)


@settings(max_examples=40)
@given(any_hero(5), any_hero(5))
def test_enumerated_probabilities_sum_to_one(a, b):
    table = tabulate(hero=a, opponent=b)
    for move, matrix in enumerate(table.transitions):
        assert np.allclose(matrix.sum(axis=1) + table.endings[:, move].sum(axis=1), 1, atol=1e-12)


@settings(max_examples=60)
@given(any_hero(40) | any_hero(10**6), any_hero(40) | any_hero(10**6))
def test_life_and_mana_stay_in_bounds(a, b):
    arena = Arena(Matchup.of(a, b), 64, "full")
    arena.start(0)
    for _ in range(60):
        seen, fighters = arena.play(arena.choices()).observations, arena.fighters
        assert ((fighters["life"] >= 0) & (fighters["life"] <= fighters["hp"])).all()
        assert ((fighters["mana"] >= 0) & (fighters["mana"] <= fighters["max_mana"])).all()
        assert seen.min() >= 0 and seen.max() <= 1


def test_heroes_with_every_power_at_the_top_of_the_ranges():
    top = dict.fromkeys(("hp", "attack", "damage", "armour", "max_mana", "mana_speed"), 10**6)
    giant = hero(*Power, **top)
    score = evaluate(hero=giant, opponent=giant, fights=40_000)
    assert score.method == "simulate"
    assert abs(score.score - 0.5) < sampling_error(0.5, 40_000)


def test_the_solver_and_the_simulator_agree_when_every_power_is_in_play():
    powers = list(Power)
    where = {"hero": small(*powers[::2], hp=4), "opponent": small(*powers[1::2], hp=5)}
    exact = evaluate(method="exact", **where).score
    simulated = evaluate(method="simulate", fights=100_000, **where).score
    assert abs(exact - simulated) < sampling_error(exact, 100_000)
