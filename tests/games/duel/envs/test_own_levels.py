"""Levels drawn from ranges of one's own."""

import json

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import duel_env
from duel_env import InputError, Power, level, load_difficulty
from duel_env.duel.difficulty import read_difficulty

LEVELS = "duel_env:DuelLevels-v0"
OWN = {
    "hero": {"hp": [100, 102], "damage": 0, "powers": [0, 1]},
    "opponent": {"max_mana": [1, 2], "powers": [17, 17]},
    "without": ["stunner", "padawan"],
}


def test_heroes_cover_their_ranges_and_the_rest_is_as_on_easy():
    drawn = [level(number, OWN).pairings[0] for number in range(300)]
    assert {p.hero.hp for p in drawn} == {100, 101, 102} and {p.hero.damage for p in drawn} == {0}
    assert {p.opponent.hp for p in drawn} == set(range(16, 33))
    allowed = set(Power) - {Power.STUNNER, Power.PADAWAN}
    assert all(p.opponent.powers == allowed for p in drawn)
    assert {power for p in drawn for power in p.hero.powers} == allowed


def test_leaving_out_a_power_changes_only_the_easy_levels_that_have_it():
    assert read_difficulty({}) == read_difficulty({"hero": {"hp": [16, 32]}}) == "easy"
    for number in range(100):
        [easy] = level(number, "easy").pairings
        has_it = Power.TAUNT in easy.hero.powers | easy.opponent.powers
        assert (level(number, {"without": "taunt"}).pairings[0] != easy) == has_it


def test_every_environment_draws_them_and_a_spec_keeps_them():
    envs = gym.make_vec(LEVELS, 8, difficulty=OWN, observation="full")
    seen, info = envs.reset(seed=0)
    for row, number in zip(seen, info["level"], strict=True):
        alone = gym.make("duel_env:Duel-v0", scenario=level(number, OWN), observation="full")
        assert np.array_equal(alone.reset(seed=0)[0], row)
    env = gym.make(LEVELS, observation="full")
    env.difficulty = OWN
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    both = duel_env.parallel_env(difficulty=OWN, observation="full")
    assert np.array_equal(again.reset(seed=0)[0], seen[0])
    assert np.array_equal(both.reset(seed=0)[0]["player_0"], seen[0])


@pytest.mark.parametrize(
    ("ranges", "cause"),
    [
        ({"hero": {"hp": [20, 10]}}, "hero: hp: the least, 20, is above the most, 10"),
        ({"opponent": {"armour": [0, 2]}}, "opponent: armour: 0 is not a whole number from 1"),
        ({"hero": {"hp": [1, 2, 3]}}, "two numbers"),
        ({"hero": {"hp": [1.5, 2]}}, "1.5 is not a whole number"),
        ({"hero": {"powers": [0, 20]}}, "from 0 to 19"),
        ({"hero": {"powers": 19}, "without": ["taunt"]}, "`without` leaves 18"),
        ({"without": [power.value for power in Power]}, "`without` leaves 0"),
        ({"without": ["stuner"]}, "did you mean 'stunner'"),
        ({"hero": {"armur": 3}}, "did you mean 'arm"),
        ({"oponent": {}}, "did you mean 'opponent'"),
        ({"hero": {"hp": 3, "vie": 4}}, "given twice"),
        ({"hero": [10, 20]}, "expected ranges by name"),
    ],
)
def test_impossible_ranges_are_refused_with_the_cause(ranges, cause):
    with pytest.raises(InputError, match=cause):
        gym.make(LEVELS, difficulty=ranges)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps({"format": 1} | OWN)),
        ("a.txt", json.dumps(OWN)),
        (
            "a.yaml",
            "Héros:\n  Vie: 100 à 102\n  Dégâts: 0\n  Pouvoirs: 0-1\n"
            "Adversaire:\n\tMana max: 1..2\n\tPouvoirs: 17\nSans: Assommeur et Jeune padawan\n",
        ),
    ],
)
def test_a_file_of_ranges_is_read_as_people_type_it(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig")
    assert load_difficulty(tmp_path / name) == read_difficulty(OWN)
