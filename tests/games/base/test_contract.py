"""What every environment promises, whichever game it plays."""

import copy
import json
import pickle
import zlib

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as check_for_sb3
from stable_baselines3.common.env_util import make_vec_env

from duel_env import InputError, scenarios, skirmish
from duel_training import make_sb3_env
from support import FIXTURES, Fixed

DUEL, SKIRMISH = "duel_env:Duel-v0", "duel_env:Skirmish-v0"
LEVELS = "duel_env:DuelLevels-v0"
POOL = ["att(100%)", (Fixed(0.1, 0.2, 0.3, 0.4), 3), None]
CASES = {
    "duel": (DUEL, {}),
    "full": (DUEL, {"scenario": "gauntlet", "observation": "full", "max_turns": 9}),
    "pool": (DUEL, {"opponent": ["Brawler", "General"], "opponent_policy": POOL}),
    "heroes": (DUEL, {"hero": ["Monk", "@x"], "observation": "hidden", "weights": [1, 2]}),
    "levels": (LEVELS, {}),
    "few levels": (LEVELS, {"difficulty": "easy", "num_levels": 3, "observation": "full"}),
    "listed levels": (LEVELS, {"levels": [9, 4], "observation": "hidden", "max_turns": 9}),
    "skirmish": (SKIRMISH, {}),
    "battle": (SKIRMISH, {"scenario": "battle", "side": "enemies", "max_rounds": 3}),
}

pytestmark = pytest.mark.filterwarnings("error")
every_case = pytest.mark.parametrize(("name", "arguments"), CASES.values(), ids=CASES)


