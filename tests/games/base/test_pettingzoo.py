from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo import test as official

import duel_env
from duel_env import InputError, Move, skirmish

pytestmark = pytest.mark.filterwarnings("error:Your environment should override")


@pytest.mark.parametrize(
    "make", [duel_env.env, partial(duel_env.env, difficulty="easy"), skirmish.env]
)
def test_the_aec_environments_pass_pettingzoos_tests(make):
    official.api_test(make(), num_cycles=300)
    official.seed_test(make, num_cycles=100)
    official.render_test(make)


@pytest.mark.parametrize("scenario", skirmish.scenarios())
def test_each_skirmish_passes_the_api_test(scenario):
    official.api_test(skirmish.env(scenario=scenario, max_rounds=4), num_cycles=300)


def test_the_parallel_environment_passes_pettingzoos_tests():
    official.parallel_api_test(duel_env.parallel_env(observation="full"), num_cycles=300)
    official.parallel_seed_test(duel_env.parallel_env)
    official.max_cycles_test(duel_env)


def test_the_parallel_environment_takes_levels():
    official.parallel_api_test(duel_env.parallel_env(num_levels=5), num_cycles=300)
    official.parallel_seed_test(partial(duel_env.parallel_env, difficulty="easy"))
    env = duel_env.parallel_env(difficulty="easy")
    seen, infos = env.reset(seed=0, options={"level": 7})
    same = duel_env.parallel_env(scenario=duel_env.level(7, "easy"), observation="relative")
    assert all(map(np.allclose, seen.values(), same.reset(seed=0)[0].values()))
    assert infos["player_1"]["level"] == 7 and np.allclose(env.state(), same.state())
    with pytest.raises(InputError, match="a level has its own heroes"):
        duel_env.parallel_env(difficulty="easy", hero="Monk")


def test_each_seat_sees_itself_first_and_rewards_are_opposite():
    env = duel_env.parallel_env(hero="Barbarian", opponent="Archmage")
    env.reset(seed=0)
    while env.agents:
        seen, rewards, *_, infos = env.step({"player_0": Move.ATTACK, "player_1": Move.DEFEND})
        assert np.array_equal(seen["player_0"], np.roll(seen["player_1"], 4))
    assert rewards == {"player_0": 1, "player_1": -1} and seen["player_1"][0] == 0
    assert (
        infos["player_1"]["move"] == Move.DEFEND
        and infos["player_1"]["action_mask"].dtype == np.int8
    )
    with pytest.raises(ResetNeeded):
        env.step({"player_0": 0, "player_1": 0})


@pytest.mark.parametrize("make", [duel_env.env, skirmish.env])
def test_a_bad_action_keeps_the_turn(make):
    env = make()
    env.reset(seed=0)
    agent = env.agent_selection
    with pytest.raises(InputError):
        env.step(99)
    assert env.agent_selection == agent


def test_fallen_characters_share_their_sides_reward():
    env = skirmish.env()
    env.reset(seed=0)
    rewards = {}
    for agent in env.agent_iter():
        _, rewards[agent], terminated, _, info = env.last()
        attacks = 1 + np.flatnonzero(info["action_mask"][1:9]) if not terminated else ()
        env.step(None if terminated else attacks[0] if agent.startswith("enemy") else 0)
    assert rewards == {"ally_0": -1, "ally_1": -1, "enemy_0": 1, "enemy_1": 1}


def test_an_illegal_skirmish_action_is_a_wait():
    env, results = gym.make("duel_env:Skirmish-v0", render_mode="ansi"), []
    for action in (0, env.action_names.index("hide")):
        env.reset(seed=0)
        seen, *_, info = env.step(action)
        results.append((seen.tolist(), env.render(), info["illegal"]))
    assert results[0][:2] == results[1][:2] and (results[0][2], results[1][2]) == (False, True)
    assert " waits." in results[0][1]


def test_a_skirmish_that_ends_before_the_first_choice():
    teams = {
        "allies": [{"class": "bard", "life": 1}],
        "enemies": [{"class": "ranger", "bonus": 500}],
    }
    env = gym.make("duel_env:Skirmish-v0", teams=teams | {"ambush": "enemies"})
    env.reset(seed=0)
    assert np.flatnonzero(env.action_masks()).tolist() == [0]
    assert env.step(0)[1:4] == (-1, True, False)
