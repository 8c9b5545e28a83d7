"""Heroes and teams, coming into the page and leaving it. No request names a path."""

import base64
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, get_args

from pydantic import Base64Bytes, BaseModel, Field

from duel_cli.web.answers.drawing import Answer
from duel_cli.web.sheets import Encounter, League, character_cells, fight_cells
from duel_cli.web.workspace import Desk, Edit, Ending, Kind, Workspace, digest
from duel_env import Hero, InputError, roster, save_heroes
from duel_env.common.errors import holding_warnings, warn
from duel_env.common.language import tr
from duel_env.common.writing import write_file
from duel_env.duel.files.heroes import as_cells, load_drafts
from duel_env.parsing.sheets import read_bytes, reading
from duel_env.skirmish import Teams, load_teams, save_teams
from duel_env.skirmish.teams import find_teams

_MOST_EDITS = 2_000
_FORMER_NAME = "former_name"  # In edits that release 0.2.0 stored: a row's name in its file.


class Upload(BaseModel):
    """`name` is for messages, and for its ending."""

    name: Annotated[str, Field(max_length=255)]
    content: Base64Bytes

    @property
    def ending(self) -> Any:
        ending = PurePath(self.name).suffix.lower()
        return ending if ending in get_args(Ending) else ""


@dataclass(frozen=True)
class _Alias(os.PathLike[str]):
    """A temporary file, which messages call by the visitor's name for it."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return self.name


@contextmanager
def _temporary(name: str, ending: str, content: bytes = b"") -> Iterator[_Alias]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / f"file{ending}").write_bytes(content)
        yield _Alias(path, name)


def check(league: League) -> Answer:
    league.read()
    return {}


def download_teams(encounter: Encounter) -> Answer:
    with _temporary(tr("teams") + ".yaml", ".yaml") as path:
        save_teams(path, encounter.teams())
        return _download(path)


def _download(file: _Alias) -> Answer:
    return {"name": file.name, "content": base64.b64encode(file.path.read_bytes()).decode()}


@dataclass(frozen=True)
class Files:
    workspace: Workspace

    def start(self) -> None:
        """Fill what is empty. The user's file is read again if it has changed and the page not."""
        with self.workspace.open() as desk:
            _fill(desk)
            if self.workspace.file is not None:
                upload = self._own_file()
                if digest(upload.content) != desk.file_digest:
                    self._load_own(desk, upload, sure=False)

    def contents(self) -> Answer:
        with self.workspace.open() as desk:
            _fill(desk)
            return self._contents(desk)

    def edit(self, edits: Annotated[list[Edit], Field(max_length=_MOST_EDITS)]) -> Answer:
        with self.workspace.open() as desk:
            desk.apply(edits)
        return {}

    def load(
        self,
        kind: Kind,
        source: Literal["own file", "built in", "name", "upload"],
        name: Annotated[str, Field(max_length=2_000)] = "",
        upload: Upload | None = None,
        how: Literal["ask", "replace", "add"] = "ask",
    ) -> Answer:
        """Where it would replace edits, it changes nothing and asks."""
        with self.workspace.open() as desk:
            if source == "own file":
                is_done = self._load_own(desk, self._own_file(), how == "replace")
            elif kind == "teams":
                teams = _read_teams(upload) if upload else find_teams(name)
                is_done = _set_teams(desk, teams, how == "replace")
            elif upload:
                is_done = self._load_heroes(desk, upload, how)
            else:
                found = [Hero.from_name(name)] if source == "name" else roster().values()
                is_done = _set_heroes(desk, [as_cells(each.to_mapping()) for each in found], how)
            return self._contents(desk) if is_done else {"asks": True}

    def download(
        self, league: League, ending: Literal[".xlsx", ".csv", ".yaml", ".json"]
    ) -> Answer:
        with holding_warnings():  # The table shows them.
            heroes, _ = league.read()
        with self.workspace.open() as desk, _temporary(tr("heroes") + ending, ending) as path:
            former_names = {}
            rows = {}
            for hero, row in zip(heroes, league.heroes, strict=True):
                if desk.origins is None and _FORMER_NAME in row.cells:
                    former_names[hero.name] = row.cells[_FORMER_NAME]
                else:
                    rows[hero.name] = (desk.origins or {}).get(row.id)
            original = self.workspace.original(desk)
            has_origin = former_names or any(row is not None for row in rows.values())
            if has_origin and original.exists():
                save_heroes(path, heroes, original, former_names, rows=rows)
            else:
                save_heroes(path, heroes)
            return _download(path)

    def _contents(self, desk: Desk) -> Answer:
        is_behind = False
        with suppress(InputError):  # It may have been moved since.
            is_behind = digest(self._own_file().content) != desk.file_digest
        return {"tables": desk.tables, "is_behind": is_behind}

    def _own_file(self) -> Upload:
        if (path := self.workspace.file) is None:
            raise InputError(tr("the page was opened without a file"))
        with reading(path):
            content = read_bytes(path)
        return Upload.model_construct(name=path.name, content=content)

    def _load_own(self, desk: Desk, upload: Upload, sure: bool) -> bool:
        teams = None
        with suppress(InputError), holding_warnings() as held:
            teams = _read_teams(upload)
        if teams is None:
            is_done = self._load_heroes(desk, upload, "replace" if sure else "ask")
        else:
            for warning in held:
                warn(warning)
            is_done = _set_teams(desk, teams, sure)
            desk.apply([("settings", "page", {"screen": "encounter"})])
        if is_done:
            desk.file_digest = digest(upload.content)
        return is_done

    def _load_heroes(self, desk: Desk, upload: Upload, how: str) -> bool:
        with _temporary(upload.name, upload.ending, upload.content) as path:
            drafts = load_drafts(path)
        is_done = _set_heroes(desk, list(drafts.values()), how)
        if is_done and how != "add":
            desk.origins = dict(zip(desk.tables["heroes"], drafts, strict=True))
            desk.original = upload.ending
            write_file(self.workspace.original(desk), upload.content)
        return is_done


def _fill(desk: Desk) -> None:
    if "heroes" not in desk.loaded:
        _set_heroes(desk, [as_cells(each.to_mapping()) for each in roster().values()], "replace")
    if "teams" not in desk.loaded:
        _set_teams(desk, find_teams(None), sure=True)


def _read_teams(upload: Upload) -> Teams:
    with _temporary(upload.name, upload.ending, upload.content) as path:
        return load_teams(path)


def _set_heroes(desk: Desk, drafts: list[dict[str, str]], how: str) -> bool:
    if how == "ask" and desk.is_edited("heroes"):
        return False
    if how == "add":
        desk.add("heroes", drafts)
    else:
        desk.replace("heroes", drafts)
        desk.origins = {}
    desk.require_room()
    return True


def _set_teams(desk: Desk, teams: Teams, sure: bool) -> bool:
    if not sure and desk.is_edited("teams"):
        return False
    sides = ([character_cells(each) for each in side] for side in (teams.allies, teams.enemies))
    desk.replace("teams", *sides)
    desk.apply([("settings", "fight", None), ("settings", "fight", fight_cells(teams))])
    return True
