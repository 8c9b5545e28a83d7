from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from stable_baselines3 import PPO

import duel_training
from duel_agents import ModelAgent, evaluate_exploitability, exploitability, tabulate
from duel_env import InputError, InputWarning, Matchup
from duel_env.duel.levels import Levels
from duel_env.duel.masks import masks_of
from duel_training import benchmark_levels, load_agent, load_benchmark, load_results, report_of
from duel_training.learning.learner import Learner
from duel_training.problems.self_play import LevelSelfPlay
from support import QUICK, SMALL, SMALLEST_LEVELS, Fixed

pytestmark = pytest.mark.usefixtures("two_test_levels", "short_curves")
train = partial(duel_training.train, self_play=True, exploiters=False, budget=QUICK, **SMALL)
train_levels = partial(duel_training.train_levels, budget=QUICK)
TINY = {"steps": 200, "settings": {"trunk": [8]}}


@pytest.mark.slow
def test_two_seats_learn_to_be_hard_to_exploit_with_no_solver(tmp_path):
    cramped = QUICK.but(memory_mb=0.001)
    results = train(steps=400_000, exploiters=None, budget=cramped, out=tmp_path)
    assert results.exploitability is None and results.robust_chain.exploitability is None
    agent, where = load_agent(tmp_path), Matchup.of(**SMALL)
    ours, even = (evaluate_exploitability(a, levels=where) for a in (agent, Fixed(*[0.25] * 4)))
    assert ours.mean_exploitability < even.mean_exploitability / 2

    seen = tabulate(observation="full", **SMALL).observations
    agent.model.save(tmp_path / "model")
    odds = ModelAgent(PPO.load(tmp_path / "model")).probabilities(seen)
    assert np.array_equal(odds, agent.probabilities(seen)) and not odds[~masks_of(seen)].any()


@pytest.mark.slow
@pytest.mark.parametrize("algo", ["ppo", "a2c"])
def test_a_run_on_a_matchup_ends_beside_the_robust_chain(algo, tmp_path):
    results = train(algo=algo, out=tmp_path, **TINY)
    robust = results.robust_chain
    assert results.exploitability == pytest.approx(exploitability(load_agent(tmp_path)))
    assert robust.exploitability == pytest.approx(exploitability(robust.chain, **SMALL))
    assert f"    {robust.chain}" in str(report_of(load_results(tmp_path)))
    assert duel_training.export_run(tmp_path, budget=QUICK).robust_chain == robust


def test_the_magnet_holds_the_policy_back():
    def drift(kl_coef):
        settings = {"trunk": [16], "kl_coef": kl_coef, "magnet_interval": 999, "ent_coef": 0.0}
        problem = LevelSelfPlay.of(Levels("easy"), "relative", QUICK)
        learner = Learner.new(problem, algo="ppo", steps=40_000, overrides=settings)
        seen = problem.make_env(64).reset(seed=0)[0]
        before = ModelAgent(learner.agent).probabilities(seen)
        learner.learn()
        returns = learner.agent.rollout_buffer.returns.reshape(-1, 2)
        assert returns.any() and np.array_equal(returns[:, 0], -returns[:, 1])
        return np.abs(ModelAgent(learner.agent).probabilities(seen) - before).mean()

    assert drift(5.0) < drift(0.0) / 2


def test_a_run_on_levels_ends_with_its_exploitability(tmp_path):
    learned = train_levels(self_play=True, out=tmp_path, export=False, **TINY)
    results = train_levels(out=tmp_path, resume=True)
    assert results == load_results(tmp_path)
    assert results.test == evaluate_exploitability(load_agent(tmp_path))
    assert [each.level for each in results.test.levels] == SMALLEST_LEVELS
    for found in (learned, results):
        assert found.to_json()["mean_exploitability"] == pytest.approx(results.mean_exploitability)
    told = str(report_of(results))
    assert "mean discounted exploitability" in told and "undiscounted" not in told
    assert "samples its moves" in told and report_of(results).html().count("<img") == 2


def test_a_run_does_not_turn_into_self_play(tmp_path):
    train_levels("easy", out=tmp_path, export=False, **TINY)
    with pytest.raises(InputError, match="keeps its self_play"):
        train_levels(self_play=True, out=tmp_path, resume=True)


def even_odds(task):
    assert task.self_play and task.make_env().possible_agents == ["player_0", "player_1"]
    assert task.make_vec_env(4).seats == task.make_sb3_env(4).get_attr("seats")[0] == 2
    return Fixed(*[0.25] * 4)


@pytest.mark.slow
def test_the_benchmark_measures_exploitability(tmp_path, monkeypatch):
    (tmp_path / "plays_evenly.py").write_text(f"from {__name__} import even_odds")
    monkeypatch.syspath_prepend(tmp_path)
    with ThreadPoolExecutor(1) as pool:
        sweep = partial(
            benchmark_levels, seeds=1, out=tmp_path / "out", executor=pool, budget=QUICK, **TINY
        )
        found = sweep(algorithms=["ppo", "plays_evenly:even_odds"], self_play=True)
        assert not found.failures and found == load_benchmark(tmp_path / "out")
        ours, even = found.cells
        expected = evaluate_exploitability(Fixed(*[0.25] * 4)).mean_exploitability
        assert even.mean_exploitability == pytest.approx(expected) and even.mean_regret is None
        assert found.references[0].baselines["even odds"].agent_score == pytest.approx(
            0.5 - expected
        )
        assert found.to_json()["mean_exploitability"] == min(ours.regret, even.regret)
        assert ours.curve[-1].regret == ours.mean_exploitability and len(ours.curve) > 2
        told = str(report_of(found))
        assert f"{expected:.4f}" in told and "regret" not in told and "simulated" not in told
        assert "uniform random policy" in told and "discounted exploitability" in told
        with pytest.warns(InputWarning, match="self-play"):
            assert sweep("easy").mean_exploitability is None
