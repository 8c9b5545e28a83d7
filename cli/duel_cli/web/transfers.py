"""Files that come from the browser, or go to it. No request names a path.

Their content travels as base64. The library reads and writes paths, so each goes through a
temporary file.
"""

import base64
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated

from pydantic import Base64Bytes, BaseModel, Field

# The suffixes that choose a format. Any other file is recognised by its content.
_ENDINGS = (".xlsx", ".csv", ".tsv", ".tab", ".json", ".yaml", ".yml")


class Upload(BaseModel):
    """A file's content. Its `name` is for messages, and for its ending."""

    name: Annotated[str, Field(max_length=255)]
    content: Base64Bytes

    @property
    def ending(self) -> str:
        ending = PurePath(self.name).suffix.lower()
        return ending if ending in _ENDINGS else ""


@dataclass(frozen=True)
class NamedFile(os.PathLike[str]):
    """A temporary file, which messages call by the visitor's name for it."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return self.name

    def as_download(self) -> dict[str, str]:
        return {"name": self.name, "content": base64.b64encode(self.path.read_bytes()).decode()}


@contextmanager
def temporary_file(name: str, ending: str, content: bytes = b"") -> Iterator[NamedFile]:
    """A file with that content and suffix, which is deleted after the block."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"file{ending}"
        path.write_bytes(content)
        yield NamedFile(path, name)
