"""The compile cache, and workers in other processes."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import grimp
import gymnasium as gym
import numpy as np
import pytest

from duel_agents import evaluate
from duel_env.jit.compiling import watched_sources
from support import ROOT

CALLEE = "from duel_env.jit.compiling import inlined\n@inlined\ndef answer():\n    return {}\n"
CALLER = """
from callee import answer
from duel_env.jit.compiling import kernel
@kernel
def ask():
    return answer()
print(ask())
"""


@pytest.fixture
def run(tmp_path):
    """Run a kernel whose helper is in another file: its answer, and whether it compiled."""
    (tmp_path / "caller.py").write_text(CALLER)

    def run(answer, **variables):
        (tmp_path / "callee.py").write_text(CALLEE.format(answer))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return int(done.stdout), "Compiling" in done.stderr

    return run


@pytest.mark.slow
def test_the_cache_follows_a_callee_and_survives_damage(run, tmp_path):
    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]
    [cached] = (tmp_path / "cache").rglob("*.nbc")
    cached.write_bytes(cached.read_bytes()[:-200] + bytes(200))
    assert [run(2), run(2)] == [(2, True), (2, False)]


@pytest.mark.slow
def test_a_kernel_outside_the_engine_follows_the_rules_and_nothing_else(run, tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(ROOT / "duel_env", tmp_path / "duel_env", ignore=ignored)
    assert run(1) == (1, True)
    for name, compiles in (("duel/rendering/narration.py", False), ("duel/engine/wounds.py", True)):
        with (package / name).open("r+") as source:  # Which fails if the file has moved.
            source.read()
            source.write("# A change.\n")
        assert run(1) == (1, compiles)


def test_the_cache_watches_all_that_the_engines_import():
    graph = grimp.build_graph("duel_env", cache_dir=None)
    engines = graph.find_matching_modules("duel_env.*.engine.*")
    imported = engines.union(*map(graph.find_upstream_modules, engines))
    not_compiled = {
        "duel_env.common.arrays",
        *graph.find_upstream_modules("duel_env.jit.compiling"),
    }
    files = {Path(find_spec(name).origin) for name in imported - not_compiled}
    assert len(files) > 20 and files <= set(watched_sources(ROOT / "docs"))


def test_no_writable_cache(run, tmp_path):
    (tmp_path / "__pycache__").write_text("a file, where the folder would go")
    nowhere = str(tmp_path / "__pycache__" / "below")
    assert run(3, NUMBA_CACHE_DIR=nowhere, XDG_CACHE_HOME=nowhere, HOME=nowhere) == (3, True)


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_workers_in_other_processes(context):
    evaluate(method="simulate", fights=1_000)  # The parent has used its threads.
    workers = gym.make_vec("duel_env:Duel-v0", 2, "async", vector_kwargs={"context": context})
    native = gym.make_vec("duel_env:Duel-v0", 2)
    for env in (workers, native):
        env.reset(seed=0)
    for _ in range(30):
        assert np.array_equal(workers.step([2, 0])[0], native.step([2, 0])[0])
    workers.close()


STOPPED_OFTEN = """
from concurrent.futures import CancelledError
from itertools import count

from duel_agents import evaluate
from duel_env.jit import pipeline

calls = count(1)

def stop_now_and_then():
    if next(calls) in (5, 20, 35, 50, 65, 80):
        raise CancelledError

pipeline.check_stop = stop_now_and_then
for stops in count():
    try:
        print(stops, evaluate(method="exact").score)
        break
    except CancelledError:
        pass
"""


@pytest.mark.slow
def test_compiling_that_was_stopped_goes_on_from_there(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", STOPPED_OFTEN]
    stops, score = subprocess.check_output(command, env=environment, timeout=600).split()
    assert int(stops) == 6
    assert float(score) == pytest.approx(0.335884, abs=1e-6)
