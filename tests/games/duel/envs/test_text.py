"""`DuelText-v0`: its text, its steps and its vectors."""

from contextlib import closing
from functools import partial

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv

from duel_env import InputError, Move
from support import NASTY_NAMES, SMALL, THREE_LINES, Fixed, small

TEXT = "duel_env:DuelText-v0"


@pytest.mark.parametrize("where", [{}, SMALL, {"difficulty": "hard"}])
def test_it_keeps_gymnasiums_contract_and_its_spec(where):
    env = gym.make(TEXT, **where)
    check_env(env, skip_render_check=True)
    assert gym.make(EnvSpec.from_json(env.spec.to_json())).reset(seed=3) == env.reset(seed=3)


def test_it_plays_as_the_numbered_environment_and_reads_no_forced_reply():
    text, plain, forced = gym.make(TEXT, **SMALL), gym.make("duel_env:Duel-v0", **SMALL), 0
    for seed in range(30):
        (_, told), _, is_over = text.reset(seed=seed), plain.reset(seed=seed), False
        while not is_over:
            forced += told["forced"]
            _, *ending, told = text.step("?" if told["forced"] else "Je charge")
            _, *expected, info = plain.step(Move.CHARGE)
            assert ending == expected and info.items() <= told.items() and not told["invalid"]
            is_over = any(ending[1:])
    assert forced


def test_a_reply_without_a_move_is_played_at_random():
    env, moves = gym.make(TEXT, hero=small("always_ready")), []
    for seed in range(200):
        env.reset(seed=seed)
        info = env.step("pass")[4]
        assert info["invalid"]
        moves.append(info["move"])
    assert all(30 < moves.count(move) < 70 for move in Move)


def test_the_text_has_the_opponents_play_and_only_the_powers_in_the_fight():
    named = small("taunt", name=NASTY_NAMES[0], behaviour="def(50%) att(100%)")
    text, _ = gym.make(TEXT, hero=small(), opponent=named).reset(seed=0)
    assert "def(50%) att(100%)" in text and "attack 50%, defend 50%, charge 0%" in text
    assert "- taunt:" in text and "- pistol:" not in text and "script" not in text
    assert THREE_LINES in gym.make(TEXT, opponent_policy=THREE_LINES).reset(seed=0)[0]


def test_what_no_text_could_tell_is_refused():
    with pytest.raises(InputError, match="a chain or a playbook"):
        gym.make(TEXT, opponent_policy=Fixed(1, 0, 0, 0))
    with pytest.raises(InputError, match="a reply is a text"):
        gym.make(TEXT).step(0)


@pytest.mark.parametrize(
    "make",
    [
        partial(gym.make_vec, TEXT, 2, vectorization_mode="async"),
        partial(AsyncVectorEnv, [partial(gym.make, TEXT)] * 2),
        partial(AsyncVectorEnv, [partial(gym.make, TEXT)] * 2, shared_memory=False),
        pytest.param(
            partial(AsyncVectorEnv, [partial(gym.make, TEXT)] * 2, context="spawn"),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_an_async_vector_gives_the_prompts(make):
    def prompts_of(envs):
        with closing(envs):
            first, _ = envs.reset(seed=0)
            assert first in envs.observation_space
            return [first, *(envs.step(("attack", "Move: charge"))[0] for _ in range(40))]

    expected = prompts_of(gym.make_vec(TEXT, 2, vectorization_mode="sync"))
    assert expected[0][1] == gym.make(TEXT).reset(seed=1)[0]
    assert prompts_of(make()) == expected
