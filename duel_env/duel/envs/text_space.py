"""A `Text` space that works in the shared memory of an `AsyncVectorEnv`.

That environment reads its shared memory once, and expects a view that follows the workers' writes.
Gymnasium's own `Text` gives it fixed strings, so that every observation is the empty buffer.
"""

import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

_BYTES_A_CHARACTER = 4  # At the most, in UTF-8.


class SharedText(Text):
    """A `Text` whose observations reach the main process of an `AsyncVectorEnv`."""


class _SharedTexts(Sequence[str]):
    """The texts that are in the buffers now. The deep copy that a caller gets is a tuple."""

    def __init__(self, buffers: Sequence[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index].value.decode()

    def __deepcopy__(self, _: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(SharedText)
def _create_buffers(space: SharedText, n: int = 1, ctx: Any = multiprocessing) -> list[Any]:
    return [ctx.Array("c", _BYTES_A_CHARACTER * space.max_length) for _ in range(n)]


@read_from_shared_memory.register(SharedText)
def _read_buffers(space: SharedText, buffers: list[Any], n: int = 1) -> Any:
    return _SharedTexts(buffers)


@write_to_shared_memory.register(SharedText)
def _write_buffer(space: SharedText, index: int, text: str, buffers: list[Any]) -> None:
    buffers[index].value = text.encode()
