"""Levels of one's own get a horizon that fits them, and ours keep 500 turns."""

import gymnasium as gym
import pytest

import duel_env
from duel_env import Move, level

LEVELS = "duel_env:DuelLevels-v0"
_GIANT = {"hp": [2_000, 2_200], "damage": 2, "powers": 0}
GIANTS = {"hero": _GIANT, "opponent": _GIANT}
MAKERS = {
    "single": lambda **where: gym.make(LEVELS, **where),
    "vector": lambda **where: gym.make_vec(LEVELS, 2, **where),
    "text": lambda **where: gym.make("duel_env:DuelText-v0", **where).unwrapped.fight,
    "parallel": duel_env.parallel_env,
    "aec": duel_env.env,
}


def horizon_alone(number, ranges):
    return gym.make("duel_env:Duel-v0", scenario=level(number, ranges)).max_turns


def play_out(env):
    """The turns played, and whether the fight was cut off."""
    turns = 0
    while True:
        _, _, terminated, truncated, _ = env.step(Move.ATTACK)
        turns += 1
        if terminated or truncated:
            return turns, truncated


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_every_environment_fits_its_horizon(make):
    assert make(difficulty=GIANTS).max_turns == 18 * 4_400 // 2
    assert make(difficulty=GIANTS, max_turns=70).max_turns == 70
    for difficulty in ("easy", "hard", {"without": ["jujitsu"]}):
        assert make(difficulty=difficulty).max_turns == 500
    assert make(difficulty="hard", rules={"healing_divisor": 1}).max_turns == 500


@pytest.mark.parametrize(
    "ranges",
    [
        {"hero": {"hp": [10, 300], "max_mana": [1, 60], "powers": [0, 9]}},
        {"opponent": {"armour": [1, 40], "mana_speed": [1, 2], "max_mana": [30, 90]}},
        {"hero": {"hp": 400, "damage": [0, 9]}, "without": ["healing"]},
    ],
)
def test_no_level_gets_fewer_turns_than_it_would_alone(ranges):
    longest = max(horizon_alone(number, ranges) for number in range(50))
    assert gym.make(LEVELS, difficulty=ranges).max_turns >= longest > 500


def test_the_horizon_follows_the_difficulty_and_spares_a_fight_under_way():
    env = gym.make(LEVELS, difficulty="easy")
    env.difficulty = GIANTS
    env.reset(seed=0)
    env.difficulty = "easy"
    turns, is_cut_off = play_out(env)
    assert turns > 500 and not is_cut_off
    env.difficulty = "hard"
    assert env.max_turns == 500
    env.max_turns = 90
    env.difficulty = GIANTS
    assert env.max_turns == 90
