"""A user's edits stay, our files are no output's target, and no stale cell is reused."""

import importlib
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from duel_env import InputError, InputWarning, Matchup, load_playbook
from duel_env.common.outputs import spare_runs
from duel_env.skirmish import load_teams
from duel_training import benchmark, export_run, skirmish, train
from duel_training.sweeps import provenance
from support import QUICK, SMALL

pytestmark = pytest.mark.filterwarnings("error:.*edited")


@pytest.fixture(scope="module")
def folders(tmp_path_factory, small_run):
    home = tmp_path_factory.mktemp("stored")
    shutil.copytree(small_run[0], home / "duel")
    skirmish.train(steps=1_000, out=home / "skirmish", budget=QUICK.but(fights=500))
    sweep(home / "sweep", "ppo")
    return home


def sweep(out, algo, seeds=1):
    with ThreadPoolExecutor(1) as executor:
        how = {"steps": 500, "out": out, "executor": executor, "budget": QUICK}
        return benchmark({"small": Matchup.of(**SMALL)}, [algo], seeds, **how)


def test_every_file_that_we_write_is_protected(folders):
    files = [path for path in folders.rglob("*") if path.is_file()]
    assert {"curves.csv", "playbook.txt", "teams.json"} <= {path.name for path in files}
    for path in files:
        with pytest.raises(InputError, match="that is a file of the"):
            spare_runs(path)
    assert spare_runs(folders / "sweep" / "mine.csv")


@pytest.mark.parametrize("name", ["playbook.txt", "chain.txt"])
@pytest.mark.parametrize("how", ["export", "resume"])
def test_an_edited_file_of_a_run_is_kept(folders, tmp_path, name, how):
    run = shutil.copytree(folders / "duel", tmp_path / "run")
    (run / name).write_text(edited := "# Mine.\n" + (run / name).read_text())
    with pytest.warns(InputWarning, match=f"the new one is {name[:-4]}-2.txt"):
        if how == "export":
            results = export_run(run, lines=1, budget=QUICK)
        else:
            results = train(out=run, resume=True, compare="att(9%) def(100%)", budget=QUICK)
    assert (run / name).read_text() == edited
    ours = run / ("playbook-2.txt" if name == "playbook.txt" else "playbook.txt")
    assert load_playbook(ours) == results.playbook


def test_an_edited_team_file_is_kept_and_an_untouched_file_is_renewed(folders, tmp_path):
    run = shutil.copytree(folders / "skirmish", tmp_path / "run")
    skirmish.export_run(run, seed=1, budget=QUICK.but(fights=500))
    (run / "teams.json").write_text(edited := (run / "teams.json").read_text().replace("pat", "c"))
    with pytest.warns(InputWarning, match="teams-2.json"):
        skirmish.export_run(run, seed=2, budget=QUICK.but(fights=500))
    assert (run / "teams.json").read_text() == edited
    assert load_teams(run / "teams-2.json").name == "patrol" and not (run / "chain-2.txt").exists()


def test_a_second_sweep_returns_what_it_saved(folders, tmp_path):
    out = shutil.copytree(folders / "sweep", tmp_path / "sweep")
    assert [cell.seed for cell in sweep(out, "ppo", [1]).cells] == [0, 1]


@pytest.mark.slow
def test_other_code_runs_a_cell_again(folders, tmp_path, monkeypatch):
    out = shutil.copytree(folders / "sweep", tmp_path / "sweep")
    before = set((out / "cells").iterdir())
    for module in ("provenance", "jobs"):
        monkeypatch.setattr(f"duel_training.sweeps.{module}.code_digest", lambda: "other")
    with pytest.warns(InputWarning, match="earlier"):
        sweep(out, "ppo")
    assert len(set((out / "cells").iterdir()) - before) == len(before)


def test_a_worker_with_other_code_does_no_job(tmp_path, monkeypatch):
    monkeypatch.setattr("duel_training.sweeps.jobs.code_digest", lambda: "other")
    [failure] = sweep(tmp_path / "sweep", "ppo").failures
    assert "another version of duel-env" in failure.error


def test_a_plug_in_is_keyed_on_the_users_modules_that_it_imports(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_algo.py").write_text("import numpy, my_part\ndef run(task): ...\n")
    keys = []
    for text in ("RATE = 1", "RATE = 1", "RATE = 22"):
        (tmp_path / "my_part.py").write_text(text)
        importlib.invalidate_caches()
        keys.append(provenance.made_by("my_algo:run"))
    assert keys[0] == keys[1] != keys[2]
    del sys.modules["my_algo"], sys.modules["my_part"]
