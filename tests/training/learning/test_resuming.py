import errno
import json
import shutil
import signal
import subprocess
import time
from functools import partial, reduce
from operator import getitem
from unittest.mock import Mock

import pytest
import torch

import duel_training
from duel_env import InputError, InputWarning
from duel_training import load_agent, skirmish
from duel_training.runs import checkpoints
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import logged_rows
from support import DUEL, FIXTURES, QUICK, SMALL, snapshot

train = partial(duel_training.train, budget=QUICK)


def stop_at_write(patch, count, error):
    """Make the `count`th checkpoint file fail, as Ctrl-C or a full disk would."""
    real, calls = checkpoints.write_file, iter(range(1, 10**6))

    def write(path, content):
        if next(calls) == count:
            raise error
        real(path, content)

    patch.setattr(checkpoints, "write_file", write)


def essence(folder):
    """The weights and the log, without the clock."""
    weights = torch.load(folder / "weights.pt")["policy"]
    rows = logged_rows(RunFolder.open(folder))
    log = [{k: v for k, v in row.items() if k not in ("time/unix", "time/elapsed")} for row in rows]
    lines = (folder / "progress.csv").read_text().count("\n")
    return {name: tensor.tolist() for name, tensor in weights.items()}, json.dumps(log), lines


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trainer", "arguments", "error"),
    [
        (train, SMALL, KeyboardInterrupt()),
        (
            train,
            SMALL | {"algo": "dqn", "settings": {"learning_starts": 99}},
            OSError(errno.ENOSPC, "full"),
        ),
        (train, SMALL | {"self_play": True}, KeyboardInterrupt()),
        (
            train,
            SMALL | {"self_play": True, "exploiters": False, "settings": {"magnet_interval": 7}},
            KeyboardInterrupt(),
        ),
        (partial(skirmish.train, budget=QUICK), {"teams": "patrol"}, KeyboardInterrupt()),
    ],
    ids=["ppo", "dqn", "self-play", "two seats", "skirmish"],
)
def test_a_resumed_run_is_the_same_as_an_unbroken_one(tmp_path, trainer, arguments, error):
    whole = trainer(steps=1_000, seed=5, out=tmp_path / "whole", **arguments)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(type(error)) as caught:
        stop_at_write(patch, 8, error)
        trainer(steps=1_000, seed=5, out=tmp_path / "broken", **arguments)
    assert "`resume=True`" in caught.value.__notes__[0]
    resumed = trainer(out=tmp_path / "broken", resume=True)
    assert resumed.model_dump() == whole.model_dump()
    assert essence(tmp_path / "broken") == essence(tmp_path / "whole")


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    out = tmp_path_factory.mktemp("stopped") / "run"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at_write(patch, 3, KeyboardInterrupt())
        train(steps=3_000, out=out, **SMALL)
    return out


def flip_a_byte(content):
    return content[:20_000] + bytes([content[20_000] ^ 1]) + content[20_001:]


@pytest.mark.parametrize(
    ("file", "damage", "told"),
    [
        ("run.json", lambda content: content[:50], "run.json: the file is damaged"),
        ("run.json", lambda content: content.replace(b'"seed"', b'"sd"'), "seed: Field required"),
        ("run.json", lambda content: content.replace(b'"trunk"', b'"x"'), "settings"),
        ("run.json", lambda content: content.replace(b'"format": 2', b'"format": 3'), "newer"),
        ("checkpoint", lambda content: content[:-10], "damaged"),
        ("checkpoint", flip_a_byte, "damaged"),
    ],
)
def test_a_damaged_or_newer_run_is_refused_and_left_untouched(
    stopped, tmp_path, file, damage, told
):
    copy = shutil.copytree(stopped, tmp_path / "run")
    path = copy / file if file == "run.json" else RunFolder.open(copy).last_checkpoint
    path.write_bytes(damage(path.read_bytes()))
    before = snapshot(copy)
    with pytest.raises(InputError, match=told):
        train(out=copy, resume=True)
    assert snapshot(copy) == before


