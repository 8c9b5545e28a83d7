"""The decorators that compile code with Numba, and the disk cache of what they compile.

A "kernel" is a compiled function that Python calls. A "helper" can be called only by other compiled
code. Numba's own cache watches only a kernel's own file, and trusts whatever it finds on disk. The
cache here also watches the sources that a kernel may call, and checksums the machine code.
"""

import glob
import hashlib
import inspect
import logging
import pickle
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core import config, serialize
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.core.types import unliteral

from duel_env.common.errors import InputError
from duel_env.jit.pipeline import Pipeline

F = TypeVar("F", bound=Callable[..., Any])

_njit: Any = numba.njit  # Its stubs lack the options below.
_PACKAGE = Path(__file__).parents[1]
# All that a kernel may compile in from outside its own folder.
_SHARED_SOURCES = ("jit/**/*.py", "*/engine/*.py", "duel/moves.py", "duel/powers.py")
_JIT_IS_OFF = getattr(config, "DISABLE_JIT", False)
_ANNOUNCED = threading.Lock()
_DIGEST_SIZE = hashlib.sha256().digest_size
# `_nrt=False` turns off Numba's runtime. Compiled code then cannot allocate, and writes into its
# arguments. In return it is spared the reference counting of every array that it touches.
_COMMON: dict[str, Any] = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
    "pipeline_class": Pipeline,
}
HELPER_OPTIONS: Any = _COMMON | {"no_cpython_wrapper": True}


def inlined(function: F) -> F:
    """Compile a helper into the kernels that call it. Python cannot call it."""
    return cast(F, _helper(function, forceinline=True))


def helper(function: F) -> F:
    """Like `inlined`, for a helper that is too large to copy into each of its callers."""
    return cast(F, _helper(function))


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    if _JIT_IS_OFF:
        return cast(F, _refuse_to_run)
    dispatcher: Any = _njit(nogil=True, **_COMMON)(function)
    try:
        dispatcher._cache = _EngineCache(function)
    except (RuntimeError, OSError):  # No folder is writable: compile in every process.
        dispatcher._cache.load_overload = lambda *_: announce_compiling()
    return cast(F, dispatcher)


def has_disk_cache(compiled: Any) -> bool:
    """Whether a kernel's machine code is kept, which needs a folder that can be written."""
    return isinstance(getattr(compiled, "_cache", None), _EngineCache)


def is_on_disk(compiled: Any) -> bool:
    """Whether a kernel's disk cache has sound and current code, for any types of arguments."""
    return bool(compiled._cache._cache_file.has_any())


def _helper(function: Callable[..., Any], **options: bool) -> object:
    """Compile a function with no wrapper for Python, once for each set of argument types."""
    if _JIT_IS_OFF:
        return function
    dispatcher: Any = _njit(**HELPER_OPTIONS, **options)(function)
    template = dispatcher.get_call_template

    def template_without_literals(args: Any, kws: Any) -> Any:
        # Numba would otherwise compile the helper again for each constant that it is called with.
        return template(tuple(map(unliteral, args)), kws)

    dispatcher.get_call_template = template_without_literals
    return dispatcher


def _refuse_to_run(*_: object) -> NoReturn:
    """Stand in for a kernel without Numba: in plain Python its small integers would overflow."""
    raise InputError("the engines run only as compiled code: unset NUMBA_DISABLE_JIT")


def announce_compiling() -> None:
    """Log that there will be a wait, once in a process, however many threads are waiting."""
    if _ANNOUNCED.acquire(blocking=False):  # It is never released.
        logging.getLogger("duel_env").warning("Compiling the engine; later runs reuse the result.")


def watched_sources(folder: Path) -> list[Path]:
    """The files that a kernel in `folder` is compiled again for.

    Numba watches only the kernel's own file, and would miss a change to a callee or a constant.
    """
    shared = (source for pattern in _SHARED_SOURCES for source in _PACKAGE.glob(pattern))
    return sorted({*shared, *folder.glob("*.py")})


@cache
def source_digest(folder: Path) -> bytes:
    """A hash of `watched_sources`. It changes with the rules, and with the code in `folder`."""
    return hashlib.sha256(b"".join(each.read_bytes() for each in watched_sources(folder))).digest()


class _CheckedFiles:
    """Replaces Numba's index and data files with one file for each compiled signature.

    A file starts with a checksum of its machine code, the sources and Numba's version. So one that
    is stale, or is damaged and would crash, is compiled again.
    """

    def __init__(self, prefix: Path, source_folder: Path) -> None:
        self._prefix = prefix
        self._source_folder = source_folder

    def load(self, key: object) -> object:
        payload = self._read(self._path(key))
        if payload is None:
            announce_compiling()
            return None
        return pickle.loads(payload)

    def has_any(self) -> bool:
        paths = self._prefix.parent.glob(f"{glob.escape(self._prefix.name)}.*.nbc")
        return any(self._read(path) is not None for path in paths)

    def _read(self, path: Path) -> bytes | None:
        """What `save` wrote there, unless the file is missing, stale or damaged."""
        with suppress(OSError):
            content = path.read_bytes()
            checksum = content[:_DIGEST_SIZE]
            payload = content[_DIGEST_SIZE:]
            if checksum == self._checksum(payload):
                return payload
        return None

    def save(self, key: object, compiled: object) -> None:
        payload = serialize.dumps(compiled)
        draft = self._path(key).with_suffix(f".{uuid.uuid4().hex}")
        try:
            draft.write_bytes(self._checksum(payload) + payload)
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def _checksum(self, payload: bytes) -> bytes:
        compiler = f"{numba.__version__} {getattr(config, 'BOUNDSCHECK', 0)}".encode()
        return hashlib.sha256(compiler + source_digest(self._source_folder) + payload).digest()

    def _path(self, key: object) -> Path:
        variant = f"{key} {getattr(config, 'BOUNDSCHECK', 0)}"
        return Path(f"{self._prefix}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc")


class _EngineCache(FunctionCache):
    """Numba's cache for one kernel, stored through `_CheckedFiles`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        prefix = Path(self.cache_path) / self._impl.filename_base
        source_folder = Path(inspect.getfile(function)).parent
        self._cache_file = cast(Any, _CheckedFiles(prefix, source_folder))

    def load_overload(self, sig: object, target_context: Any) -> object:
        # Numba would first import its whole compiler, which doubles a short command's time.
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):  # A full disk costs the next run some time, nothing more.
            super().save_overload(sig, data)
