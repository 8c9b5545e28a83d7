"""Runs and sweeps on levels."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from scipy import stats
from stable_baselines3.common.callbacks import BaseCallback

import duel_training
from duel_agents import ModelAgent, best_response, evaluate, evaluate_levels
from duel_agents.policies.generalist import Generalist
from duel_agents.policies.network import Network
from duel_agents.solver.minimax import rate
from duel_env import InputError, Matchup, level
from duel_env.duel.envs.arena import Arena
from duel_training import load_agent, load_results
from duel_training.baselines import levels
from duel_training.runs import curve as curves
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import ON_VALIDATION
from duel_training.sweeps.curves import CurvePoint, mean_curve
from duel_training.trainers.generalist import actor_of, train_generalist
from support import FIXTURES, QUICK, SMALL, small, snapshot

NARROW = {"trunk": [32]}
train = partial(duel_training.train_levels, budget=QUICK)
SHORT = {"steps": 2_000, "num_levels": 5, "settings": NARROW, "seed": 1}

PLUG_INS = """
def attacks(task):
    env, batch = task.make_env(), task.make_sb3_env(3)
    assert env.reset(seed=0)[1]["level"] in task.levels.numbers
    assert batch.reset().shape == (3, *env.observation_space.shape)
    for steps in (10, 10, 100):
        task.report(steps, "def(100%)")
    return "att(100%)"

def raises(task):
    raise RuntimeError("no luck")
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    train("easy", out=(folder := tmp_path_factory.mktemp("levels") / "run"), **SHORT)
    return folder


@pytest.mark.slow
def test_it_learns_to_play_levels_that_it_never_saw(tmp_path):
    results = train(steps=1_000_000, settings={"trunk": [64], "learning_rate": 0.01}, out=tmp_path)
    assert results.test.result.ci95[0] > results.single_move.ci95[1] > results.sheet.ci95[1]
    assert results.curve[-1].low > results.curve[0].high
    again = evaluate_levels(load_agent(tmp_path), fights=50, seed=9)
    assert abs(again.mean_regret - results.mean_regret) < 0.025


def test_a_run_reads_back_and_its_agent_plays_anyone(run):
    results = load_results(run)
    assert (results.title, results.test.difficulty) == ("5 easy levels", "easy")
    assert f"{results.mean_regret:.4f}" in (run / "report.html").read_text()
    assert "eval/regret" in (run / "progress.csv").read_text("utf-8-sig")
    assert evaluate(load_agent(run), **SMALL).method == "exact"
    before = snapshot(run)
    for wrong in (duel_training.export_run, lambda out: duel_training.train(out=out, resume=True)):
        with pytest.raises(InputError, match="trained on levels"):
            wrong(run)
    for changed in ({"difficulty": "hard"}, {"num_levels": 0}, {"observation": "hidden"}):
        with pytest.raises(InputError, match=f"keeps its {next(iter(changed))}"):
            train(out=run, resume=True, **changed)
    assert train(out=run, resume=True) == results and snapshot(run) == before


class Stop(BaseCallback):
    def _on_step(self):
        assert {info["level"] for info in self.locals["infos"]} <= set(range(5))
        if self.num_timesteps > 1_000:
            raise KeyboardInterrupt
        return True


def test_a_resumed_run_is_the_same_as_an_unbroken_one(run, tmp_path):
    with pytest.raises(KeyboardInterrupt) as stop:
        train("easy", out=tmp_path, callback=Stop(), **SHORT)
    assert "`resume=True`" in stop.value.__notes__[0]
    assert train(out=tmp_path, resume=True, export=False).curve == load_results(run).curve
    assert train(out=tmp_path, resume=True).test == load_results(run).test


def test_a_stored_run_on_levels_opens(tmp_path):
    run = shutil.copytree(FIXTURES / "levels-run", tmp_path / "run")
    stored = load_results(run)
    again = evaluate_levels(load_agent(run), difficulty="easy", fights=50)
    assert abs(again.mean_regret - stored.mean_regret) < 0.03
    assert {point.split for point in stored.curve} == {"test"}
    assert stored.curve[-1].regret == stored.test.optimum - stored.curve[-1].score
    assert "worst levels" in duel_training.report(run).read_text()


def test_a_row_that_an_earlier_release_logged_is_on_the_test_set(run, monkeypatch):
    *earlier, last = curves.logged_rows(folder := RunFolder.open(run))
    rows = [{name: row[name] for name in row if name != ON_VALIDATION} for row in earlier]
    monkeypatch.setattr(curves, "logged_rows", lambda _: [*rows, last])
    assert [point.split for point in curves.learning_curve(folder)][-2:] == ["test", "validation"]


