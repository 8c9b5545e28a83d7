"""The test sets, regret on levels, and the generalist."""

import subprocess
import sys
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO

import duel_agents
from duel_agents import Budget, Score, best_response, evaluate, evaluate_levels, generalist
from duel_agents.evaluation.levels.baselines import best_single_move
from duel_agents.evaluation.levels.optima import solve_optimum
from duel_agents.evaluation.levels.sets import choose_levels
from duel_agents.policies.generalist import WEIGHTS
from duel_agents.policies.kinds import NotSolvableError
from duel_env import InputError, InputWarning, Move, Playbook, Power, level, roster
from duel_env.duel.hero import STATS
from duel_env.duel.levels import FIRST_TEST_LEVEL
from support import QUICK, SMALL, THREE_LINES, Fixed, level_numbers, sampling_error

HARD = level_numbers("hard")
FEW = HARD[:4]
LEFT_OUT = FIRST_TEST_LEVEL + 199


@pytest.mark.parametrize("difficulty", ["easy", "hard"])
@pytest.mark.parametrize("split", ["test", "validation"])
def test_the_stored_optima_are_the_solvers(difficulty, split):
    optima = choose_levels(difficulty, split=split).optima(Budget())
    assert len(optima) == 200 and min(optima) >= FIRST_TEST_LEVEL
    for number in list(optima)[1::132]:
        assert solve_optimum(level(number, difficulty), Budget()) == pytest.approx(
            optima[number], abs=1e-8
        )


def test_hard_is_hard():
    single = best_single_move(
        hard := choose_levels("hard"), hard.optima(Budget()), 200, 0, Budget()
    )
    assert 0.6 < single.optimum < 0.7 and single.ci95[0] > 0.25


def test_a_level_whose_optimum_the_cut_off_changes_is_left_out():
    with pytest.warns(InputWarning, match=f"level {LEFT_OUT}: 1 left out"):
        scores = evaluate_levels(levels=[LEFT_OUT, HARD[0]], fights=10)
    assert [each.level for each in scores.levels] == [HARD[0]] and LEFT_OUT not in HARD


class AskedPlaybook:
    observation = "full"

    def probabilities(self, observations):
        return Playbook.parse(THREE_LINES).probabilities(observations)


class RememberingPlaybook:
    """Defends for ever if it is not told of each fight's start."""

    observation = "full"

    def predict(self, observation, state, episode_start):
        life = np.where(episode_start, 1, 0 if state is None else state)
        moves = AskedPlaybook().probabilities(observation).argmax(axis=1)
        return np.where(observation[:, 0] <= life, moves, Move.DEFEND), life


@pytest.mark.parametrize("agent", [THREE_LINES, AskedPlaybook(), RememberingPlaybook()])
def test_each_levels_score_is_the_exact_one_however_the_agent_is_asked(agent):
    scores = evaluate_levels(agent, levels=FEW, fights=3_000)
    assert scores.result.fights == 4 * 3_000
    for each, number in zip(scores.levels, FEW, strict=True):
        exact = evaluate(THREE_LINES, scenario=level(number), method="exact").score
        assert each.level == number and abs(each.score - exact) < sampling_error(exact, 3_000)
        assert each.regret == pytest.approx(
            choose_levels("hard").optima(Budget())[number] - each.score
        )


def test_perfect_play_has_no_regret_on_a_level_that_is_solved_on_demand():
    best = best_response(scenario=level(3, "easy"))
    scores = evaluate_levels(best, difficulty="easy", levels=[3], fights=20_000)
    assert scores.optimum == best.score and abs(scores.mean_regret) < sampling_error(
        best.score, 20_000
    )


def test_the_summary_follows_from_the_levels():
    scores = evaluate_levels("att(100%)", fights=50)
    regrets = np.array([each.regret for each in scores.levels])
    assert (scores.mean_regret, scores.median_regret) == pytest.approx(
        (regrets.mean(), np.median(regrets))
    )
    assert [each.regret for each in scores.worst] == sorted(regrets, reverse=True)[:5]
    [row] = (r for r in scores.by_power if (r.power, r.holder) == (Power.PISTOL, "opponent"))
    armed = [Power.PISTOL in level(number).opponents[0].powers for number in HARD]
    assert (row.levels, row.mean_regret) == (sum(armed), pytest.approx(regrets[armed].mean()))
    (low, high), (lowest, highest) = scores.ci95, scores.ci95_all_levels
    assert lowest < low < scores.mean_regret < high < highest
    assert scores == evaluate_levels("else: att", fights=50)  # A Strategist copies neither.


