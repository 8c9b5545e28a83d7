"""`label_levels` gives the states that fights reach, with the solver's values for them."""

import runpy
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from duel_agents import OptimalValues, TooLargeError, best_response, evaluate_levels, label_levels
from duel_env import InputError, Matchup, level
from support import ROOT, SMALL, TINY, hero, small

# Whatever it does, the Giant wins: so all its moves are tied.
SURE_WIN = Matchup.of(small(name="Giant"), small(name="Moth", hp=1, behaviour="def(100%)"))


def in_the_environment(number, observation, fights=400):
    """The labels of the observations that random play meets in `OptimalValues`."""
    arguments = {"difficulty": TINY, "levels": [number]}
    if observation == "text":
        env = OptimalValues(gym.make("duel_env:DuelText-v0", **arguments))
    else:
        env = OptimalValues(
            gym.make("duel_env:DuelLevels-v0", observation=observation, **arguments)
        )
    generator = np.random.default_rng(0)
    found = {}
    for fight in range(fights):
        seen, info = env.reset(seed=fight)
        is_over = False
        while not is_over:
            found[key_of(seen)] = info["move_scores"], info["best_move"]
            move = int(generator.integers(4))
            reply = ("attack", "defend", "charge", "fireball")[move]
            seen, _, ended, truncated, info = env.step(reply if observation == "text" else move)
            is_over = ended or truncated
    return found


def key_of(observation):
    return observation if isinstance(observation, str) else observation.tobytes()


@pytest.mark.parametrize("observation", ["relative", "full", "hidden", "text"])
def test_rows_are_the_environments_observations_with_their_labels(observation):
    labels = label_levels([3, 8], difficulty=TINY, observation=observation, rows=301)
    assert len(labels) == len(labels.observations) == 301
    assert Counter(labels.levels.tolist()) == {3: 150, 8: 151}
    known = {number: in_the_environment(number, observation) for number in (3, 8)}
    checked = 0
    for row, seen in enumerate(labels.observations):
        expected = known[labels.levels[row]].get(key_of(seen))
        if expected is not None:
            assert labels.move_scores[row] == pytest.approx(expected[0], abs=1e-6)
            assert labels.best_moves[row] == expected[1]
            checked += 1
    assert checked > 150


def test_a_matchups_labels_are_those_of_its_best_response():
    matchup = Matchup.of(**SMALL)
    labels = label_levels([matchup], observation="full", rows=2_000)
    best = best_response(scenario=matchup)
    assert set(labels.levels) == {"Imp against Elf"}
    assert labels.move_scores == pytest.approx(best.move_scores(labels.observations), abs=1e-6)
    assert np.array_equal(labels.best_moves, best.probabilities(labels.observations).argmax(axis=1))
    assert not labels.observations[:, 3].any()  # The hero is never stunned: it has a choice.


def test_fights_mix_good_and_random_play():
    """The `hidden` observation ends with the last moves, and the best play here never charges."""
    brute = small(name="Brute", attack=9, damage=1, max_mana=1, hp=30)
    matchup = Matchup.of(brute, small(name="Dummy", hp=20, behaviour="att(100%)", attack=1))
    labels = label_levels([matchup], observation="hidden", rows=20_000)
    last_moves = labels.observations[:, -10:-6].mean(axis=0)
    assert last_moves.min() > 0.03 and last_moves.max() > 2.5 * last_moves.min()


def test_a_seed_repeats_the_rows_and_another_does_not():
    first, again, other = (
        label_levels(range(3), difficulty=TINY, rows=200, seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first.observations, again.observations)
    assert not np.array_equal(first.observations, other.observations)
    assert len(set(first.levels[:20].tolist())) == 3


def test_near_ties_can_be_left_out_and_other_levels_make_up_the_rows():
    contested = Matchup.of(**SMALL)
    everything = label_levels([contested, SURE_WIN], rows=1_000)
    assert (np.ptp(everything.move_scores, axis=1) < 0.02).mean() >= 0.5
    labels = label_levels([contested, SURE_WIN], rows=1_000, min_spread=0.02)
    assert len(labels) == 1_000 and np.ptp(labels.move_scores, axis=1).min() > 0.02 - 1e-6
    assert set(labels.levels) == {str(contested)}
    with pytest.raises(InputError, match="hardly any state"):
        label_levels([SURE_WIN], rows=1_000, min_spread=0.02)


def test_fewer_rows_than_levels_and_house_rules():
    assert len(label_levels(range(5), difficulty=TINY, rows=2)) == 2
    mixed = label_levels([0, SURE_WIN], difficulty=TINY, rows=4)
    assert np.unique(mixed.levels).tolist() == ["0", "Giant against Moth"]
    rules = {"armour_rounding": "up"}
    labels = label_levels([3], difficulty=TINY, observation="full", rows=200, rules=rules)
    best = best_response(scenario=level(3, TINY, rules))
    assert labels.move_scores == pytest.approx(best.move_scores(labels.observations), abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"levels": None}, "name the levels"),
        ({"levels": "easy"}, "are the difficulty"),
        ({"rows": 0}, "rows"),
        ({"rows": 10**9}, "rows"),
        ({"observation": "txt"}, "did you mean 'text'"),
        ({"min_spread": 5}, "min_spread"),
        ({"min_spread": float("nan")}, "min_spread"),
    ],
)
def test_bad_arguments_are_refused(arguments, told):
    with pytest.raises(InputError, match=told):
        label_levels(**{"levels": [0]} | arguments)


def test_heroes_that_are_too_large_are_refused_before_any_is_solved():
    giant = hero(hp=5_000, max_mana=300)
    with pytest.raises(TooLargeError):
        label_levels([0, Matchup.of(giant, giant)])


@pytest.mark.slow
def test_the_cloning_example_learns_from_the_labels():
    clone = runpy.run_path(str(ROOT / "examples" / "clone_labels.py"))["clone"]
    agent = clone(levels=range(30), rows=30_000, difficulty=TINY)
    how = {"difficulty": TINY, "levels": range(30), "fights": 300}
    assert evaluate_levels(agent, **how).mean_regret < evaluate_levels(**how).mean_regret / 10


def test_the_language_model_examples_reward_is_the_exact_score_and_less_if_invalid():
    reward = runpy.run_path(str(ROOT / "examples" / "grpo.py"))["exact_reward"]
    replies = [[{"role": "assistant", "content": text}] for text in ("Defend.", "charge", "Hmm")]
    rewards = reward(completions=replies, move_scores=[[0.5, 0.7, 0.2, 0.4]] * 3, prompts=[])
    assert rewards == pytest.approx([0.7, 0.2, 0.1])
