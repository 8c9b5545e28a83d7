"""A player that answers one observation in two ways is never called exact."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

from duel_agents import FunctionAgent, best_response, evaluate, exploitability, tabulate
from duel_env import InputError
from support import SMALL, sampling_error

EVEN = "att(25%) def(33.3333%) charge(50%) boule(100%)"


class OneDrawForAll:
    observation = "basic"
    generator = np.random.default_rng(0)

    def probabilities(self, observations):
        return np.tile(np.eye(4)[self.generator.integers(4)], (len(observations), 1))


def random_function():
    generator = np.random.default_rng(0)
    return lambda seen: generator.integers(4)


@pytest.mark.slow
@pytest.mark.parametrize("make", [random_function, OneDrawForAll])
def test_random_play_scores_as_the_even_chain_does(make):
    truth, found = evaluate(EVEN, **SMALL).score, evaluate(make(), fights=4_000, **SMALL)
    assert found.method == "simulate" and abs(found.score - truth) < sampling_error(truth, 4_000)


def test_a_function_is_called_for_every_turn_in_their_order():
    lives, moves = [], itertools.cycle([2, 3])
    found = evaluate(lambda seen: lives.append(seen[0]) or next(moves), fights=300, **SMALL)
    turns = round(found.mean_turns * 300)
    assert np.count_nonzero(np.diff(lives[-turns:]) > 0) <= 299 < turns  # Life rises at a restart.


def test_chance_in_states_that_play_seldom_meets_is_noticed_by_the_solver():
    generator = np.random.default_rng(0)

    def nervous(seen):  # It never charges, so only the solver shows it any mana.
        return generator.integers(4) if seen[1] > 0 else 0

    assert evaluate(nervous, fights=100, **SMALL).method == "simulate"


def test_the_solver_refuses_it_in_either_seat():
    best = best_response(**SMALL)
    for solve in (
        lambda agent: evaluate(agent, method="exact", **SMALL),
        lambda agent: best_response(opponent_policy=agent, **SMALL),
        lambda agent: tabulate(opponent_policy=agent, **SMALL),
        lambda agent: exploitability(agent, **SMALL),
        best.regret,
    ):
        with pytest.raises(InputError, match="in two ways, so there is no exact score"):
            solve(random_function())


def test_each_fight_of_an_environment_gets_an_answer_of_its_own():
    env = gym.make_vec("duel_env:Duel-v0", 200, opponent_policy=FunctionAgent(random_function()))
    env.reset(seed=0)
    assert set(env.step(np.zeros(200, int))[4]["opponent_move"]) == {0, 1, 2}


def test_a_function_may_fill_the_same_array_each_time():
    chances = np.zeros(4)

    def wary(seen):
        chances[:2] = seen[5] <= 0.5, seen[5] > 0.5
        return chances

    assert evaluate(wary, **SMALL) == evaluate(lambda seen: int(seen[5] > 0.5), **SMALL)
