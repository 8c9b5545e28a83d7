"""What users stored with format 1 opens, whole. The release made these files and figures."""

import json
import shutil
from concurrent.futures import Executor, ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from duel_agents import TableAgent, evaluate, skirmish
from duel_env import InputError, InputWarning, Matchup, load_heroes, load_playbook
from duel_training import (
    benchmark,
    export_run,
    load_agent,
    load_benchmark,
    load_results,
    report_of,
    train,
)
from duel_training.runs.folder import RunFolder
from duel_training.skirmish import export_run as export_teams, load_agent as load_team
from support import FIXTURES, QUICK, SMALL

MODELS = FIXTURES / "models-format-1"


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("duel", 11.993898),
        ("duel-vector", 5.995888),
        ("levels", 22.985107),
        ("levels-vector", 54.765717),
        ("skirmish", 28.777779),
        ("skirmish-vector", 44.654999),
    ],
)
def test_an_environments_spec(name, checksum):
    spec = EnvSpec.from_json((FIXTURES / "specs-format-1" / f"{name}.json").read_text())
    env = gym.make_vec(spec) if "vector" in name else gym.make(spec)
    env.reset(seed=3)
    for action in (2, 0, 1):
        seen = env.step([action] * 3 if "vector" in name else action)[0]
    assert seen.sum() == pytest.approx(checksum, abs=1e-4)


def test_an_sb3_zip_of_a_chain_policy():
    model = PPO.load(MODELS / "chain-policy.zip", device="cpu")
    assert model.policy.distribution == pytest.approx([0.3388, 0.084476, 0.251358, 0.325366], 1e-5)
    assert evaluate(model, greedy=False, **SMALL).score == pytest.approx(0.527035, abs=1e-6)


def test_sb3_zips_of_the_models_of_runs():
    model = PPO.load(MODELS / "duel-run.zip", device="cpu")
    assert evaluate(model, **SMALL).score == pytest.approx(0.903464, abs=1e-6)
    teams = json.loads((FIXTURES / "skirmish-run-format-1" / "run.json").read_text())["skirmish"]
    model = MaskablePPO.load(MODELS / "skirmish-run.zip", device="cpu")
    assert skirmish.evaluate(teams, model, fights=500).score == pytest.approx(0.926)


@pytest.mark.parametrize(
    ("name", "score"), [("best-response", 0.989918595), ("nash-opponent", 0.985606804)]
)
def test_a_saved_solver_agent(name, score):
    """The best response's heroes have every power that adds to a state's stored key."""
    agent = TableAgent.load(FIXTURES / "solver-agents-format-1" / f"{name}.npz")
    assert evaluate(agent).score == pytest.approx(score, abs=1e-8)


@pytest.mark.parametrize("name", ["response", "equilibrium"])
def test_a_saved_agent_of_a_grid(name):
    """Beside each agent are states of its fights, and its scores of the moves when it was saved."""
    folder = FIXTURES / "solver-agents-format-3"
    agent = TableAgent.load(folder / f"{name}.npz")
    with np.load(folder / f"{name}-play.npz") as play:
        assert agent.move_scores(play["states"]) == pytest.approx(play["scores"], abs=1e-5)


def test_a_sweep_opens_whole():
    stored = json.loads((path := FIXTURES / "sweep-format-1" / "results.json").read_text())
    found = load_benchmark(path).to_json()
    for old, new in zip(stored["cells"], found["cells"], strict=True):
        assert old.items() <= new.items()
    [old], [new] = stored["references"], found["references"]
    scores = [new["optimum"], *(each["agent_score"] for each in new["baselines"].values())]
    assert scores == [old["best_response"], old["sheet"], old["best_chain"]]
    assert [a["regret"]["iqm"] for a in found["aggregates"]] == [
        a["regret"]["iqm"] for a in stored["aggregates"]
    ]


def test_its_cells_are_not_reused_by_this_code_and_stay_as_earlier_results(tmp_path):
    copy = shutil.copytree(FIXTURES / "sweep-format-1", tmp_path / "sweep")
    how = {"steps": 2_000, "settings": {"gamma": 0.9}, "executor": Executor()}  # It runs nothing.
    with pytest.raises(NotImplementedError):
        benchmark({"small": Matchup.of(**SMALL)}, ["ppo"], 2, out=copy, **how)
    with ThreadPoolExecutor(1) as how["executor"], pytest.warns(InputWarning, match="earlier"):
        benchmark({"small": Matchup.of(**SMALL)}, ["ppo"], 1, out=copy, budget=QUICK, **how)
    for path in (FIXTURES / "sweep-format-1").rglob("*.*"):
        place = copy / "cells" / path.name
        kept = place if path.parent.name == "cells" else copy / "earlier" / f"1-{path.name}"
        assert kept.read_bytes() == path.read_bytes()


