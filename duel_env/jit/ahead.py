"""Compiling kernels in a second process, while the first does other work.

Numba compiles one function at a time in a process, so on a first run the other cores would be idle.
A second process runs a "rehearsal": a tiny job that calls some kernels, and so leaves them in the
disk cache. When the first process comes to need one of them, it waits for that and loads it.
"""

import gc
import os
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, cast

from duel_env.common.progress import check_stop
from duel_env.common.threads import thread_count
from duel_env.jit.compiling import announce_compiling, has_disk_cache, is_on_disk

_POLL_SECONDS = 0.02


@contextmanager
def compiling_ahead(rehearsal: ModuleType, workers: int | None = None) -> Iterator[None]:
    """Run a rehearsal in another process during the block, if any of its kernels is not cached.

    That process ends with the block, or with this process, however that ends. If it fails, the
    kernels are compiled here as usual.

    Args:
        rehearsal: A module with a function `rehearse`, and a list `KERNELS` of those that it calls,
            each as "module:name". This process leaves them to the other.
        workers: The cores that the user allows. With one, there is no second process.
    """
    kernels = map(pkgutil.resolve_name, rehearsal.KERNELS)
    missing = [each for each in kernels if has_disk_cache(each) and not is_on_disk(each)]
    if not missing or thread_count(workers) == 1:
        yield
        return
    with _start(rehearsal) as process:
        for kernel in missing:
            kernel.compile = _after_waiting(kernel, process)
        try:
            yield
        finally:
            process.kill()
            for kernel in missing:
                del kernel.compile


def _start(rehearsal: ModuleType) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, f"{rehearsal.__name__}:rehearse"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # So that it finds this code.
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _after_waiting(kernel: Any, process: "subprocess.Popen[bytes]") -> Callable[[Any], Any]:
    """The kernel's `compile`, which looks in the cache, put off until the cache may have it."""
    load_or_compile = kernel.compile

    def compile_later(signature: Any) -> Any:
        while process.poll() is None and not is_on_disk(kernel):
            announce_compiling()
            check_stop()
            time.sleep(_POLL_SECONDS)
        return load_or_compile(signature)

    return compile_later


def _end_with_parent() -> None:
    """The parent writes nothing, so a read returns only once it has gone."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    gc.disable()  # It would go through the compiler's objects again and again, in a short life.
    # Numba's compiler would load this, for linear algebra that no kernel has. None forbids the
    # import, so a rehearsal cannot use SciPy's solvers either.
    sys.modules["scipy.linalg"] = cast(ModuleType, None)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    pkgutil.resolve_name(sys.argv[1])()
