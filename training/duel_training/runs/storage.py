"""Reading our own JSON files back, and keeping a folder to one writer.

Each file is a Pydantic model, with a format version. A migration converts the JSON of an older
format. A draft is the temporary file through which another is written.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from duel_env import InputError
from duel_env.common.errors import located
from duel_env.common.layout import LOCK
from duel_env.common.text import printable
from duel_env.common.writing import DRAFT_SUFFIX, FORMAT, check_format, write_json

M = TypeVar("M", bound=BaseModel)
Migration: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]

MIGRATED_FORMAT = 2


def read_model(path: Path, model: type[M], migration: Migration | None = None) -> M:
    """Read and validate a file, or raise an `InputError` that says what is wrong with it.

    A kind of file that has a `migration` is now in format 2, and goes through that from format 1.
    """
    with located(printable(str(path))):
        try:
            content = json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"the file is damaged: {error}") from None
        if not isinstance(content, dict) or "format" not in content:
            raise InputError("the file is damaged: it has no format version")
        check_format(content["format"], FORMAT if migration is None else MIGRATED_FORMAT)
        try:
            if migration is not None and content["format"] == FORMAT:
                content = migration(content)
            return model.model_validate(content)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise InputError(f"the file is damaged: {printable('; '.join(faults))}") from None
        except (LookupError, TypeError) as error:  # From a migration.
            raise InputError(f"the file is damaged: {printable(repr(error))}") from None


def write_model(path: Path, model: BaseModel, version: int = FORMAT) -> None:
    write_json(path, {"format": version} | model.model_dump(mode="json"))


@contextmanager
def only_writer(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, which the system frees however the process ends."""
    lock = FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another process is writing to {printable(str(folder))}") from None
    try:
        yield
    finally:
        lock.release()


def remove_drafts(folder: Path) -> None:
    """Clear what a killed writer left half written. Only the lock's holder may."""
    for draft in folder.rglob(f".*{DRAFT_SUFFIX}"):
        draft.unlink()


def is_vacant(folder: Path) -> bool:
    """Whether the folder holds nothing but a lock and drafts."""
    return all(path.name == LOCK or path.suffix == DRAFT_SUFFIX for path in folder.iterdir())