def test_a_run_knows_whether_its_horizon_was_the_default():
    assert RunFolder.open(FIXTURES / "run-format-1").description.plan.user_horizon is None
    assert load_team(FIXTURES / "skirmish-run-format-1").teams.max_rounds is None


@pytest.mark.filterwarnings("error:.*edited")
def test_a_run_with_its_playbook(tmp_path):
    run = shutil.copytree(FIXTURES / "run-playbook-format-1", tmp_path / "run")
    stored, results = json.loads((run / "results.json").read_text()), load_results(run)
    assert results.playbook == load_playbook(run / "playbook.txt")
    assert (str(results.playbook), results.agent_score) == (stored["playbook"], 0.8561)
    assert evaluate(load_agent(run)).score == pytest.approx(results.row("agent (greedy)").exact)
    assert train(out=run, resume=True) == results
    more = train(out=run, resume=True, compare={"new": "def(9%) att(100%)"}, budget=QUICK)
    assert {"mine", "new"} <= {row.label for row in more.rows}


def test_a_sweep_on_levels():
    stored = json.loads((path := FIXTURES / "level-sweep-format-1" / "results.json").read_text())
    found = load_benchmark(path)
    for old, new in zip(stored["cells"], found.cells, strict=True):
        assert (new.mean_regret, new.training_regret) == (
            old["mean_regret"],
            old["training_regret"],
        )
        assert (new.levels.arguments(), new.seed) == (old["levels"], old["seed"])
        assert [p.regret for p in new.curve] == [p["regret"] for p in old["curve"]]
        assert {point.split for point in new.curve} == {"test"}


def test_a_saved_hero_workbook():
    saved = load_heroes(FIXTURES / "workbooks" / "heroes-format-1.xlsx")
    assert saved == load_heroes(FIXTURES.parents[1] / "examples" / "heros.csv")


def test_an_unedited_team_file_of_format_1_is_replaced_and_an_edited_one_kept(tmp_path):
    for name in ("unedited", "edited"):
        shutil.copytree(FIXTURES / "skirmish-run-format-1", tmp_path / name)
    edited = tmp_path / "edited" / "teams.json"
    edited.write_text(edited.read_text().replace('"max_rounds": 100', '"max_rounds": 7'))
    export_teams(tmp_path / "unedited", budget=QUICK)
    with pytest.warns(InputWarning, match="teams.json may have been edited"):
        export_teams(tmp_path / "edited", budget=QUICK)
    assert [path.parent.name for path in tmp_path.glob("*/teams-2.json")] == ["edited"]


def test_stored_runs_and_sweeps_have_reports():
    run = load_results(FIXTURES / "run-playbook-format-1")
    assert str(run.chain) in str(report_of(run))
    sweep = load_benchmark(FIXTURES / "sweep-format-1")
    assert sweep.cells[0].scenario in str(report_of(sweep))
    with pytest.raises(InputError, match="is a run, not a benchmark"):
        load_benchmark(FIXTURES / "run-playbook-format-1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "score"),
    [("self-play-format-1", 0.84014730), ("self-play-alone-format-1", 0.84629418)],
)
def test_a_self_play_run_opens_plays_exports_and_goes_on(name, score, tmp_path):
    run = shutil.copytree(FIXTURES / name, tmp_path / "run")
    stored = load_results(run)
    assert evaluate(load_agent(run)).score == pytest.approx(score, abs=1e-6)
    assert "0.327" in str(report_of(stored)) and train(out=run, resume=True) == stored
    exported = export_run(run, budget=QUICK)
    assert exported.exploitability == stored.exploitability and exported.robust_chain
    for last in (run / "weights.pt", run / "results.json", max((run / "checkpoints").iterdir())):
        last.unlink()
    resumed = train(out=run, resume=True, budget=QUICK)
    assert resumed.steps == stored.steps and resumed.agent_score == pytest.approx(score, abs=0.02)
