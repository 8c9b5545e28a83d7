"""Settings, seeds, specs and planning, in every environment."""

import copy
import dataclasses
import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.utils import aec_to_parallel, wrappers

import duel_env
from duel_agents import best_response
from duel_env import Chain, InputError, InputWarning, Matchup, skirmish
from duel_training import make_sb3_env
from support import SMALL, sampling_error

DUEL, SKIRMISH = "duel_env:Duel-v0", "duel_env:Skirmish-v0"
LEVELS = "duel_env:DuelLevels-v0"
GYM = {
    "duel": lambda: gym.make(DUEL, scenario="gauntlet"),
    "skirmish": lambda: gym.make(SKIRMISH),
    "duels": lambda: gym.make_vec(DUEL, 3, scenario="gauntlet"),
    "level": lambda: gym.make(LEVELS),
    "levels": lambda: gym.make_vec(LEVELS, 3, observation="full"),
    "skirmishes": lambda: gym.make_vec(SKIRMISH, 3, autoreset_mode="SameStep"),
}
ZOO = {"parallel": duel_env.parallel_env, "aec": duel_env.env, "skirmish aec": skirmish.env}
every_env = pytest.mark.parametrize("make", (GYM | ZOO).values(), ids=GYM | ZOO)


def future(env, steps=40):
    """The observations and infos of some steps through any of the APIs, with resets."""
    seen = []
    for number in range(steps):
        action = 1 + number % 2
        if isinstance(env, gym.vector.VectorEnv):
            observation, *_, info = env.step([action] * env.num_envs)
            seen.append((observation, {k: v for k, v in info.items() if "final" not in k}))
        elif isinstance(env, gym.Env):
            observation, _, *over, info = env.step(action)
            seen += [(observation, info), *([env.reset()] if any(over) else [])]
        else:
            if hasattr(env, "last"):
                env.step(None if any(env.last()[2:4]) else action)
                infos = env.infos
            else:
                infos = env.step(dict.fromkeys(env.agents, action))[4]
            seen += [(env.state(), info) for info in infos.values()]
            if not env.agents:
                env.reset()
    return seen


def started(make, seed=1):
    env = make()
    env.reset(seed=seed)
    return env


@every_env
def test_reset_and_step_give_the_same_info_keys(make):
    env = make()
    opening = env.reset(seed=0)
    infos = env.infos if opening is None else opening[1]
    first = list(infos.values()) if hasattr(env, "agents") else [infos]
    assert len({frozenset(info) for info in [*first, *(info for _, info in future(env, 200))]}) == 1


@every_env
def test_np_random_drives_the_dice(make):
    one, other = make(), make()
    one.reset()
    other.reset(seed=one.np_random_seed)
    assert data_equivalence(future(one), future(other), exact=True)
    futures = []
    for env, seed in ((started(make, 1), 5), (make(), 5), (started(make, 1), 6)):
        env.np_random = np.random.default_rng(seed)
        env.reset()
        futures.append(future(env))
    assert [data_equivalence(futures[0], each, exact=True) for each in futures[1:]] == [True, False]


@every_env
def test_an_unknown_option_gets_a_warning(make):
    with pytest.warns(InputWarning, match="ignored the option 'stage'"):
        make().reset(options={"stage": 3})


@every_env
def test_a_clone_has_the_state_but_not_the_dice(make):
    env = started(make)
    future(env, 3)
    twin, state = copy.deepcopy(env), env.get_state()
    same, again, other, fresh = (future(env.clone(seed)) for seed in (1, 1, 2, None))
    real = future(env)
    assert data_equivalence(real, future(twin), exact=True)
    assert data_equivalence(same, again, exact=True)
    assert not any(data_equivalence(real, each) for each in (same, other, fresh))
    for _ in range(2):
        env.set_state(state, seed=1)
        assert data_equivalence(future(env), same, exact=True)
    with pytest.raises(InputError, match="in the same environment"):
        env.set_state(started(lambda: gym.make(DUEL, hero="Monk")).get_state())


