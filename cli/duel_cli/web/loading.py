"""Heroes and teams from a file or from the package, as changes to a document.

The document is the page's saved tables, with their undo history. Each `of_` function makes a
`Load`, which becomes one step of that history. The served file is the one given to `duel serve`,
and the roster is the package's own set of heroes.
"""

from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

from duel_cli.web.document import Document, Kind, Source, Step, content_digest, digest
from duel_cli.web.sheets import character_cells, fight_cells
from duel_cli.web.tables import Edit, additions, apply_edits, removals
from duel_cli.web.transfers import Upload, temporary_file
from duel_cli.web.workspace import Workspace
from duel_env import Hero, InputError, roster
from duel_env.common.errors import holding_warnings, warn
from duel_env.common.language import tr
from duel_env.duel.files.heroes import as_cells, load_drafts
from duel_env.parsing.sheets import read_bytes, reading
from duel_env.skirmish import Teams, load_teams


class Load(NamedTuple):
    """New rows for one kind of table.

    Attributes:
        additions: The edits that add them.
        source: The fields of a `Source` that change if they replace what is there.
        is_own_work: Whether they exist nowhere else that the page can read, as an upload's.
    """

    kind: Kind
    additions: list[Edit]
    source: dict[str, Any]
    is_own_work: bool = False

    def added(self, time: int) -> Step:
        """The step that adds the rows to those that are there."""
        return Step(time=time, edits=self.additions)

    def replacing(self, document: Document, time: int) -> Step:
        """The step that puts the rows in place of their kind's, and records their source."""
        edits = [*self._removals(document), *self.additions]
        tables = deepcopy(document.tables)
        apply_edits(tables, edits)
        as_loaded = "" if self.is_own_work else content_digest(tables, self.kind)
        changed = self.source | {"loaded": document.source.loaded | {self.kind: as_loaded}}
        return Step(time=time, edits=edits, source=document.source.model_copy(update=changed))

    def _removals(self, document: Document) -> list[Edit]:
        if self.kind == "heroes":
            return removals(document.tables, "heroes")
        fight = [edit for edit in removals(document.tables, "settings") if edit.id == "fight"]
        return [*removals(document.tables, "allies"), *removals(document.tables, "enemies"), *fight]


def of_heroes(heroes: list[Hero]) -> Load:
    rows = [as_cells(hero.to_mapping()) for hero in heroes]
    return Load("heroes", additions("heroes", rows), {"original": "", "origins": {}})


def of_roster() -> Load:
    return of_heroes(list(roster().values()))


def of_teams(teams: Teams) -> Load:
    edits = [
        *additions("allies", [character_cells(each) for each in teams.allies]),
        *additions("enemies", [character_cells(each) for each in teams.enemies]),
        Edit(action="add", table="settings", id="fight", cells={**fight_cells(teams)}),
    ]
    return Load("teams", edits, {})


def of_upload(kind: Kind, upload: Upload, workspace: Workspace) -> Load:
    """The rows of a file. A hero file is also copied, so that a download keeps its columns."""
    with temporary_file(upload.name, upload.ending, upload.content) as path:
        if kind == "teams":
            return of_teams(load_teams(path))._replace(is_own_work=True)
        drafts = load_drafts(path)
    edits = additions("heroes", list(drafts.values()))
    source = {
        "original": workspace.keep_original(upload.content, upload.ending),
        "origins": {edit.id: sheet for edit, sheet in zip(edits, drafts, strict=True)},
    }
    return Load("heroes", edits, source, is_own_work=True)


def of_served_file(workspace: Workspace) -> Load:
    """The rows of the served file: teams if it reads as such, and else heroes."""
    upload = _served_file(workspace)
    source = {"file_digest": digest(upload.content), "first_screen": "encounter"}
    try:
        with holding_warnings() as held:
            load = of_upload("teams", upload, workspace)
    except InputError:
        load = of_upload("heroes", upload, workspace)
        source["first_screen"] = "duel"
    else:
        for warning in held:
            warn(warning)
    return load._replace(source=load.source | source, is_own_work=False)


def is_behind(workspace: Workspace, source: Source) -> bool:
    """Whether the served file has changed since it was read."""
    with suppress(InputError):  # There may be none, or it may have been moved.
        return digest(_served_file(workspace).content) != source.file_digest
    return False


def _served_file(workspace: Workspace) -> Upload:
    path = workspace.file
    if path is None:
        raise InputError(tr("the page was opened without a file"))
    with reading(path):
        content = read_bytes(path)
    return Upload.model_construct(name=path.name, content=content)
