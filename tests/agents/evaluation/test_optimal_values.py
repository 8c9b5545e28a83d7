"""The wrapper that labels every step with exact scores."""

import copy
import runpy
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from duel_agents import FunctionAgent, OptimalValues, TooLargeError, best_response
from duel_agents.solver import move_scores
from duel_env import InputError, Move, level
from duel_env.duel.envs.arena import Arena
from support import ROOT, SMALL, THREE_LINES, TINY, small

DUEL, LEVELS = "duel_env:Duel-v0", "duel_env:DuelLevels-v0"


@cache
def solved(number):
    return best_response(scenario=level(number, TINY))


def seen_in_full(env, number, row=0):
    shown = Arena(level(number, TINY), observation="full")
    shown.fighters[0] = env.unwrapped.arena.fighters[row]
    return shown.observe()


def exact(env, number, row=0):
    return solved(number).move_scores(seen_in_full(env, number, row)[0])


@pytest.mark.parametrize("observation", ["basic", "hidden"])
def test_the_labels_are_the_solvers_whatever_is_observed(observation):
    env = OptimalValues(gym.make(LEVELS, difficulty=TINY, num_levels=25, observation=observation))
    env.action_space.seed(0)
    for seed in range(60):
        (_, info), terminated = env.reset(seed=seed), False
        assert info["regret"] == 0
        while not terminated:
            scores, action = exact(env, info["level"]), env.action_space.sample()
            assert info["move_scores"] == pytest.approx(scores, abs=1e-7)
            _, reward, terminated, _, info = env.step(action)
            assert info["regret"] == pytest.approx(scores.max() - scores[action], abs=1e-7)
        assert list(info["move_scores"]) == [(1 + reward) / 2] * 4


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_vector_gives_what_gymnasium_makes_of_single_ones(mode):
    where = {"difficulty": TINY, "num_levels": 6}
    ours = OptimalValues(gym.make_vec(LEVELS, 4, autoreset_mode=mode, **where), max_levels=5)
    singles = [lambda: OptimalValues(gym.make(LEVELS, **where))] * 4
    envs, generator = (ours, SyncVectorEnv(singles, autoreset_mode=mode)), np.random.default_rng(0)

    def assert_alike(own, theirs):
        for name in ("move_scores", "best_move", "regret"):
            assert np.array_equal(given := own[f"_{name}"], theirs[f"_{name}"])
            assert np.array_equal(own[name][given], theirs[name][given])
        if "final_info" in theirs:
            assert_alike(own["final_info"], theirs["final_info"])

    assert isinstance(ours, gym.vector.VectorEnv)
    assert_alike(*(env.reset(seed=0)[1] for env in envs))
    for actions in generator.integers(4, size=(60, 4)):
        own, theirs = (env.step(actions) for env in envs)
        assert_alike(own[4], theirs[4])
        if mode is AutoresetMode.DISABLED and own[2].any():
            assert_alike(*(env.reset(options={"reset_mask": own[2]})[1] for env in envs))


def test_summed_regrets_agree_with_the_exact_regret():
    where = SMALL | {"opponent_policy": ["att(100%)", "def(20%) charge(50%) boule(100%)"]}
    env = OptimalValues(gym.make_vec(DUEL, 20_000, **where))
    env.reset(seed=0)
    totals, is_on = np.zeros(env.num_envs), np.ones(env.num_envs, bool)
    while is_on.any():
        _, _, terminated, _, info = env.step(np.full(env.num_envs, Move.CHARGE))
        totals, is_on = totals + is_on * info["regret"], is_on & ~terminated
    expected = best_response(**where).regret("else: charge")
    assert expected > 0.1 and abs(totals.mean() - expected) < 4 * totals.std() / len(totals) ** 0.5


def test_the_best_move_does_not_wait_for_ever_among_ties():
    def score_of(choose):
        _, info = env.reset(seed=0)
        keys = set(info)
        rewards = np.zeros(env.num_envs)
        is_on = np.ones(env.num_envs, bool)
        while is_on.any():
            _, reward, terminated, truncated, info = env.step(choose(info))
            assert set(info) == keys
            rewards += is_on * reward
            is_on &= ~(terminated | truncated)
        return (1 + rewards.mean()) / 2

    env = OptimalValues(gym.make_vec(LEVELS, 2_000, difficulty="easy", levels=[28]))
    assert score_of(lambda info: info["best_move"]) == pytest.approx(0.999, abs=0.002)
    assert score_of(lambda info: info["move_scores"].argmax(axis=1)) < 0.97


