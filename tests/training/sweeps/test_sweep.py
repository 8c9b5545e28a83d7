import csv
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import duel_training
from duel_agents import best_response, evaluate, skirmish
from duel_agents.reports.blocks import Table
from duel_env import InputError, InputWarning, Matchup
from duel_env.skirmish import scenarios
from duel_training import load_benchmark, report_of
from support import QUICK, SMALL

benchmark = partial(duel_training.benchmark, budget=QUICK)

SCENARIOS = {"=small": Matchup.of(**SMALL)}

PLUG_INS = """
import os, pathlib, time
import duel_agents

def perfect(task):
    task.report(10, "def(100%)")
    task.report(20, agent := duel_agents.best_response(scenario=task.matchup))
    return agent

def learner(task):
    from duel_training.sweeps.tasks import run_built_in
    return run_built_in("ppo", task)

class Remembering:
    def predict(self, observation, state, episode_start):
        return [0] * len(observation), state

def remembers(task):
    return Remembering()

def scripted(task):
    return f"att({task.settings.get('attack', 50)}%) charge(100%)"

def counted(task):
    with open(os.environ["VICTIM_NOTE"], "a") as note:
        note.write(f"{task.seed} ")
    return "att(100%)"

def batched(task):
    envs = task.make_vec_env(5, autoreset_mode="SameStep")
    assert envs.reset(seed=task.seed)[0].shape == (5, *task.make_env().observation_space.shape)
    return "att(100%)" if task.teams is None else lambda _, mask: int(mask.argmax())

def raises(task):
    raise RuntimeError("no luck")

def dies(task):
    os._exit(1)

def waits_to_be_killed(task):
    note = pathlib.Path(os.environ["VICTIM_NOTE"])
    if not note.exists():
        note.write_text(f"{os.getpid()}\\n")
        time.sleep(120)
    return learner(task)
"""


@pytest.fixture(scope="module")
def plug_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-ins")
    (folder / "my_algorithms.py").write_text(PLUG_INS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield


def sweep(out, *names, **how):
    algorithms = [f"my_algorithms:{name}" for name in names]
    return benchmark(SCENARIOS, algorithms, 2, steps=1_000, out=out, **how)


def scores(result):
    return [
        (cell.seed, cell.agent_score, cell.chain, cell.steps_to_target) for cell in result.cells
    ]


@pytest.fixture(scope="module")
def on_one_process(tmp_path_factory, plug_ins):
    return sweep(tmp_path_factory.mktemp("one"), "learner", workers=1)


@pytest.mark.slow
def test_the_tables_show_playbooks_and_keep_the_chain_gap_for_programs(on_one_process):
    [reference], cell = on_one_process.references, on_one_process.cells[0]
    best = best_response(**SMALL).score
    assert cell.playbook_regret == pytest.approx(best - evaluate(cell.playbook, **SMALL).score)
    chain, playbook = (reference.baselines[f"best {n} found"] for n in ("chain", "playbook"))
    assert playbook.agent_score == evaluate(playbook.playbook, **SMALL).score
    assert chain.agent_score < playbook.agent_score <= best
    players, agents, _ = (b for b in report_of(on_one_process).blocks if isinstance(b, Table))
    assert "playbook's regret" in agents.header and "chain gap" not in agents.header
    assert players.rows[2][:5] == [
        "best playbook found",
        "-",
        f"{playbook.agent_score:.4f}",
        "exact",
        f"{best - playbook.agent_score:.4f}",
    ]
    found = on_one_process.to_json()
    assert found["cells"][0]["chain_gap"] == chain.agent_score - cell.chain_score
    assert {"chain_gap", "playbook_regret"} < found["aggregates"][0].keys()


@pytest.mark.slow
def test_failures_lose_nothing_and_two_processes_agree_with_one(tmp_path, on_one_process):
    result = sweep(tmp_path, "learner", "raises", "dies", workers=2)
    assert scores(result) == scores(on_one_process) and len(result.cells) == 2
    errors = [failure.error.split(":")[0] for failure in result.failures]
    assert errors == ["RuntimeError"] * 2 + ["BrokenProcessPool"] * 2
    assert "no luck" in (tmp_path / "report.html").read_text()
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines()))
    stored = json.loads((tmp_path / "results.json").read_text())
    assert [float(row["regret"]) for row in rows] == [cell["regret"] for cell in stored["cells"]]
    assert rows[0]["scenario"] == "'=small"


