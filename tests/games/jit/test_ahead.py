"""A second process compiles ahead, and never outlives the first or makes it fail."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

REHEARSAL = """
import os, pathlib, time
from duel_env.jit.compiling import kernel

KERNELS = ["rehearsal:ask"]

@kernel
def ask():
    return 42

def rehearse():
    pathlib.Path("child").write_text(f"{os.getpid()}\\n")
    if os.environ["CHILD"] == "fails":
        raise RuntimeError
    if os.environ["CHILD"] == "hangs":
        time.sleep(300)
    ask()
"""
PROGRAM = """
import sys
import rehearsal
from duel_env.jit.ahead import compiling_ahead

with compiling_ahead(rehearsal, workers=int(sys.argv[1])):
    print(rehearsal.ask(), "loaded" if rehearsal.ask.stats.cache_hits else "compiled")
"""
WHAT_IS_LEFT = """
import pkgutil, sys
from duel_env.jit.compiling import is_on_disk

rehearsal = pkgutil.resolve_name(sys.argv[1])
rehearsal.rehearse()
print([name for name in rehearsal.KERNELS if not is_on_disk(pkgutil.resolve_name(name))])
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "rehearsal.py").write_text(REHEARSAL)
    (tmp_path / "program.py").write_text(PROGRAM)

    def start(child="works", workers=2, **variables):
        (tmp_path / "child").unlink(missing_ok=True)
        own = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "CHILD": child}
        return subprocess.Popen(
            [sys.executable, "-B", "program.py", str(workers)],
            cwd=tmp_path,
            env=os.environ | own | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    return start


def outcome(process, folder):
    """What the program printed, and whether it started a second process."""
    return process.communicate(timeout=120)[0].strip(), (folder / "child").exists()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_only_a_missing_or_damaged_kernel_is_compiled_ahead(start, tmp_path):
    assert outcome(start(), tmp_path) == ("42 loaded", True)
    assert outcome(start(), tmp_path) == ("42 loaded", False)
    [cached] = (tmp_path / "cache").rglob("*.nbc")
    cached.write_bytes(cached.read_bytes()[:-200])
    assert outcome(start(), tmp_path) == ("42 loaded", True)


@pytest.mark.slow
def test_the_first_process_compiles_if_the_second_fails_or_cannot_help(start, tmp_path):
    assert outcome(start(child="fails"), tmp_path) == ("42 compiled", True)
    one_core = start(workers=1, NUMBA_CACHE_DIR=str(tmp_path / "other"))
    assert outcome(one_core, tmp_path) == ("42 compiled", False)
    (tmp_path / "__pycache__").write_text("a file, where the folder would go")
    nowhere = str(tmp_path / "__pycache__" / "below")
    read_only = start(NUMBA_CACHE_DIR=nowhere, XDG_CACHE_HOME=nowhere, HOME=nowhere)
    assert outcome(read_only, tmp_path) == ("42 compiled", False)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_the_second_process_ends_with_the_first(start, tmp_path, how):
    process = start(child="hangs")
    note = tmp_path / "child"
    wait_until(lambda: note.exists() and note.read_text().endswith("\n"))
    child = int(note.read_text())
    assert is_running(child)
    process.send_signal(getattr(signal, how))
    process.communicate(timeout=120)
    wait_until(lambda: not is_running(child))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["simulator", "export"])
def test_a_rehearsal_compiles_all_that_it_promises(tmp_path, name):
    """Otherwise every run would start a second process, and wait for it in vain."""
    command = [sys.executable, "-c", WHAT_IS_LEFT, f"duel_agents.rehearsals.{name}"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output(command, env=environment, text=True).strip() == "[]"
