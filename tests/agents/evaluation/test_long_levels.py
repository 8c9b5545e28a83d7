"""Levels of one's own are scored, and learned, on whole fights."""

import pytest

from duel_agents import Budget, evaluate_levels, evaluate_text
from duel_env import InputError, level
from duel_env.duel.levels import Levels
from duel_training.problems.levels import LevelProblem
from support import Fixed

_SLOW = {"damage": 1, "armour": 1, "max_mana": 1, "mana_speed": 1, "powers": 0}
# The hero needs 600 blows, and can hardly lose.
LONG = {
    "hero": _SLOW | {"hp": 800, "attack": 50},
    "opponent": _SLOW | {"hp": 600, "attack": 1},
}
TURNS = 18 * (800 + 600)


@pytest.mark.slow
@pytest.mark.parametrize("where", [{"difficulty": LONG, "levels": [0]}, {"levels": level(0, LONG)}])
def test_a_level_that_outlasts_500_turns_is_scored_on_whole_fights(where):
    scores = evaluate_levels(Fixed(1, 0, 0, 0), fights=20, **where)
    assert scores.max_turns == TURNS
    assert scores.result.mean_turns > 500 and scores.result.score == 1
    assert scores.mean_regret == pytest.approx(0, abs=1e-3)
    with pytest.raises(InputError, match="fixed limit of 25,200 turns"):
        evaluate_levels(budget=Budget(max_turns=500), **where)


@pytest.mark.slow
def test_a_text_agent_plays_it_to_the_end():
    scores = evaluate_text(lambda _: "attack", LONG, levels=[0])
    assert scores.calls > 500 and scores.result.score == 1


def test_training_takes_the_same_horizon():
    problem = LevelProblem.of(Levels.of(LONG), "relative", Budget())
    assert problem.make_env(2).max_turns == TURNS
    assert problem.fight_length() > 500
    assert LevelProblem.of(Levels(), "relative", Budget()).make_env(2).max_turns == 500
