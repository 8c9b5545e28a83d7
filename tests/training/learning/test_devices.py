from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from duel_env import InputError, Matchup
from duel_training import benchmark, load_agent, skirmish, train, train_levels
from support import QUICK, SMALL

OTHER = "cpu:0"  # A name that every machine has, and that is not the default.
pytestmark = pytest.mark.usefixtures("short_curves")


@pytest.mark.parametrize("learn", [train, train_levels, skirmish.train])
def test_the_device_reaches_sb3(learn, tmp_path):
    seen = set()

    def note(learning, _):
        seen.add(str(learning["self"].device))
        return False

    learn(steps=300, device=OTHER, out=tmp_path / "run", export=False, callback=note, budget=QUICK)
    assert seen == {OTHER}


@pytest.mark.parametrize("device", ["cuda:99", "gpu", "meta", "", None])
def test_a_missing_device_is_refused_before_anything_is_written(device, tmp_path):
    for call in (train, benchmark):
        with pytest.raises(InputError, match="PyTorch has no device"):
            call(device=device, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_run_whose_tensors_were_on_a_gpu_opens_and_resumes_without_one(tmp_path, monkeypatch):
    def stop(learning, _):
        if learning["self"].num_timesteps > 300:
            raise KeyboardInterrupt
        return True

    with monkeypatch.context() as on_gpu, pytest.raises(KeyboardInterrupt):
        on_gpu.setattr(torch.serialization, "location_tag", lambda _: "cuda:99")
        train(steps=600, out=tmp_path / "run", export=False, callback=stop, **SMALL)
    with pytest.raises(RuntimeError, match="CUDA"):
        torch.load(max((tmp_path / "run" / "checkpoints").iterdir()))
    assert train(out=tmp_path / "run", resume=True, export=False).steps >= 600
    assert load_agent(tmp_path / "run").model.device.type == "cpu"


@pytest.mark.slow
def test_a_sweep_keeps_each_devices_cells_apart(tmp_path, monkeypatch):
    from duel_training.learning import learner

    used, build = [], learner.build_model
    monkeypatch.setattr(
        learner, "build_model", lambda *a: used.append((a[0].algo, a[2])) or build(*a)
    )
    for device in ("cpu", OTHER):
        how = {"steps": 200, "out": tmp_path, "budget": QUICK, "executor": ThreadPoolExecutor(1)}
        result = benchmark({"small": Matchup.of(**SMALL)}, ["ppo"], 1, device=device, **how)
    assert [cell.device for cell in result.cells] == ["cpu", OTHER] and ("ppo", OTHER) in used