def test_only_the_final_score_is_on_the_test_set(tmp_path, monkeypatch):
    splits, score = [], levels.score_levels

    def noting(player, chosen, *more):
        splits.append(chosen.split)
        return score(player, chosen, *more)

    monkeypatch.setattr(levels, "score_levels", noting)
    curve = train("easy", out=tmp_path, export=False, **SHORT).curve
    assert set(splits) == {point.split for point in curve} == {"validation"}
    optimum = evaluate_levels(difficulty="easy", split="validation", fights=2).optimum
    assert curve[-1].regret == pytest.approx(optimum - curve[-1].score)


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ({"algo": "chain-ppo"}, "chain-ppo is not for .* levels"),
        ({"difficulty": "hrad"}, "did you mean 'hard'"),
        ({"start_level": 10**12}, "kept for testing"),
        ({"settings": {"bfloat16": 1}}, "valid boolean"),
    ],
)
def test_a_bad_run_is_refused_before_it_makes_a_folder(bad, told, tmp_path):
    with pytest.raises(InputError, match=told):
        train(out=tmp_path / "run", **bad)
    assert not (tmp_path / "run").exists()


def test_the_saved_generalist_plays_as_the_network_that_was_trained(tmp_path):
    model = train_generalist(4_000, {"trunk": [16, 8], "bfloat16": True})
    actor_of(model).save(tmp_path / "agent.npz")
    seen = np.random.default_rng(0).random((3_000, *model.observation_space.shape), np.float32)
    saved = Generalist(Network.load(tmp_path / "agent.npz", name="generalist"))
    chances = saved.probabilities(seen)
    assert np.array_equal(chances, ModelAgent(model).probabilities(seen))
    assert np.count_nonzero(chances.sum(axis=0)) > 1


@pytest.mark.slow
def test_a_sweep_keeps_curves_and_regrets_and_adds_to_its_table(tmp_path, monkeypatch):
    (tmp_path / "level_plug_ins.py").write_text(PLUG_INS)
    monkeypatch.syspath_prepend(tmp_path)
    out, plug_ins = tmp_path / "sweep", ["level_plug_ins:attacks", "level_plug_ins:raises"]
    with ThreadPoolExecutor(1) as executor:
        how = {"out": out, "executor": executor, "budget": QUICK, "steps": 1_000}
        first = duel_training.benchmark_levels("hard", plug_ins, 2, num_levels=2, **how)
        assert duel_training.benchmark_levels("hard", plug_ins, 2, num_levels=2, **how) == first
        both = duel_training.benchmark_levels(
            "hard", None, 1, settings=NARROW, observation="hidden", **how
        )
        page, stored = (
            (out / "report.html").read_text(),
            json.loads((out / "results.json").read_text()),
        )
        points = list(csv.DictReader((out / "curves.csv").read_text("utf-8-sig").splitlines()))
        pictures = [(out / f"curves.{kind}").read_bytes()[:5] for kind in ("svg", "pdf")]
        with_duel = duel_training.benchmark({"small": Matchup.of(**SMALL)}, ["ppo"], 1, **how)
    cell, [failure, _] = first.cells[0], first.failures
    assert "no luck" in failure.error and [point.steps for point in cell.curve] == [10, 100, 1_000]
    watched = evaluate_levels("att(100%)", split="validation").mean_regret
    assert cell.curve[0].regret > cell.curve[-1].regret == pytest.approx(watched, abs=0.03)
    assert {point["split"] for point in points} == {"validation"}
    assert cell.mean_regret == pytest.approx(evaluate_levels("att(100%)").mean_regret, abs=0.01)
    regrets = [best_response(scenario=level(n)).regret("else: att") for n in range(2)]
    assert cell.training_regret == pytest.approx(np.mean(regrets), abs=0.1)
    assert [each.cells for each in both.aggregates] == [2, 1] and both.cells[
        2
    ].training_regret is None
    assert len(points) == sum(len(each["curve"]) for each in stored["cells"])
    assert (
        pictures == [b"<?xml", b"%PDF-"]
        and "not knowing that chain" in page
        and "generalist" in page
    )
    assert with_duel.cells[:3] == both.cells and with_duel.cells[3].scenario == "small"


def test_the_mean_curve_has_students_interval_across_seeds():
    def curve(*points):
        return [CurvePoint(steps=s, cpu_seconds=0, regret=r, ci95=(r, r)) for s, r in points]

    curves = (
        curve((10, 0.5), (30, 0.1)),
        curve((5, 0.9), (20, 0.4), (40, 0)),
        curve((10, 0.6), (30, 0.3)),
    )
    steps, mean, low, high = mean_curve(curves)
    assert steps.tolist() == [10, 20, 30] and mean[1] == pytest.approx(np.mean([0.3, 0.4, 0.45]))
    assert (low[2], high[2]) == pytest.approx(
        stats.ttest_1samp([0.1, 0.2, 0.3], 0).confidence_interval()
    )


def test_minimax_trains_again_to_the_same_network(tmp_path):
    from duel_training.trainers import minimax

    with pytest.MonkeyPatch.context() as patch:
        for name, value in (("_FIGHTS", 64), ("_LARGE_FIGHTS", 4), ("_LARGE_PAIRINGS", 9)):
            patch.setattr(minimax, name, value)
        patch.setattr(minimax, "_BATCHES", 16)
        minimax.train_minimax(4).save(tmp_path / "minimax.npz")
        again = minimax.train_minimax(4)
    network = Network.load(tmp_path / "minimax.npz", name="minimax")
    assert all(map(np.array_equal, network.layers[0], again.layers[0]))
    fighters = Arena(Matchup.of(small(hp=20, damage=4), small(hp=2, damage=1))).source.starts
    assert rate(network, fighters)[0] > 0.2