def test_it_holds_a_bounded_number_of_levels_and_solves_none_in_mid_fight(monkeypatch):
    solves, solve = [], move_scores.best_moves
    monkeypatch.setattr(
        move_scores, "best_moves", lambda *a, **k: solves.append(a) or solve(*a, **k)
    )
    env = OptimalValues(gym.make_vec(LEVELS, 3, difficulty=TINY), max_levels=2)
    met = set(env.reset(seed=0)[1]["level"])
    for _ in range(40):
        _, _, terminated, _, info = env.step(np.zeros(3, int))
        met |= set(info["level"])
        assert len(env._labeller.tables) <= 3  # noqa: SLF001
        for row in np.flatnonzero(~terminated):
            expected = exact(env, info["level"][row], row)
            assert info["move_scores"][row] == pytest.approx(expected, abs=1e-7)
            seen = seen_in_full(env, info["level"][row], row)
            assert info["best_move"][row] == solved(info["level"][row]).probabilities(seen).argmax()
    assert len(solves) == len(met) > 8


def test_it_follows_a_new_pool_a_restored_state_and_a_copy():
    env = OptimalValues(gym.make(DUEL, **SMALL))
    first = env.reset(seed=0)[1]["move_scores"]
    env.unwrapped.set_pool(opponent_policy=THREE_LINES)
    assert env.step(Move.DEFEND)[4]["regret"] == first.max() - first[Move.DEFEND]
    other = best_response(**SMALL, opponent_policy=THREE_LINES).score
    assert env.reset()[1]["move_scores"].max() == pytest.approx(other) != first.max()
    state, scores = env.unwrapped.get_state(), env.reset()[1]["move_scores"]
    for _ in range(3):
        env.step(Move.CHARGE)
    env.unwrapped.set_state(state)
    for each in (copy.deepcopy(env), env):
        assert each.step(Move.DEFEND)[4]["regret"] == scores.max() - scores[Move.DEFEND]


def test_a_spec_keeps_the_wrapper():
    env = OptimalValues(gym.make(LEVELS, difficulty=TINY), max_levels=7)
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert np.array_equal(*(each.reset(seed=0)[1]["move_scores"] for each in (env, again)))


def test_what_has_no_exact_labels_is_refused_at_once():
    huge = {"hp": [5_000, 6_000], "max_mana": 500}
    remembers = FunctionAgent(lambda seen: 0, "hidden")
    for env, error, cause in (
        (gym.make(DUEL, hero=small(hp=10**6), opponent=small(hp=10**6)), TooLargeError, "MB"),
        (gym.make_vec(LEVELS, 2, difficulty={"hero": huge}), TooLargeError, "MB"),
        (gym.make(DUEL, opponent_policy=remembers), InputError, "sees the last moves"),
        (gym.make_vec(DUEL, 2, seats=2), InputError, "known opponent"),
        (gym.make("duel_env:Skirmish-v0"), InputError, "environment of the duel"),
    ):
        with pytest.raises(error, match=cause):
            OptimalValues(env)


def test_fights_under_way_may_not_outgrow_the_memory():
    plain = {"hp": 20, "max_mana": 5, "mana_speed": 1, "powers": 0}
    env = gym.make_vec(LEVELS, 80, difficulty={"hero": plain, "opponent": plain})
    with pytest.raises(TooLargeError, match="fewer environments"):
        OptimalValues(env, memory_mb=15).reset(seed=0)


def test_the_offline_example_labels_every_step(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    collect = runpy.run_path(str(ROOT / "examples" / "offline_minari.py"))["collect"]
    episodes = list(collect(episodes=5, levels=1, noise=0))
    assert len(episodes) == 5
    for each in episodes:
        assert each.infos["move_scores"].shape == (len(each.actions) + 1, 4)
        assert each.infos["regret"].max() < 1e-6
        assert np.array_equal(each.actions, each.infos["best_move"][:-1])


def test_the_curriculum_example_measures_each_level():
    example = runpy.run_path(str(ROOT / "examples" / "regret_curriculum.py"))
    labelled = OptimalValues(gym.make_vec(example["LEVELS"], 2, difficulty="easy", levels=[0, 1]))
    model = example["train"](labelled, replays=True, seed=0, rounds=1)
    lost = example["regrets"](model, labelled, [0, 1])
    assert lost.shape == (2,) and (lost >= 0).all() and lost.any()