def test_resuming_refuses_other_arguments_and_an_unfinished_run_loads_with_a_warning(stopped):
    for changed in (
        {"steps": 9},
        {"seed": 1},
        {"algo": "dqn"},
        {"hero": "Monk"},
        {"settings": {"gamma": 0}},
    ):
        with pytest.raises(InputError, match="a run keeps its"):
            train(out=stopped, resume=True, **changed)
    with pytest.warns(InputWarning, match="unfinished"):
        assert 0 < load_agent(stopped).model.num_timesteps < 3_000


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill -9", "Ctrl-C"])
def test_a_real_process_holds_the_lock_and_can_be_stopped(tmp_path, small_duel, how):
    out = tmp_path / "run"
    command = [*DUEL, "train", *map(str, small_duel), "--steps", "100000", "--out", str(out)]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while not list(out.glob("checkpoints/step-*.pt")):
                assert process.poll() is None
                time.sleep(0.02)
            process.send_signal(signal.SIGSTOP)
            with pytest.raises(InputError, match="another process is writing"):
                train(out=out, resume=True)
        finally:
            process.send_signal(how)
            process.send_signal(signal.SIGCONT)
        errors = process.communicate(timeout=60)[1]
    if how == signal.SIGINT:
        assert process.returncode == 130 and "--resume" in errors and "Traceback" not in errors
    assert 100_000 <= train(out=out, resume=True).steps < 105_000
    steps = [row["time/total_timesteps"] for row in logged_rows(RunFolder.open(out))]
    assert steps == sorted(set(steps))


def test_results_belong_to_the_weights(stopped, tmp_path):
    copy = shutil.copytree(stopped, tmp_path / "run")
    with pytest.warns(InputWarning, match="unfinished"):
        early = duel_training.export_run(copy, budget=QUICK)
    assert "unfinished" in early.warnings[0] and duel_training.load_results(copy) == early
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
        patch.setattr(
            "duel_training.trainers.duel.export_duel", Mock(side_effect=KeyboardInterrupt)
        )
        train(out=copy, resume=True)
    assert "`resume=True`" in caught.value.__notes__[0]
    with pytest.raises(InputError, match="no results for its latest weights"):
        duel_training.report(copy)
    assert train(out=copy, resume=True).steps >= 3_000 > early.steps


@pytest.mark.slow
def test_self_play_resumes_in_the_way_that_it_began(tmp_path):
    how = SMALL | {"self_play": True, "steps": 1_000, "budget": QUICK.but(memory_mb=0.01)}
    train(out=tmp_path / "whole", **how)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at_write(patch, 4, KeyboardInterrupt())
        train(out=tmp_path / "broken", **how)
    train(out=tmp_path / "broken", resume=True)
    assert essence(tmp_path / "broken") == essence(tmp_path / "whole")


@pytest.mark.parametrize(
    ("file", "path", "value"),
    [
        ("run.json", ("settings", "n_envs"), "x"),
        ("run.json", ("settings", "trunk"), [-1]),
        ("run.json", ("settings", "gamma"), None),
        ("run.json", ("algo",), "maskable-ppo"),
        ("results.json", ("rows",), []),
        ("results.json", ("rows", 1, "regret"), None),
        ("results.json", ("rows", 1, "result", "fights"), None),
        ("results.json", ("move_maps", 0, "moves"), [[1]]),
        ("results.json", ("landscape", "rest"), 9),
        ("results.json", ("landscape", "fights"), 0),
    ],
)
def test_a_damaged_field_is_named(tmp_path, file, path, value):
    copy = shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    content = json.loads((copy / file).read_text())
    reduce(getitem, path[:-1], content)[path[-1]] = value
    (copy / file).write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"{file}: the file is damaged"):
        train(out=copy, resume=True)
