"""Checking the table of heroes, and handing heroes and teams back as files.

A question is a function that a browser tab calls by name (see `tabs.py`), and whose answer is JSON
data. A `League` holds the typed cells of the table of heroes, and an `Encounter` those of two
teams.
"""

from dataclasses import dataclass
from typing import Literal

from duel_cli.web.answers.drawing import Answer
from duel_cli.web.sheets import Encounter, League
from duel_cli.web.transfers import temporary_file
from duel_cli.web.workspace import FORMER_NAME, Workspace
from duel_env import save_heroes
from duel_env.common.errors import holding_warnings
from duel_env.common.language import tr
from duel_env.skirmish import save_teams


def check(league: League) -> Answer:
    """Raise `CellFaults` if any cell is invalid, so that the page can mark it."""
    league.read()
    return {}


def download_teams(encounter: Encounter) -> Answer:
    """The two teams as a YAML file."""
    with temporary_file(tr("teams") + ".yaml", ".yaml") as file:
        save_teams(file, encounter.teams())
        return file.as_download()


@dataclass(frozen=True)
class HeroFiles:
    """Downloads of heroes. The workspace has a copy of the file that they were loaded from."""

    workspace: Workspace

    def download(
        self, league: League, ending: Literal[".xlsx", ".csv", ".yaml", ".json"]
    ) -> Answer:
        """The heroes, with the columns of the file that they came from."""
        with holding_warnings():  # The table shows them.
            heroes, _ = league.read()
        with self.workspace.open() as document:
            source = document.source
        former_names = {}
        rows = {}
        for hero, row in zip(heroes, league.heroes, strict=True):
            if source.origins is None and FORMER_NAME in row.cells:
                former_names[hero.name] = row.cells[FORMER_NAME]
            else:
                rows[hero.name] = (source.origins or {}).get(row.id)
        original = self.workspace.folder / source.original
        has_origin = former_names or any(row is not None for row in rows.values())
        with temporary_file(tr("heroes") + ending, ending) as file:
            if has_origin and original.is_file():
                save_heroes(file, heroes, original, former_names, rows=rows)
            else:
                save_heroes(file, heroes)
            return file.as_download()