def test_a_planner_cannot_beat_the_optimum():
    def playout(env, move):
        while not any((step := env.step(move))[2:4]):
            move = 0
        return step[1]

    mirror = {"hero": SMALL["hero"], "opponent": SMALL["hero"].with_chain("att(100%)")}
    mirror["hero"] = dataclasses.replace(mirror["hero"], damage=1)
    env, total, optimum = gym.make(DUEL, **mirror), 0, best_response(**mirror).score
    for seed in range(300):
        env.reset(seed=seed)
        over = False
        while not over:
            move = max(range(4), key=lambda move: playout(env.clone(seed), move))
            _, reward, over, *_ = env.step(move)
        total += (1 + reward) / 2
    assert total / 300 < optimum + sampling_error(optimum, 300) < 0.9


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        (DUEL, SMALL | {"max_turns": np.int64(30)}),
        (
            DUEL,
            {
                "opponent": [SMALL["hero"], "Monk"],
                "opponent_policy": [(Chain.parse("att(5.5%) def(9%)"), 3), None],
            },
        ),
        (DUEL, {"scenario": Matchup.of(opponent_policy=[("att(9%)", 1), ("def(9%) att(9%)", 2)])}),
        (SKIRMISH, {"teams": skirmish.scenarios()["battle"]}),
    ],
)
def test_a_spec_with_our_objects_survives_json(name, arguments):
    vector = gym.make_vec(name, 2, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
    for make, env in ((gym.make, gym.make(name, **arguments)), (gym.make_vec, vector)):
        remade = make(EnvSpec.from_json(env.spec.to_json()))
        assert data_equivalence(
            *(future(started(lambda e=e: e)) for e in (env, remade)), exact=True
        )


def test_max_turns_takes_effect_wherever_it_is_set():
    adapter, sync = make_sb3_env(2), gym.make_vec(DUEL, 2, "sync")
    parallel, aec = duel_env.parallel_env(), duel_env.env()
    adapter.set_attr("max_turns", 1)
    sync.set_attr("max_turns", 1)
    parallel.max_cycles = aec.max_cycles = 1
    for env in (adapter, sync, parallel, aec):
        env.reset()
    aec.step(1)
    aec.step(1)
    assert adapter.step(np.ones(2, int))[2].all() and sync.step([1, 1])[3].all()
    assert parallel.step(dict.fromkeys(parallel.agents, 1))[3] == aec.truncations
    assert all(aec.truncations.values()) and skirmish.env(max_cycles=7).teams.max_rounds == 7


@pytest.mark.parametrize(
    ("name", "setting"),
    [(DUEL, s) for s in ("hero", "opponent_policy", "observation", "matchup", "max_episode_steps")]
    + [(SKIRMISH, s) for s in ("teams", "max_rounds", "max_turns", "no_escape")],
)
def test_a_setting_that_cannot_change_is_refused(name, setting):
    with pytest.raises(InputError, match=f"{setting} cannot be changed"):
        make_sb3_env(2, env_id=name).set_attr(setting, 1)


@pytest.mark.parametrize("name", [DUEL, SKIRMISH])
def test_no_step_limit_and_no_autoreset(name):
    native = gym.make_vec(name, 3, autoreset_mode=AutoresetMode.DISABLED, max_episode_steps=-1)
    singles = gym.make_vec(
        name, 3, "sync", vector_kwargs={"autoreset_mode": AutoresetMode.DISABLED}
    )
    native.reset(seed=0), singles.reset(seed=0)
    endings = 0
    for _ in range(80):
        ours, theirs = native.step([1, 2, 2]), singles.step([1, 2, 2])
        assert data_equivalence(ours[:4], theirs[:4], exact=True)
        if (over := ours[2] | ours[3]).any():
            with pytest.raises(ResetNeeded, match="reset_mask"):
                native.step([0, 0, 0])
            again = (env.reset(options={"reset_mask": over})[0] for env in (native, singles))
            assert np.array_equal(*again)
            endings += 1
    assert endings


def test_sb3s_reset_infos():
    env, native = (
        make_sb3_env(4, seed=0, scenario="gauntlet"),
        gym.make_vec(DUEL, 4, scenario="gauntlet", autoreset_mode="SameStep"),
    )
    env.reset()
    info = native.reset(seed=0)[1]
    for _ in range(40):
        assert env.reset_infos == [
            {"move": -1, "opponent_move": -1, "opponent": n} for n in info["opponent"]
        ]
        env.step(np.zeros(4, int))
        info = native.step([0] * 4)[4]


@pytest.mark.parametrize("make", [duel_env.env, skirmish.env])
def test_pettingzoos_stock_wrappers(make):
    env = wrappers.TerminateIllegalWrapper(make(), illegal_reward=-1)
    env = wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))
    env.reset(seed=0)
    cheat, rewards = env.agent_selection, {}
    env.step(int(env.last()[4]["action_mask"].argmin()))
    for agent in env.agent_iter():
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == dict.fromkeys(env.possible_agents, 0) | {cheat: -1}


def test_the_aec_duel_is_the_parallel_one():
    converted, native = aec_to_parallel(duel_env.env()), duel_env.parallel_env()
    assert data_equivalence(converted.reset(seed=3), native.reset(seed=3))
    while native.agents:
        moves = {"player_0": 0, "player_1": 2}
        ours, theirs = converted.step(moves), native.step(moves)
        assert data_equivalence(ours[0], theirs[0]) and list(map(dict, ours[1:4])) == list(
            theirs[1:4]
        )


def test_state_is_the_whole_state():
    duel, team = started(lambda: duel_env.parallel_env(opponent="Monk")), started(skirmish.env)
    full = gym.make(DUEL, opponent="Monk", observation="full").reset()[0]
    assert np.array_equal(duel.state(), full) and duel.state() in duel.state_space
    assert np.array_equal(team.state(), team.observe("ally_1")) and team.state() in team.state_space


def test_without_numbas_compiler_the_error_says_why():
    command = [sys.executable, "-m", "duel_cli", "evaluate"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1][-23:]) == (2, "unset NUMBA_DISABLE_JIT")
