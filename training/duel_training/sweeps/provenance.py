"""What made a sweep's result: our code and data, the libraries, and a plug-in's code."""

import hashlib
import importlib
import inspect
import pickle
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from stable_baselines3.common.vec_env.base_vec_env import CloudpickleWrapper

from duel_training.learning.wrapping import Wrapper
from duel_training.runs.description import package_versions
from duel_training.sweeps.tasks import find_plug_in, is_plug_in

_PACKAGES = ("duel_env", "duel_agents", "duel_training")
_ENDINGS = (".py", ".json", ".npz")


def versions() -> dict[str, str]:
    """Sweeps with other ones do not share a table."""
    return package_versions() | {"code": code_digest()}


def made_by(algo: str = "", wrapper: Wrapper | None = None) -> str:
    """What makes a job with that algorithm and wrapper, for its key. It starts with our digest."""
    parts = [code_digest(), *package_versions().values()]
    if is_plug_in(algo):
        find_plug_in(algo)
        parts.append(_digest(_plug_in_files(sys.modules[algo.partition(":")[0]])))
    if wrapper is not None:
        parts.append(_wrapper_digest(wrapper))
    return " ".join(parts)


def module_of(wrapper: Wrapper) -> ModuleType | None:
    """Where a user's wrapper was written."""
    return inspect.getmodule(wrapper.func if isinstance(wrapper, partial) else wrapper)


def _wrapper_digest(wrapper: Wrapper) -> str:
    """A digest of its source files, and of the values that it was given or that it captured.

    A plain pickle is the same in every process, so that a sweep can resume. But it names a
    function without its code, which only a file can make up for, and it refuses a closure.
    """
    module = module_of(wrapper)
    files = set() if module is None else _plug_in_files(module)
    pickled = pickle.dumps(CloudpickleWrapper(wrapper))
    if files:
        with suppress(AttributeError, pickle.PicklingError):
            pickled = pickle.dumps(wrapper)
    return _digest(files) + hashlib.sha256(pickled).hexdigest()[:16]


@cache
def code_digest() -> str:
    folders = (Path(importlib.import_module(name).__path__[0]) for name in _PACKAGES)
    return _digest(p for folder in folders for p in folder.rglob("*") if p.suffix in _ENDINGS)


def _plug_in_files(module: ModuleType) -> set[Path]:
    """The files of a module, of its own package, and of the user's modules that they import."""
    installed = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
    own_package = module.__name__.partition(".")[0]
    files: set[Path] = set()
    waiting = [module]
    while waiting:
        each = waiting.pop()
        package = each.__name__.partition(".")[0]
        path = Path(getattr(each, "__file__", None) or "")
        is_library = package in _PACKAGES or any(map(path.is_relative_to, installed))
        if path not in files and path.is_file() and (package == own_package or not is_library):
            files.add(path)
            waiting += filter(None, map(inspect.getmodule, list(vars(each).values())))
    return files


def _digest(files: Iterable[Path]) -> str:
    """A digest of the files' contents, whichever line ends a checkout gave them."""
    each = (hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest() for path in files)
    return hashlib.sha256(b"".join(sorted(each))).hexdigest()[:16]