def test_the_interval_covers_the_truth_and_ignores_how_levels_differ():
    generator = np.random.default_rng(0)
    chances, covered, widths = generator.beta(0.4, 0.4, 200), 0, []
    for _ in range(600):
        wins, none = generator.binomial(10, chances), np.zeros(200, int)
        low, high = Score.of_strata(np.column_stack([none, wins, none, 10 - wins, none])).ci95
        covered, widths = covered + (low <= chances.mean() <= high), [*widths, high - low]
    assert 0.93 <= covered / 600 <= 0.98
    assert np.mean(widths) == pytest.approx(
        3.92 * np.sqrt(np.mean(chances * (1 - chances)) / 2_000), rel=0.05
    )


@pytest.mark.parametrize("observation", ["basic", "full", "relative", "hidden"])
def test_a_model_is_given_the_observation_that_it_learned_on(observation):
    model = PPO("MlpPolicy", gym.make("duel_env:DuelLevels-v0", observation=observation), seed=0)
    assert duel_agents.ModelAgent(model).observation == observation
    scores = evaluate_levels(model, levels=FEW, fights=5)
    assert ("not knowing that chain" in " ".join(scores.notes)) == (
        observation in ("basic", "hidden")
    )


def test_a_player_that_sees_the_last_moves_is_simulated():
    echo = duel_agents.FunctionAgent(lambda seen: int(seen[-5:-1].argmax()), "hidden")
    assert evaluate(echo, fights=200, **SMALL).method == "simulate"
    assert evaluate(fights=200, opponent_policy=echo, **SMALL).method == "simulate"
    for solve in (
        lambda: evaluate(echo, method="exact", **SMALL),
        lambda: best_response(opponent_policy=echo, **SMALL),
        lambda: duel_agents.exploitability(echo, **SMALL),
    ):
        with pytest.raises(NotSolvableError, match="sees the last moves"):
            solve()
    with pytest.raises(InputError, match="last moves"):
        duel_agents.tabulate(observation="hidden", **SMALL)


@pytest.mark.parametrize(
    "bad",
    [
        *({"difficulty": "medium"}, {"levels": "hard"}, {"levels": []}, {"levels": [-1]}),
        *({"levels": 5}, {"levels": range(10**9)}, {"fights": 0}, {"seed": -1}),
        {"budget": Budget(max_turns=9)},
    ],
)
def test_bad_arguments_are_refused(bad):
    with pytest.raises(InputError):
        evaluate_levels(Fixed(1, 0, 0, 0), **bad)


@pytest.mark.parametrize(("difficulty", "most"), [("easy", 0.015), ("hard", 0.05)])
def test_the_generalist_is_near_perfect_play(difficulty, most):
    assert 0 < evaluate_levels(generalist(), difficulty=difficulty, fights=100).mean_regret < most


def test_the_generalist_is_small_and_needs_no_learning_library():
    assert WEIGHTS.stat().st_size < 1_000_000
    code = "import sys, duel_agents as a; a.fight(a.generalist()); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
    with pytest.raises(InputError, match='observation="relative"'):
        generalist().probabilities(np.zeros((1, 8)))


def test_the_generalist_plays_either_seat_and_teaches():
    exact = evaluate(generalist(), method="exact", **SMALL).score
    simulated = evaluate(generalist(), method="simulate", fights=20_000, **SMALL).score
    assert (
        abs(simulated - exact) < sampling_error(exact, 20_000) and exact > evaluate(**SMALL).score
    )
    swapped = {"hero": SMALL["opponent"], "opponent": SMALL["hero"]}
    assert evaluate(opponent_policy=generalist(), **swapped).score == pytest.approx(1 - exact)
    assert duel_agents.distill(generalist(), budget=QUICK, **SMALL).score > exact - 0.05


def test_the_generalist_plays_heroes_far_larger_than_any_level():
    squire, apprentice = (
        replace(each, **{s: getattr(each, s) * 1_000 for s in STATS if s != "armour"})
        for each in (roster()["Squire"], roster()["Apprentice"])
    )
    assert evaluate(generalist(), hero=squire, opponent=apprentice, fights=1_000).score > 0.8


def test_a_score_leads_with_the_interval_over_levels():
    found = evaluate_levels(difficulty="easy", fights=50)
    regrets = [each.regret for each in found.levels]
    margin = 1.96 * np.std(regrets, ddof=1) / 200**0.5
    interval = f"{found.mean_regret - margin:.4f} to {found.mean_regret + margin:.4f}"
    assert f"95% confidence interval {interval} for new levels" in str(found)
    assert f"95% confidence interval {interval}" in str(found.report()).splitlines()[0]
    assert sum(each.optimum > 0.99 for each in found.levels) == 126  # As the manual says.
