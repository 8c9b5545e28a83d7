"""A text agent's transcript: a JSON Lines file that gets each turn as it is played.

Calls to a language model may be slow or cost money. So an interrupted evaluation can be resumed
from its transcript, whose turns are then played again without a call.
"""

import json
import secrets
import time
from pathlib import Path
from typing import Any, Self

from duel_env import InputError
from duel_env.common.errors import located
from duel_env.common.outputs import check_writable, spare_runs
from duel_env.common.text import printable
from duel_env.common.writing import FORMAT, PathLike, check_format
from duel_env.duel.rendering.prompt import without_cut_off

Turn = dict[str, Any]  # One line of the file.
_Key = tuple[Any, ...]  # A turn's level, fight and number.

_LINE_START = b'{"format"'  # How every line that we write begins.


class Transcript:
    """The file of turns. As a context manager, it adds to an error how to resume.

    Args:
        path: The file. With None, nothing is kept.
        resume: Whether to go on with an existing file.
    """

    def __init__(self, path: PathLike | None, resume: bool) -> None:
        self._path = None if path is None else Path(spare_runs(path))
        self._known: dict[_Key, Turn] = {}
        if self._path is None:
            if resume:
                raise InputError("resuming needs the `transcript=` to go on with")
            return
        check_writable(self._path)
        with located(printable(str(path))):
            content = _read_file(self._path, resume)
            # An interrupted run may have left half a line, which is dropped.
            whole, _, unfinished = content.rpartition(b"\n")
            if not _LINE_START.startswith(unfinished[: len(_LINE_START)]):
                raise InputError("this is not a transcript")
            self._known = dict(map(_read_line, whole.splitlines()))
        # Open it now, so that a file that cannot be written fails before any call is paid for.
        with self._path.open("ab") as file:
            file.truncate(len(content) - len(unfinished))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is not None and self._path is not None and not isinstance(error, InputError):
            told = f"The turns so far are in {printable(str(self._path))}"
            error.add_note(f"{told}: give it as `transcript=`, with `resume=True`, to go on.")

    def find(self, turn: Turn) -> Turn | None:
        """That turn as an earlier attempt played it, if one did."""
        known = self._known.get(_key_of(turn))
        if known is None:
            return None
        if without_cut_off(known["prompt"]) != without_cut_off(turn["prompt"]):
            raise InputError(
                f"{printable(str(self._path))} is of other fights: resume it with the same levels"
                " and the same seed"
            )
        return known

    def add(self, turn: Turn) -> None:
        """Append a turn to the file, unless it was read from there."""
        if self._path is not None and _key_of(turn) not in self._known:
            with self._path.open("ab") as file:
                file.write(json.dumps({"format": FORMAT} | turn).encode() + b"\n")


def fresh_transcript() -> Path:
    """A new file's name, under `runs/`."""
    Path("runs").mkdir(exist_ok=True)
    return Path("runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}-text.jsonl")


def _read_file(path: Path, resume: bool) -> bytes:
    """The file's content. It must exist if it is to be resumed, and else be missing or empty."""
    if resume and not path.exists():
        raise InputError(
            "there is no such transcript to resume: check its name, or leave out"
            " `resume=True` to start it"
        )
    content = path.read_bytes() if path.exists() else b""
    if content and not resume:
        raise InputError(
            "it exists, and a transcript is never overwritten: choose another file, or add"
            " `resume=True` to go on with the same agent"
        )
    return content


def _key_of(turn: Turn) -> _Key:
    return turn["level"], turn["fight"], turn["turn"]


def _read_line(line: bytes) -> tuple[_Key, Turn]:
    """A line's key, and the parts of its turn that are needed to play it again."""
    try:
        turn = json.loads(line)
        version = turn["format"]
        entry: Turn = {name: str(turn[name]) for name in ("prompt", "reply", "move")}
        entry["invalid"] = turn["invalid"]
        key = _key_of(turn)
        hash(key)  # A damaged line may have a list there.
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("this is not a transcript, or it is damaged") from None
    check_format(version)
    return key, entry
