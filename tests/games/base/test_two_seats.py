"""Vector environments with `seats=2`, held to PettingZoo's and to those with one seat."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import duel_env
from duel_env import InputError, Move
from duel_training import make_sb3_env

DUEL, LEVELS = "duel_env:Duel-v0", "duel_env:DuelLevels-v0"
CASES = {
    "duel": (DUEL, {}),
    "full": (DUEL, {"scenario": "gauntlet", "observation": "full", "max_turns": 9}),
    "hidden": (DUEL, {"hero": ["Monk", "@x"], "observation": "hidden", "weights": [1, 2]}),
    "levels": (LEVELS, {"difficulty": "easy"}),
    "few levels": (LEVELS, {"num_levels": 3, "observation": "full", "max_turns": 9}),
}
AGENTS = ("player_0", "player_1")

pytestmark = pytest.mark.filterwarnings("error")
every_case = pytest.mark.parametrize(("name", "arguments"), CASES.values(), ids=CASES)


def in_rows(by_fight):
    return np.array([each[agent] for each in by_fight for agent in AGENTS])


@every_case
@pytest.mark.parametrize("mode", AutoresetMode)
def test_fight_i_is_the_parallel_environment_of_seed_i(name, arguments, mode):
    envs = gym.make_vec(name, 6, seats=2, autoreset_mode=mode, **arguments)
    singles = [duel_env.parallel_env(**arguments) for _ in range(3)]
    views = [env.reset(seed=5 + i)[0] for i, env in enumerate(singles)]
    assert np.array_equal(envs.reset(seed=5)[0], in_rows(views))
    envs.action_space.seed(0)
    endings = 0
    for _ in range(100):
        actions = envs.action_space.sample()
        seen, rewards, terminated, truncated, info = envs.step(actions)
        for i, env in enumerate(singles):
            rows = slice(2 * i, 2 * i + 2)
            if not env.agents:  # Only the next-step mode leaves a fight over.
                assert np.array_equal(seen[rows], in_rows([env.reset()[0]]))
                continue
            views, *ends, infos = env.step(dict(zip(AGENTS, actions[rows], strict=True)))
            for ours, theirs in zip((rewards, terminated, truncated), ends, strict=True):
                assert np.array_equal(ours[rows], in_rows([theirs]))
            told = info
            if not env.agents and mode is AutoresetMode.SAME_STEP:
                assert np.array_equal(info["final_obs"][rows], in_rows([views]))
                views, told = env.reset()[0], info["final_info"]
            elif env.agents:
                masks = [infos[agent]["action_mask"] for agent in AGENTS]
                assert np.array_equal(envs.action_masks()[rows], masks)
            assert np.array_equal(seen[rows], in_rows([views]))
            for key in infos["player_0"].keys() - {"action_mask"}:
                assert told[key][rows].tolist() == [infos[agent][key] for agent in AGENTS]
        endings += (ended := terminated | truncated).sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            fresh = in_rows([env.reset()[0] for env in singles if not env.agents])
            assert np.array_equal(envs.reset(options={"reset_mask": ended})[0][ended], fresh)
    assert endings >= 6


@every_case
def test_the_first_seat_gets_what_it_would_alone_and_the_second_the_opposite(name, arguments):
    both = gym.make_vec(name, 16, seats=2, **arguments | {"observation": "basic"})
    seen, _ = both.reset(seed=1)
    alone = gym.make_vec(name, 8, **arguments | {"observation": "basic"})
    assert np.array_equal(seen[0::2], alone.reset(seed=1)[0])
    won = 0
    for _ in range(40):
        seen, rewards, *_, info = both.step(np.tile([Move.ATTACK, Move.CHARGE], 8))
        assert np.array_equal(seen[0::2], np.roll(seen[1::2], 4, axis=1))
        assert np.array_equal(rewards[0::2], -rewards[1::2])
        assert np.array_equal(info["move"][0::2], info["opponent_move"][1::2])
        won += np.count_nonzero(rewards)
    assert won


@every_case
def test_the_sb3_adapter_follows_the_vector_env(name, arguments):
    adapter = make_sb3_env(4, seed=7, env_id=name, seats=2, **arguments)
    vector = gym.make_vec(name, 4, autoreset_mode="SameStep", seats=2, **arguments)
    assert np.array_equal(adapter.reset(), vector.reset(seed=7)[0])
    episodes, actions = 0, np.array([0, 2, 3, 0])
    for _ in range(60):
        assert np.array_equal(adapter.env_method("action_masks"), vector.action_masks())
        seen, rewards, dones, infos = adapter.step(actions)
        expected, their_rewards, terminated, truncated, info = vector.step(actions)
        assert np.array_equal(seen, expected) and np.array_equal(rewards, their_rewards)
        assert np.array_equal(dones, terminated | truncated)
        for i in np.flatnonzero(dones):
            assert np.array_equal(infos[i]["terminal_observation"], info["final_obs"][i])
            assert infos[i]["episode"]["r"] == rewards[i]
            assert all(info[key][i] == value for key, value in adapter.reset_infos[i].items())
            episodes += 1
    assert episodes


@every_case
def test_copies_specs_and_threads_give_the_same_fights(name, arguments):
    envs = gym.make_vec(name, 2_400, seats=2, **arguments)
    others = [gym.make_vec(EnvSpec.from_json(envs.spec.to_json()), 2_400, num_threads=2)]
    actions = np.random.default_rng(0).integers(4, size=(20, 2_400))
    for env in (envs, *others):
        env.reset(seed=1)
        env.step(actions[0])
    others += [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
    for each in actions:
        ours = envs.step(each)
        assert all(data_equivalence(ours, env.step(each), exact=True) for env in others)


def test_a_list_for_reset_has_an_entry_for_each_row():
    envs = gym.make_vec(LEVELS, 4, seats=2, render_mode="ansi")
    _, info = envs.reset(seed=[3, 4, 5, 6], options={"level": [7, 7, None, None]})
    drawn = gym.make(LEVELS).reset(seed=5)[1]["level"]
    assert info["level"].tolist() == [7, 7, drawn, drawn]
    frames = envs.render()
    assert frames[0] == frames[1] != frames[2] == frames[3]
    for options in ({"level": [1, 2, 3, 3]}, {"reset_mask": np.array([True, False, False, False])}):
        with pytest.raises(InputError, match="one fight"):
            envs.reset(options=options)


@pytest.mark.parametrize("name", [DUEL, LEVELS])
def test_what_makes_no_sense_with_two_seats_is_refused(name):
    for count, arguments, why in (
        (3, {"seats": 2}, "even number"),
        (6, {"seats": 3}, "seats"),
        (2, {"seats": 2, "opponent_policy": "att(100%)"}, "both seats"),
    ):
        with pytest.raises(InputError, match=why):
            gym.make_vec(name, count, **arguments)
    envs = gym.make_vec(name, 4, seats=2, autoreset_mode="Disabled", max_turns=1)
    envs.reset(seed=0)
    with pytest.raises(InputError, match=r"shape \(4,\)"):
        envs.step([0, 0])
    with pytest.raises(InputError, match="same environment"):
        one = gym.make_vec(name, 2, max_turns=1)
        one.reset(seed=0)
        envs.set_state(one.get_state())
    envs.step([0, 0, 0, 0])
    with pytest.raises(ResetNeeded):
        envs.step([0, 0, 0, 0])
