"""A text agent's turns as JSON Lines, written as they come."""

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

Turn = dict[str, Any]


class Transcript:
    """With `resume`, the turns that are in the file already stand in for calls."""

    def __init__(self, path: PathLike | None, resume: bool) -> None:
        self._path = None if path is None else Path(spare_runs(path))
        self._known: dict[tuple[Any, ...], Turn] = {}
        if self._path is None:
            if resume:
                raise InputError("resuming needs the `transcript=` to go on with")
            return
        check_writable(self._path)
        with located(printable(str(path))):
            if resume and not self._path.exists():
                raise InputError(
                    "there is no such transcript to resume: check its name, or leave out"
                    " `resume=True` to start it"
                )
            content = self._path.read_bytes() if self._path.exists() else b""
            if content and not resume:
                raise InputError(
                    "it exists, and a transcript is never overwritten: choose another file, or add"
                    " `resume=True` to go on with the same agent"
                )
            whole, _, unfinished = content.rpartition(b"\n")
            if not b'{"format"'.startswith(unfinished[:9]):
                raise InputError("this is not a transcript")
            self._known = dict(map(_read_line, whole.splitlines()))
        with self._path.open("ab") as file:  # Now, so that no call is paid for in vain.
            file.truncate(len(content) - len(unfinished))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is not None and self._path is not None and not isinstance(error, InputError):
            told = f"The turns so far are in {printable(str(self._path))}"
            error.add_note(f"{told}: give it as `transcript=`, with `resume=True`, to go on.")

    def find(self, turn: Turn) -> Turn | None:
        """That turn as an earlier attempt played it, if one did."""
        if (known := self._known.get(_place(turn))) is None:
            return None
        if without_cut_off(known["prompt"]) != without_cut_off(turn["prompt"]):
            raise InputError(
                f"{printable(str(self._path))} is of other fights: resume it with the same levels"
                " and the same seed"
            )
        return known

    def add(self, turn: Turn) -> None:
        if self._path is not None and _place(turn) not in self._known:
            with self._path.open("ab") as file:
                file.write(json.dumps({"format": FORMAT} | turn).encode() + b"\n")


def fresh_transcript() -> Path:
    """A new file's name, under `runs/`."""
    Path("runs").mkdir(exist_ok=True)
    return Path("runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}-text.jsonl")


def _place(turn: Turn) -> tuple[Any, ...]:
    return turn["level"], turn["fight"], turn["turn"]


def _read_line(line: bytes) -> tuple[tuple[Any, ...], Turn]:
    try:
        turn = json.loads(line)
        version = turn["format"]
        entry: Turn = {name: str(turn[name]) for name in ("prompt", "reply", "move")}
        entry["invalid"] = turn["invalid"]
        hash(place := _place(turn))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("this is not a transcript, or it is damaged") from None
    check_format(version)
    return place, entry
