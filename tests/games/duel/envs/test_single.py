import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import VecVideoRecorder

from duel_agents import fight, tabulate
from duel_env import InputError, Move, Power, roster
from duel_training import make_sb3_env
from support import Fixed, hero, sampling_error, small

DUEL = "duel_env:Duel-v0"


def test_observations_rewards_and_info():
    env = gym.make(
        DUEL, hero=hero("always_ready"), opponent=hero("stunner", hp=8, behaviour="att(1%)")
    )
    assert env.reset(seed=0)[0].tolist() == pytest.approx([1, 0.3, 0, 0, 1, 0, 0, 0])
    seen, reward, *_, info = env.step(Move.DEFEND)
    assert (seen.tolist(), reward) == (pytest.approx([28 / 30, 0.3, 0.5, 0, 1, 0, 0, 0]), 0)
    assert info == {"move": Move.DEFEND, "opponent_move": Move.ATTACK, "opponent": 0}
    env.step(Move.CHARGE)
    assert env.action_masks().all()  # Stunned.
    assert env.step(Move.FIREBALL)[4]["move"] == 4
    env = gym.make(DUEL, hero=hero("always_ready"), opponent=hero(hp=6, behaviour="att(1%)"))
    env.reset()
    assert env.step(Move.FIREBALL)[1:4] == (1, True, False)


def test_masks_hide_converted_moves():
    env = gym.make(DUEL, hero=hero(max_mana=1), opponent_policy="def(100%)", max_turns=2)
    env.reset()
    assert env.action_masks().tolist() == [True, True, True, False]
    assert env.step(Move.FIREBALL)[4]["move"] == Move.CHARGE
    assert env.action_masks().tolist() == [True, True, False, True]
    assert env.step(Move.DEFEND)[1:4] == (0, False, True)


def test_the_full_observation_determines_the_state():
    a, b = (
        small("taunt", "padawan", "die_hard", hp=4),
        small("stunner", "hypnotist", "strategist", hp=5),
    )
    table = tabulate(hero=a, opponent=b, observation="full")
    assert len(np.unique(table.observations, axis=0)) == len(table.states) > 2_000


def test_the_full_observation_keeps_ordinary_heroes_apart():
    env = gym.make(DUEL, hero=hero(damage=3), opponent=hero("pistol", damage=4), observation="full")
    seen = dict(zip(env.observation_names, env.reset()[0], strict=True))
    assert seen["opponent_sheet_damage"] - seen["sheet_damage"] > 0.03
    assert (seen["has_pistol"], seen["opponent_has_pistol"], seen["opponent_sheet_pistol"]) == (
        0,
        1,
        1,
    )


def test_a_weighted_pool_is_drawn_by_weight_and_asked_in_one_batch():
    defender = Fixed(0, 1, 0, 0)
    pool = [("att(100%)", 1), (defender, 3), ("charge(100%)", 0)]
    env = gym.make_vec(DUEL, 4_000, opponent=["Monk", "Squire"], opponent_policy=pool)
    env.reset(seed=0)
    moves = env.step(np.ones(4_000, int))[4]["opponent_move"]
    assert set(moves) == {Move.ATTACK, Move.DEFEND} and defender.batches == [moves.sum()]
    assert abs(moves.mean() - 0.75) < sampling_error(0.75, 4_000)


@pytest.mark.parametrize("chances", [(0.5, 0.5, 0.5, 0), (1, 0, 0), (2, -1, 0, 0), (np.nan,) * 4])
def test_a_policy_that_answers_badly_is_refused(chances):
    env = gym.make(DUEL, opponent_policy=Fixed(*chances))
    env.reset()
    with pytest.raises(InputError, match="a policy gave"):
        env.step(0)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"hero": "squir"}, "did you mean 'Squire'"),
        ({"hero": {"name": "X"}}, "hero 'X': field 'hp' is missing"),
        ({"opponent": []}, "a pool needs an opponent"),
        ({"opponent_policy": "runs/mine"}, "cannot read"),
        ({"opponent_policy": [("att(1%)", -1)]}, "a weight"),
        ({"observation": "ful"}, "did you mean 'full'"),
        ({"max_turns": 0}, "max_turns"),
    ],
)
def test_bad_arguments(arguments, told):
    with pytest.raises(InputError, match=told):
        gym.make(DUEL, **arguments)


def test_rendering(capsys):
    frames = {}
    for mode in ("ansi", "human", "rgb_array"):
        env = gym.make(DUEL, opponent_policy="def(100%)", render_mode=mode)
        env.reset(seed=0)
        env.step(Move.ATTACK)
        frames[mode] = capsys.readouterr().out or env.render()
    assert "Squire attacks (short sword)." in frames["ansi"] and "25/26" in frames["ansi"]
    assert frames["ansi"] in frames["human"]
    assert (frames["rgb_array"].shape, frames["rgb_array"].dtype) == ((400, 640, 3), np.uint8)
    env.step(Move.ATTACK)
    assert not np.array_equal(env.render(), frames["rgb_array"])


def test_the_narration_names_every_power():
    names = list(roster())
    text = "".join(
        str(fight(hero=a, opponent=b, seed=seed)) for a in names for b in names for seed in range(2)
    )
    for power in Power:
        assert f"{power.replace('_', ' ').capitalize()}: " in text
    assert "with a final salute" in text and "chose fireball, but charges" in text


def test_the_video_recorders(tmp_path):
    env = gym.wrappers.RecordVideo(gym.make(DUEL, render_mode="rgb_array"), tmp_path / "gym")
    env.reset(seed=0)
    env.step(0)
    env.close()
    adapter = make_sb3_env(2, render_mode="rgb_array")
    recorder = VecVideoRecorder(adapter, str(tmp_path / "sb3"), lambda step: step == 0, 2)
    recorder.reset()
    for _ in range(3):
        recorder.step(np.zeros(2, int))
    recorder.close()
    sizes = {video.parent.name: video.stat().st_size for video in tmp_path.glob("*/*.mp4")}
    assert sizes["gym"] > 1_000 and sizes["sb3"] > 1_000


def test_importing_loads_no_heavy_library():
    code = "import sys, duel_env; print({'torch', 'pettingzoo', 'matplotlib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
