import multiprocessing
import pickle
import sys
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from duel_env import InputError
from duel_env.common.splitting import split_rows

GAMES = ["duel_env:Duel-v0", "duel_env:DuelLevels-v0", "duel_env:Skirmish-v0"]


def play(envs, steps=25):
    generator, seen = np.random.default_rng(0), [envs.reset(seed=3)]
    for _ in range(steps):
        masks = envs.action_masks()
        seen.append(envs.step((generator.random(masks.shape) * masks).argmax(axis=1)))
    return seen


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("game", GAMES)
def test_any_number_of_threads_gives_the_same_results(game, mode):
    one, three = (gym.make_vec(game, 1_601, autoreset_mode=mode, num_threads=n) for n in (1, 3))
    three = pickle.loads(pickle.dumps(three))
    assert three.num_threads == 3 and data_equivalence(play(one), play(three), exact=True)


def test_the_parts_cover_each_row_once_on_threads_of_their_own():
    parts = []
    split_rows(lambda *ends: parts.append((*ends, threading.get_ident())), 2_000, 3)
    firsts, lasts, threads = zip(*sorted(parts), strict=True)
    assert (0, *lasts) == (*firsts, 2_000) and len(set(threads)) == 3


def test_an_error_in_a_helper_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        split_rows(lambda first, _: first and 1 / 0, 2_000, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_steps_on_threads_of_its_own():
    play(envs := gym.make_vec(GAMES[0], 2_048, num_threads=2), 1)
    child = multiprocessing.get_context("fork").Process(target=play, args=(envs, 1), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", None])
def test_a_bad_number_of_threads_is_refused(count):
    with pytest.raises(InputError, match="num_threads"):
        gym.make_vec(GAMES[0], 2, num_threads=count)