def test_scores_costs_and_resuming(tmp_path, plug_ins):
    class Counting(ThreadPoolExecutor):
        jobs = 0

        def submit(self, *arguments):
            self.jobs += 1
            return super().submit(*arguments)

    with Counting(1) as executor:
        first = sweep(tmp_path, "perfect", executor=executor)
        assert (sweep(tmp_path, "perfect", executor=executor), executor.jobs) == (first, 3)
        built_in = benchmark(SCENARIOS, ["ppo"], 1, steps=60_000, out=tmp_path, executor=executor)
        assert executor.jobs == 4
    [reference], cell = first.references, first.cells[0]
    assert (reference.baselines["sheet's chain"].agent_score, reference.optimum) == (
        evaluate(**SMALL).score,
        best_response(**SMALL).score,
    )
    assert cell.regret == pytest.approx(0, abs=1e-8) and cell.steps_to_target == 20
    assert [point.steps for point in cell.curve] == [10, 20, 1_000]
    assert cell.curve[0].ci95[0] > 0.1 and cell.curve[-1].ci95 == (cell.regret, cell.regret)
    assert 0 < built_in.cells[0].cpu_seconds_to_target < built_in.cells[0].cpu_seconds


def test_bad_sweeps_are_refused_before_any_work(tmp_path):
    for arguments, told in (
        ({"algorithms": ["pop"]}, "did you mean 'ppo'"),
        ({"algorithms": ["no_such_module:f"]}, "cannot load"),
        ({"scenarios": ["first duel"]}, "did you mean 'first-duel'"),
        ({"scenarios": Matchup.of(**SMALL)}, "needs a name"),
        ({"seeds": 0}, "seeds"),
    ):
        with pytest.raises(InputError, match=told):
            benchmark(out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def wait_for(path, ending):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_text().rstrip(" ").endswith(ending)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return path.read_text()


@pytest.fixture
def cluster(tmp_path):
    """`cluster(n)` starts a scheduler and `n` workers on loopback: its address, and them."""

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"VICTIM_NOTE": str(note)}
        folder = tmp_path / f"machine-{len(processes)}"  # Each has a disk of its own.
        folder.mkdir()
        processes.append(
            subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        )

    def with_workers(count):
        start("scheduler", "--port", "0", "--scheduler-file", str(about))
        address = json.loads(wait_for(about, "}"))["address"]
        for _ in range(count):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        return address, processes[1:]

    note, about, processes = tmp_path / "victim", tmp_path / "scheduler.json", []
    yield with_workers
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_dask_gives_the_same_scores_when_a_worker_is_killed(tmp_path, on_one_process, cluster):
    address, workers = cluster(2)
    with ThreadPoolExecutor(1) as background:
        running = background.submit(sweep, tmp_path / "out", "waits_to_be_killed", cluster=address)
        victim = int(wait_for(tmp_path / "victim", "\n"))
        [worker] = [process for process in workers if process.pid == victim]
        worker.send_signal(signal.SIGKILL)
        result = running.result(timeout=200)
    assert scores(result) == scores(on_one_process) and not result.failures


@pytest.mark.slow
def test_on_dask_a_deadly_cell_fails_alone_and_none_runs_twice(tmp_path, plug_ins, cluster):
    algorithms = [f"my_algorithms:{name}" for name in ("counted", "dies", "scripted")]
    result = benchmark(SCENARIOS, algorithms, 1, out=tmp_path / "out", cluster=cluster(3)[0])
    assert [cell.algo for cell in result.cells] == algorithms[::2]
    assert [each.error for each in result.failures] == ["KilledWorker: 2 workers died under it"]
    assert (tmp_path / "victim").read_text() == "0 "