def play(env, steps):
    """A list of all that comes back from a fixed series of legal actions."""
    seen = []
    for number in range(steps):
        legal = np.flatnonzero(env.unwrapped.action_masks())
        seen.append(env.step(legal[(number * number + number // 3) % len(legal)]))
        if any(seen[-1][2:4]):
            seen.append(env.reset())
    return seen


@every_case
def test_the_libraries_checkers_pass_without_a_warning(name, arguments):
    check_env(gym.make(name, **arguments).unwrapped)
    check_for_sb3(gym.make(name, **arguments), skip_render_check=False)


@every_case
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_and_single_environments_agree(name, arguments, mode):
    native = gym.make_vec(name, 5, autoreset_mode=mode, **arguments)
    singles = gym.make_vec(name, 5, "sync", vector_kwargs={"autoreset_mode": mode}, **arguments)
    assert data_equivalence(native.reset(seed=2**70), singles.reset(seed=2**70), exact=True)
    native.action_space.seed(0)
    endings = 0
    for _ in range(120):
        assert np.array_equal(native.action_masks(), singles.call("action_masks"))
        actions = native.action_space.sample()
        (*ours, our_info), (*theirs, their_info) = native.step(actions), singles.step(actions)
        assert all(map(np.array_equal, ours, theirs))
        assert_same_info(our_info, their_info)
        endings += (ours[2] | ours[3]).sum()
    assert endings > 5


def assert_same_info(ours, theirs):
    for key in (key for key in theirs if not key.startswith("_")):
        mask = theirs[f"_{key}"]
        assert np.array_equal(ours[f"_{key}"], mask)
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
        else:
            assert np.array_equal(ours[key][mask], np.stack(theirs[key][mask]))


@every_case
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_taken_mid_fight_has_the_same_future(name, arguments, clone):
    env = gym.make(name, **arguments)
    env.reset(seed=1)
    play(env, 3)
    twin = clone(env)
    assert data_equivalence(play(env, 60), play(twin, 60), exact=True)

    vector = gym.make_vec(name, 3, **arguments)
    vector.reset(seed=1)
    vector.step([1, 1, 1])
    twin = clone(vector)
    for _ in range(30):
        assert data_equivalence(vector.step([1, 2, 0]), twin.step([1, 2, 0]), exact=True)


@every_case
def test_a_bad_call_raises_and_changes_nothing(name, arguments):
    env = gym.make(name, **arguments)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=3)
    twin = copy.deepcopy(env)
    for action in (-1, env.action_space.n, 1.0, "1", None, [1], np.array([0, 1]), 2**70):
        with pytest.raises(InputError, match="an action is an integer"):
            env.step(action)
    while not any(env.step(0)[2:4]):
        twin.step(0)
    twin.step(0)
    with pytest.raises(ResetNeeded):
        env.step(0)
    assert data_equivalence(
        (env.reset(), play(env, 20)), (twin.reset(), play(twin, 20)), exact=True
    )

    vector = gym.make_vec(name, 2, **arguments)
    with pytest.raises(ResetNeeded):
        vector.step([0, 0])
    vector.reset(seed=3)
    twin = copy.deepcopy(vector)
    for actions in ([0, 99], [-1, 0], [0], [0.0, 1.0], [[0, 0]]):
        with pytest.raises(InputError):
            vector.step(actions)
    assert data_equivalence(vector.step([1, 1]), twin.step([1, 1]), exact=True)


@pytest.mark.parametrize("name", [DUEL, LEVELS, SKIRMISH])
def test_actions_come_in_many_types(name):
    env, results = gym.make(name), []
    for action in (2, np.int8(2), np.uint64(2), np.array(2), torch.tensor(2)):
        env.reset(seed=0)
        results.append(env.step(action))
    assert all(data_equivalence(result, results[0], exact=True) for result in results)
    assert len(set(env.observation_names)) == env.observation_space.shape[0]


@pytest.mark.parametrize("name", [DUEL, LEVELS, SKIRMISH])
def test_a_vector_env_resets_only_the_fights_asked(name):
    vector = gym.make_vec(name, 2)
    first, _ = vector.reset(seed=[4, 5])
    stepped = vector.step([2, 2])[0]
    seen, _ = vector.reset(seed=[4, None], options={"reset_mask": np.array([True, False])})
    assert np.array_equal(seen, [first[0], stepped[1]])


@every_case
def test_the_sb3_adapter_follows_the_vector_env(name, arguments):
    adapter = make_sb3_env(4, seed=7, env_id=name, **arguments)
    vector = gym.make_vec(name, 4, autoreset_mode="SameStep", **arguments)
    previous = adapter.reset()
    assert np.array_equal(previous, vector.reset(seed=7)[0])
    episodes = 0
    for _ in range(60):
        assert np.array_equal(adapter.env_method("action_masks"), vector.action_masks())
        seen, rewards, dones, infos = adapter.step(np.ones(4, int))
        expected, their_rewards, terminated, truncated, info = vector.step(np.ones(4, int))
        assert np.array_equal(seen, expected) and not np.shares_memory(seen, previous)
        assert np.array_equal(rewards, their_rewards) and np.array_equal(
            dones, terminated | truncated
        )
        for i in np.flatnonzero(dones):
            assert np.array_equal(infos[i]["terminal_observation"], info["final_obs"][i])
            assert infos[i]["TimeLimit.truncated"] == truncated[i]
            assert infos[i]["episode"]["r"] == rewards[i]
            episodes += 1
        previous = seen
    assert episodes


@pytest.mark.parametrize("name", [DUEL, LEVELS, SKIRMISH])
def test_sb3s_own_make_vec_env_works(name):
    env = make_vec_env(name, 2, seed=0)
    env.reset()
    assert len(env.step(np.zeros(2, int))[0]) == 2 and env.render().ndim == 3


def playthrough(name, scenario):
    """For each episode: its steps, its reward, and a checksum of all that was observed."""
    arguments = {"scenario": scenario} | ({"observation": "full"} if name == DUEL else {})
    if name == LEVELS:
        arguments = dict(zip(("difficulty", "observation"), scenario.split(), strict=True))
    env, episodes, steps = gym.make(name, **arguments), [], 0
    checksum = zlib.crc32(env.reset(seed=2026)[0].round(4).tobytes())
    for seen, *rest in play(env, 400):
        checksum, steps = zlib.crc32(seen.round(4).tobytes(), checksum), steps + 1
        if len(rest) > 1 and (rest[1] or rest[2]):
            episodes.append(f"{steps} {rest[0]:+.0f} {checksum:08x}")
            steps = -1
    return episodes


PLAYTHROUGHS = [(DUEL, name) for name in scenarios()] + [
    (SKIRMISH, n) for n in skirmish.scenarios()
]
PLAYTHROUGHS += [(LEVELS, n) for n in ("easy basic", "easy full", "hard relative", "hard hidden")]


@pytest.mark.parametrize(("name", "scenario"), PLAYTHROUGHS)
def test_v0_is_frozen(name, scenario):
    """If this fails, results are no longer comparable: the change needs a new -vN id."""
    file = "level-playthroughs-v0.json" if name == LEVELS else "playthroughs-v0.json"
    stored = json.loads((FIXTURES / file).read_text())
    assert playthrough(name, scenario) == stored[scenario]
