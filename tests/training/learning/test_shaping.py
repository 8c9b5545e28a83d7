"""A default recipe aims at the score: delaying a loss never pays, and a draw is still found."""

from dataclasses import replace

import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback

from duel_agents import best_chain, evaluate
from duel_env import Hero, Matchup, load_heroes
from duel_env.skirmish import scenarios
from duel_training import load_agent, train
from duel_training.learning.learner import Learner
from duel_training.learning.recipes import DUEL_RECIPES, LEVEL_RECIPES, SKIRMISH_RECIPES
from duel_training.learning.shaping import Shaping
from duel_training.problems.duel import DuelProblem
from duel_training.problems.skirmish import SkirmishProblem
from support import CASES, QUICK, ROOT, SMALL

LEAGUE = load_heroes(ROOT / "examples" / "league.csv")
LARGE = DuelProblem.of(Matchup.of(LEAGUE["Givre"], LEAGUE["Égide"]), "basic", QUICK)
# On short fights A2C keeps a plain discount, which cannot add up to much there.
RECIPES = [
    *(recipes[algo] for recipes in (DUEL_RECIPES, LEVEL_RECIPES) for algo in ("ppo", "dqn")),
    *SKIRMISH_RECIPES.values(),
]
DUELIST = "att(60%) def(15%) charge(40%) boule(50%)"
# No blow gets through the Wall's defence, and it loses nearly every open fight.
WALL = {
    "hero": Hero("Wall", 16, 3, 2, 12, 6, 2, "att(50%) def(100%)"),
    "opponent": Hero("Ogre", 30, 9, 4, 3, 10, 5, "att(40%) charge(50%) def(30%) boule(50%)"),
}


def worth_after(turns, reward, settings):
    """The value of a fight that is sure to end with that reward, after so many turns of waiting."""
    shaping = Shaping.of(settings, share_left=0)
    value = reward
    for _ in range(turns):
        value = settings["gamma"] * value - shaping.turn_cost - shaping.cost_of_waiting(value)
    return value


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.algorithm.__name__)
def test_a_late_loss_costs_as_much_as_an_early_one(recipe):
    assert worth_after(300, -1, recipe.settings) == pytest.approx(-1)


@pytest.mark.parametrize("algo", DUEL_RECIPES)
def test_on_large_heroes_that_holds_for_every_algorithm(algo):
    assert worth_after(300, -1, LARGE.recipe(algo).settings) == pytest.approx(-1)


@pytest.mark.parametrize("algo", ["ppo", "a2c", "dqn"])
def test_a_winning_agent_has_a_reason_to_finish(algo):
    assert 0 < worth_after(50, 1, DUEL_RECIPES[algo].settings) < 0.95


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hero", "opponent", "chain_score"),
    [
        ("xX_Ombre_Xx", "Le Colosse", 0.880),
        ("Givre", "Égide", 0.523),
        ("Le Colosse", "Égide", 0.251),
    ],
)
def test_a_default_agent_beats_its_exported_chain(hero, opponent, chain_score, tmp_path):
    results = train(hero=hero, opponent=opponent, heroes=LEAGUE, seed=1, out=tmp_path)
    assert results.chain_score > chain_score - 0.01
    assert results.agent_score > results.chain_score + 0.03


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hero", "opponent", "least"),
    [
        (
            Hero("Turtle", 610, 31, 24, 22, 130, 26, "def(75%) att(100%)"),
            Hero("Duelist", 430, 62, 37, 4, 110, 27, DUELIST, ["critical_hits"]),
            0.01,
        ),
        (*load_heroes(CASES / "no-chain-wins.csv").values(), 0.3),
    ],
    ids=["thick armour", "healer"],
)
def test_a_hero_that_could_last_long_learns_to_win_instead(hero, opponent, least, tmp_path):
    where = {"hero": hero, "opponent": opponent}
    train(out=tmp_path, export=False, **where)
    score = evaluate(load_agent(tmp_path), fights=10_000)
    assert score.win > best_chain(counters=False, **where).score + least


def test_a_hero_that_can_only_hold_out_learns_to(tmp_path):
    train(steps=300_000, out=tmp_path, export=False, budget=QUICK, **WALL)
    assert evaluate(load_agent(tmp_path), method="simulate", fights=100).score > 0.48


def test_a_slow_loss_is_not_taken_for_holding_out():
    tank, mage = load_heroes(CASES / "stall-loses.csv").values()
    problem = DuelProblem.of(Matchup.of(tank, mage), "basic", QUICK)
    assert problem.recipe("ppo").settings["gamma"] == 1


def test_learning_gets_the_shaped_rewards_and_the_log_the_games_own(tmp_path):
    episodes = []

    def note(local, _):
        episodes.extend(info["episode"]["r"] for info in local["infos"] if "episode" in info)
        rollouts.append(local["rollout_buffer"].rewards.copy())
        return True

    rollouts = []
    train(steps=20_000, out=tmp_path, export=False, callback=note, **SMALL)
    assert set(episodes) <= {-1, 0, 1}
    first, last = np.ravel(rollouts[:50]), np.ravel(rollouts[-50:])
    assert first.max() > 1.2 and 1 <= last.max() < 1.1  # The last blow earns a fading bonus.
    assert ((last > -0.005) & (last < 0)).any()  # Only the win discount takes so little.


def truncations(problem):
    """How often SB3 is told to add a value for the rest of a fight."""
    learner = Learner.new(problem, steps=2_000)
    told = []

    class Count(BaseCallback):
        def _on_step(self):
            told.extend(info.get("TimeLimit.truncated", False) for info in self.locals["infos"])
            return True

    learner.learn(callbacks=[Count()])
    return sum(told)


def test_the_users_limit_on_turns_is_learned_as_a_draw():
    limited = DuelProblem.of(Matchup.of(**SMALL), "basic", QUICK.but(max_turns=3))
    assert truncations(limited) == 0
    limited.limit_is_draw = False
    assert truncations(limited) > 100
    assert not DuelProblem.of(Matchup.of(**SMALL), "basic", QUICK).limit_is_draw


def test_so_is_a_limit_on_the_rounds_of_a_skirmish():
    teams = scenarios()["patrol"]
    assert truncations(SkirmishProblem(replace(teams, max_rounds=1), QUICK)) == 0
    assert not SkirmishProblem(teams, QUICK).limit_is_draw