@pytest.mark.slow
def test_variants_are_labelled_and_a_rerun_replaces_none(tmp_path, plug_ins):
    def stored(name="results.json"):
        cells = json.loads((tmp_path / name).read_text())["cells"]
        return {(cell["label"], cell["settings"]["attack"], cell["agent_score"]) for cell in cells}

    def expected(*percents):
        scores = {n: evaluate(f"att({n}%) charge(100%)", **SMALL).score for n in percents}
        return {(f"my_algorithms:scripted attack={n}", n, score) for n, score in scores.items()}

    with ThreadPoolExecutor(1) as executor:
        first = sweep(
            tmp_path, "scripted", settings=[{"attack": 20}, {"attack": 90}], executor=executor
        )
        assert [each.cells for each in first.aggregates] == [2, 2] and stored() == expected(20, 90)
        sweep(tmp_path, "scripted", settings={"attack": 5}, executor=executor)
        assert (
            stored() == expected(5, 20, 90)
            and "attack=90" in (tmp_path / "results.csv").read_text()
        )
        basic = {"settings": {"attack": 5}, "observation": "basic", "executor": executor}
        both = sweep(tmp_path, "scripted", **basic)
        assert len(both.aggregates) == 4 and "attack=5, basic" in str(report_of(both))
        other = {"=small": Matchup.of(**SMALL).swapped()}
        with pytest.warns(InputWarning, match="earlier.*other heroes"):
            benchmark(other, ["my_algorithms:scripted"], 1, out=tmp_path, **basic)
    assert (len(stored()), stored("earlier/1-results.json")) == (1, expected(5, 20, 90))


@pytest.mark.slow
def test_an_agent_with_memory_is_simulated_and_marked(tmp_path, plug_ins):
    with ThreadPoolExecutor(1) as executor:
        result = sweep(tmp_path, "remembers", executor=executor)
    low, high = result.cells[0].ci95
    assert low - 0.005 < evaluate("att(100%)", **SMALL).score < high + 0.005
    page = (tmp_path / "report.html").read_text()
    assert "(simulated)" in page and "score is exact" not in page


@pytest.mark.slow
def test_a_skirmish_is_swept_on_its_scores_with_its_own_algorithm(tmp_path):
    with ThreadPoolExecutor(1) as executor:
        how = {
            "steps": 2_000,
            "out": tmp_path,
            "executor": executor,
            "budget": QUICK.but(fights=2_000),
        }
        result = benchmark(["patrol"], None, 2, **how)
        with pytest.raises(InputError, match="ppo is not for"):
            benchmark(["patrol"], ["ppo"], 1, **how)
    [reference], [aggregate], cell = result.references, result.aggregates, result.cells[0]
    assert (cell.algo, cell.regret, reference.optimum) == ("maskable-ppo", None, None)
    assert cell.ci95[0] < cell.agent_score == cell.curve[-1].score < cell.ci95[1]
    assert aggregate.agent_score.iqm == pytest.approx(sum(c.agent_score for c in result.cells) / 2)
    low, high = reference.baselines["sheets' chains"].ci95
    assert low - 0.01 < skirmish.evaluate("patrol").score < high + 0.01
    assert "regret" not in str(report_of(result)) and load_benchmark(tmp_path) == result


@pytest.mark.slow
def test_a_plug_in_gets_a_vector_environment_of_either_game(tmp_path, plug_ins):
    both = SCENARIOS | {"patrol": scenarios()["patrol"]}
    with ThreadPoolExecutor(1) as executor:
        how = {"out": tmp_path, "executor": executor, "budget": QUICK.but(fights=20)}
        result = benchmark(both, ["my_algorithms:batched"], 1, **how)
    assert [cell.scenario for cell in result.cells] == list(both) and not result.failures
