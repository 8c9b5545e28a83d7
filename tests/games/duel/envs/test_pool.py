"""Pools of several heroes, and changing a pool in a live environment."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import duel_env
from duel_env import InputError, Matchup, Move
from duel_training import make_sb3_env
from support import Fixed, hero, sampling_error

DUEL = "duel_env:Duel-v0"

pytestmark = pytest.mark.filterwarnings("error")


def places(envs):
    return envs.reset(seed=0)[1]["opponent"]


def test_each_hero_meets_each_opponent_and_each_of_its_players():
    heroes, foes, chains = ["Monk", "@x"], ["Brawler", "General"], ["att(100%)", "def(100%)"]
    envs = gym.make_vec(
        DUEL, 200, hero=heroes, opponent=foes, opponent_policy=chains, observation="full"
    )
    seen, info = envs.reset(seed=0)
    pool = [(h, o, c) for h in heroes for o in foes for c in chains]
    assert set(info["opponent"]) == set(range(len(pool)))
    for place, (own, foe, chain) in enumerate(pool):
        alone = gym.make(DUEL, hero=own, opponent=foe, opponent_policy=chain, observation="full")
        assert (seen[info["opponent"] == place] == alone.reset()[0]).all()
    for bad, told in (([], "at least one"), (["Monk"] * 501, "limit of 250,000")):
        with pytest.raises(InputError, match=told):
            Matchup.of(bad, ["Monk"] * 500)


@pytest.mark.parametrize("size", [2, 3, 8, 1_000])
def test_a_pool_is_drawn_by_its_weights(size):
    weights = np.arange(size) % 3.0
    envs = gym.make_vec(DUEL, 20_000, opponent=[hero()] * size, weights=weights)
    shares = np.bincount(places(envs), minlength=size) / 20_000
    assert np.allclose(envs.weights, weights / weights.sum()) and not shares[weights == 0].any()
    assert (np.abs(shares - envs.weights) < sampling_error(envs.weights, 20_000)).all()


def test_weights_change_in_a_live_environment_and_not_in_its_clone():
    envs = gym.make_vec(DUEL, 50, scenario="gauntlet")
    before, twin = places(envs), envs.clone()
    envs.weights = [0, 0, 0, 0, 1, 0]
    assert np.array_equal(envs.step(np.ones(50, int))[4]["opponent"], before)
    assert set(places(envs)) == {4} and np.array_equal(places(twin), before)
    assert set(places(gym.make_vec(EnvSpec.from_json(envs.spec.to_json())))) == {4}
    for bad in ([1], [0] * 6, [-1, 2, 0, 0, 0, 0], [np.inf] * 6, None):
        with pytest.raises(InputError, match="weights must be"):
            envs.weights = bad
    with pytest.raises(ValueError, match="read-only"):
        envs.weights[0] = 1
    assert set(places(envs)) == {4}


class Counting:
    """Charges on every third turn, which it knows only from its memory."""

    observation = "basic"

    def predict(self, observation, state, episode_start):
        turns = np.where(episode_start, 0, 0 if state is None else state + 1)
        return np.where(turns % 3 == 2, Move.CHARGE, Move.ATTACK), turns


def test_fights_under_way_end_as_they_began_when_the_pool_changes():
    players = ["else: att", Fixed(0.5, 0, 0.5, 0), Counting(), None]
    arguments = {"hero": "Monk", "opponent": ["Brawler", "General"], "opponent_policy": players}
    envs, untouched = (gym.make_vec(DUEL, 64, observation="full", **arguments) for _ in range(2))
    moves, old = np.full(64, Move.FIREBALL), np.ones(64, bool)
    fresh = gym.make(DUEL, hero="Monk", opponent="Paladin", observation="full").reset()[0]
    for each in (envs, untouched):
        each.reset(seed=0)
        each.step(moves)
    for turn in range(80):
        if turn in (0, 2):
            envs.set_pool(opponent="Paladin", opponent_policy=[None])
        (seen, _, done, _, info), (expected, *_, their_info) = (
            envs.step(moves),
            untouched.step(moves),
        )
        assert np.array_equal(seen[old], expected[old])
        assert np.array_equal(info["opponent"][old], their_info["opponent"][old])
        assert (seen[~old, 58:] == fresh[58:]).all() and not info["opponent"][~old].any()
        old &= ~done
    assert not old.any()


def test_set_pool_keeps_what_it_is_not_given():
    env = gym.make(DUEL, hero="Monk", opponent_policy="def(100%)").unwrapped
    env.set_pool(opponent=["Paladin", "General"], weights=[0, 1])
    assert env.matchup == Matchup.of("Monk", ["Paladin", "General"], "def(100%)")
    assert env.reset()[1]["opponent"] == 1 and env.step(0)[4]["opponent_move"] == Move.DEFEND
    assert gym.make(EnvSpec.from_json(env.spec.to_json())).unwrapped.matchup == env.matchup
    env.set_pool(scenario=duel_env.level(3))
    assert gym.make(env.spec).unwrapped.matchup == duel_env.level(3)
    env.set_pool(opponent="Monk")
    assert env.matchup == Matchup.of(duel_env.level(3).hero, "Monk")
    for bad in ({"opponent": "Nobody"}, {"opponent": "General", "weights": [1, 1]}):
        with pytest.raises(InputError):
            env.set_pool(**bad)
    assert str(env.matchup) == "Hero 3 against Monk"


def test_sb3_and_pettingzoo_change_the_pool_too():
    env = make_sb3_env(3, scenario="gauntlet")
    env.env_method("set_pool", opponent=["Monk", "General"])
    env.set_attr("weights", [0, 1])
    env.reset()
    assert [info["opponent"] for info in env.reset_infos] == [1, 1, 1]
    both = duel_env.parallel_env(render_mode="ansi")
    both.set_pool(hero="@x")
    both.reset()
    assert "x" in both.render().split() and "Apprentice" in both.render()
    with pytest.raises(InputError, match="play both seats"):
        both.set_pool(opponent_policy="att(100%)")
